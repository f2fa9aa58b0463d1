#include "json_file.hpp"
#include "program.hpp"
#include "resnet_model.hpp"

#include <keel/keel.hpp>

#include <stb_image.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace models {
namespace {

// As the model was evaluated by its authors.
constexpr std::int64_t side = 224;
constexpr double share_kept = 0.95;

// (3, height, width), from 0 to 1.
keel::Array load_image(const std::string& path) {
    int width = 0;
    int height = 0;
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
        stbi_load(path.c_str(), &width, &height, nullptr, 3), stbi_image_free);
    if (!pixels)
        throw std::runtime_error("cannot read the image " + path + ": " + stbi_failure_reason());
    if (width < 1 || height < 1) throw std::runtime_error("the image " + path + " has no pixels");
    const keel::Array bytes =
        keel::asarray(keel::HostView{pixels.get(), keel::uint8, {height, width, 3}});
    return keel::astype(keel::moveaxis(bytes, 2, 0), keel::float32) / 255;
}

// The matrix that takes `length` pixels to `side` of them, `step` apart around the middle, by a
// cubic filter that is as wide as that step needs.
keel::Array resampler(std::int64_t length, double step) {
    const auto from_middle = [](std::int64_t count) {
        return keel::arange(count, keel::float32) - (static_cast<double>(count - 1) / 2);
    };
    const keel::Array wanted = from_middle(side)(keel::slice(), keel::newaxis) * step;
    const keel::Array d = keel::abs(from_middle(length) - wanted) / std::max(step, 1.0);
    const keel::Array weights =
        keel::where(d < 1, (1.5 * d - 2.5) * d * d + 1,
                    keel::where(d < 2, ((2.5 - 0.5 * d) * d - 4) * d + 2, 0));
    return weights / keel::sum(weights, 1, {.keepdims = true});
}

// A square from the middle, with the colours centred on ImageNet's.
keel::Array prepared(const keel::Array& image) {
    const double step =
        share_kept * static_cast<double>(std::min(image.shape(1), image.shape(2))) / side;
    const keel::Array rows = keel::matmul(resampler(image.shape(1), step), image);
    const keel::Array square = keel::nn::linear(rows, resampler(image.shape(2), step));
    const keel::Array mean = keel::reshape(keel::asarray({0.485F, 0.456F, 0.406F}), {1, 3, 1, 1});
    const keel::Array spread = keel::reshape(keel::asarray({0.229F, 0.224F, 0.225F}), {3, 1, 1});
    return (keel::clip(square, 0, 1) - mean) / spread;
}

struct Classifier {
    static constexpr const char* purpose = "Says what an image shows, by ResNet-18.";

    std::string image;
    std::string folder;
    std::string record;

    void declare(CLI::App& flags) {
        flags.add_option("image", image, "A JPEG, PNG, BMP, GIF or PPM file")->required();
        flags.add_option("--model", folder, "With model.safetensors, and perhaps labels.json")
            ->required();
        flags.add_option("--record", record, "A .npz for the prepared image, and the logits");
    }

    void run(const keel::Session& /*session*/) const {
        using Names = std::map<std::string, std::string>;
        const auto names_in = [](const nlohmann::json& json) {
            return json.at("id2label").get<Names>();
        };
        const std::string labels = folder + "/labels.json";
        Names names = std::filesystem::exists(labels) ? read_json(labels, names_in) : Names();
        const keel::Array input = prepared(load_image(image));
        const keel::Archive file(folder + "/model.safetensors");
        const ResNet18 model([&](const std::string& name) { return file.load(name); });

        const keel::Array logits = model(input)(0);
        const keel::TopK best =
            keel::top_k(keel::nn::softmax(logits), std::min<std::int64_t>(5, logits.size()));
        for (std::int64_t rank = 0; rank < best.values.size(); ++rank) {
            const std::string number = std::to_string(best.indices(rank).item<std::int64_t>());
            std::cout << std::fixed << std::setprecision(1) << std::setw(5)
                      << 100 * best.values(rank).item<double>() << "%  class " << number << "  "
                      << names[number] << '\n';
        }
        if (!record.empty()) keel::save(record, {{"input", input}, {"logits", logits}});
    }
};

}  // namespace
}  // namespace models

int main(int argc, char** argv) {
    return models::run<models::Classifier>("resnet", argc, argv);
}
