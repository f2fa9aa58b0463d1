// The training of ../models/train.cpp, with each batch shared out among the ranks of a job.
//
//     mpirun -n 4 distributed_train --epochs 3

#include "../models/fashion_mnist.hpp"
#include "parallel_epoch.hpp"

#include <keel/distributed.hpp>
#include <keel/keel.hpp>

#include <CLI/CLI.hpp>

#include <cstdint>
#include <exception>
#include <iomanip>
#include <iostream>
#include <string>

namespace models {
namespace {

void train(const keel::distributed::Group& world, const std::string& folder, std::int64_t epochs,
           std::int64_t seed) {
    const Examples training = load_examples(folder + "/train");
    const Examples test = load_examples(folder + "/t10k");
    Adam adam(network_for(training, seed));
    // Normal numbers may differ in their last bit from one kind of device to another.
    for (keel::Array& each : adam.parameters) each = keel::distributed::broadcast(each, world);

    for (std::int64_t epoch = 1; epoch <= epochs; ++epoch) {
        const keel::Array loss = train_epoch_together(
            adam, training, order_in(epoch, seed, training), rate_in(epoch), world);
        if (world.rank() != 0) continue;
        std::cout << std::fixed << "epoch " << epoch << ": loss " << std::setprecision(6)
                  << loss.item<double>() << ", test accuracy " << std::setprecision(2)
                  << 100 * accuracy(adam.parameters, test) << "%\n"
                  << std::flush;
    }
}

}  // namespace
}  // namespace models

int main(int argc, char** argv) {
    try {
        std::string device = "auto";
        std::string folder = models::fashion_mnist_folder;
        std::int64_t epochs = 10;
        std::int64_t seed = 0;
        CLI::App flags("Trains a small network on Fashion-MNIST, on all ranks of a job.");
        flags.add_option("--device", device, "Such as cpu, cuda or opencl; by default the best");
        flags.add_option("--data", folder, "A folder with the four gzipped IDX files")
            ->capture_default_str();
        flags.add_option("--epochs", epochs, "Where to stop (10)")->check(CLI::Range(1, 1 << 20));
        flags.add_option("--seed", seed, "For the first weights, and the order of the images");
        CLI11_PARSE(flags, argc, argv);

        const auto world = keel::distributed::Group::world({.device = device});
        const keel::Session::Scope scope(world.session());
        if (world.rank() == 0) std::cerr << world.report();
        models::train(world, folder, epochs, seed);
    } catch (const std::exception& error) {
        std::cerr << "train: " + std::string(error.what()) + '\n';
        return 1;
    }
}
