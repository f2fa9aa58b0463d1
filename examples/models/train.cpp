#include "fashion_mnist.hpp"
#include "perceptron.hpp"
#include "program.hpp"

#include <keel/keel.hpp>

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>

namespace models {
namespace {

/// All that decides the rest of a run, so one that is resumed is the same as one that never
/// stopped.
struct Progress {
    Adam adam;
    std::int64_t seed;
    std::int64_t epochs = 0;

    template <typename Visit>
    void for_each_array(const Visit& visit) {
        for (std::size_t i = 0; i < adam.parameters.size(); ++i) {
            visit("parameter." + std::to_string(i), adam.parameters[i]);
            visit("mean." + std::to_string(i), adam.means[i]);
            visit("square." + std::to_string(i), adam.squares[i]);
        }
    }

    void save(const std::string& path) {
        keel::NamedArrays arrays{{"seed", keel::full({}, seed)},
                                 {"epochs", keel::full({}, epochs)},
                                 {"steps", keel::full({}, adam.steps)}};
        for_each_array(
            [&](const std::string& name, const keel::Array& x) { arrays.emplace_back(name, x); });
        keel::save(path, arrays);
    }

    void load(const std::string& path) {
        const keel::Archive file(path);
        seed = file.load("seed").item<std::int64_t>();
        epochs = file.load("epochs").item<std::int64_t>();
        adam.steps = file.load("steps").item<std::int64_t>();
        for_each_array([&](const std::string& name, keel::Array& x) {
            if (file.shape(name) != x.shape())
                throw std::runtime_error(path + " is of another network");
            x = file.load(name);
        });
    }
};

struct Trainer {
    static constexpr const char* purpose = "Trains a small network on Fashion-MNIST.";

    std::string folder = fashion_mnist_folder;
    std::int64_t epochs = 10;
    std::int64_t seed = 0;
    std::string checkpoint;

    void declare(CLI::App& flags) {
        flags.add_option("--data", folder, "A folder with the four gzipped IDX files")
            ->capture_default_str();
        flags.add_option("--epochs", epochs, "Where to stop (10)")->check(CLI::Range(1, 1 << 20));
        flags.add_option("--seed", seed, "For the first weights, and the order of the images");
        flags.add_option(
            "--checkpoint", checkpoint,
            "A .safetensors or .npz to save after each epoch, and to resume if it is there");
    }

    void run(const keel::Session& session) const {
        const Examples training = load_examples(folder + "/train");
        const Examples test = load_examples(folder + "/t10k");
        const std::int64_t count = training.labels.size();
        Progress progress{Adam(network_for(training, seed)), seed};
        if (std::filesystem::exists(checkpoint)) {
            progress.load(checkpoint);
            std::cerr << "train: resuming after epoch " << progress.epochs << ", with seed "
                      << progress.seed << '\n';
        } else if (!checkpoint.empty()) {
            progress.save(checkpoint);  // So that a bad path costs no epoch.
        }

        const auto report = [&, is_watched = isatty(STDERR_FILENO) != 0](std::int64_t done) {
            if (is_watched) std::cerr << 100 * done / count << "%\r";
        };
        while (progress.epochs < epochs) {
            const Stopwatch stopwatch;
            const std::int64_t epoch = ++progress.epochs;
            const keel::Array order = order_in(epoch, progress.seed, training);
            const auto loss =
                train_epoch(progress.adam, training, order, rate_in(epoch), report).item<double>();
            const double seconds = stopwatch.seconds();
            const double share = accuracy(progress.adam.parameters, test);
            if (!checkpoint.empty()) progress.save(checkpoint);
            std::cout << std::fixed << "epoch " << progress.epochs << ": loss "
                      << std::setprecision(6) << loss << std::setprecision(2) << ", test accuracy "
                      << 100 * share << "%, " << seconds << " s, peak "
                      << (session.stats().peak_bytes >> 10) << " KiB\n"
                      << std::flush;
        }
    }
};

}  // namespace
}  // namespace models

int main(int argc, char** argv) {
    return models::run<models::Trainer>("train", argc, argv);
}
