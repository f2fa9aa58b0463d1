#include "gpt2_model.hpp"
#include "json_file.hpp"
#include "program.hpp"
#include "tokenizer.hpp"

#include <keel/keel.hpp>

#include <cmath>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace models {
namespace {

struct Config {
    std::int64_t layers;
    std::int64_t heads;
    std::int64_t places;
};

Config read_config(const std::string& path) {
    return read_json(path, [](const nlohmann::json& json) {
        return Config{json.at("n_layer"), json.at("n_head"), json.at("n_positions")};
    });
}

// The greatest logit after adding Gumbel noise is a draw from their softmax.
std::int64_t choose(const keel::Array& logits, double temperature, keel::random::Key key) {
    if (temperature == 0) return keel::argmax(logits).item<std::int64_t>();
    const keel::Array unit = keel::random::uniform(key, logits.shape(), keel::float32);
    return keel::argmax(logits - temperature * keel::log(-keel::log(unit))).item<std::int64_t>();
}

// The attention scores of a long text, taken at once, would outweigh the cache.
keel::Array read_in_pieces(Gpt2& model, const keel::Array& tokens) {
    constexpr std::int64_t piece = 128;
    keel::Array logits;
    for (std::int64_t at = 0; at < tokens.size(); at += piece) {
        logits = keel::eval(model.read(tokens(keel::slice(at, at + piece))));
    }
    return logits;
}

struct Generator {
    static constexpr const char* purpose = "Continues a text with GPT-2.";

    std::string folder;
    std::string prompt = "The keel of a ship is";
    std::int64_t count = 50;
    double temperature = 0;
    std::uint64_t seed = 0;
    std::string record;

    void declare(CLI::App& flags) {
        flags.add_option("prompt", prompt, "The start of the text");
        flags
            .add_option("--model", folder,
                        "With model.safetensors, config.json, vocab.json and merges.txt")
            ->required();
        flags.add_option("--tokens", count, "How many to add (50)")->check(CLI::Range(1, 1 << 20));
        flags.add_option("--temperature", temperature, "Above 0, tokens are drawn at random")
            ->check(CLI::Range(0.0, 100.0));
        flags.add_option("--seed", seed, "For those draws");
        flags.add_option("--record", record, "A .npz for the tokens, and the logits of each step");
    }

    void run(const keel::Session& session) const {
        if (std::isnan(temperature)) throw std::runtime_error("--temperature is not a number");
        const Config config = read_config(folder + "/config.json");
        const Tokenizer tokenizer(folder);
        std::vector<std::int64_t> text =
            tokenizer.encode(prompt.empty() ? Tokenizer::end_of_text : prompt);
        const std::int64_t capacity = std::ssize(text) + count;
        if (capacity > config.places) {
            throw std::runtime_error("the prompt and --tokens come to " + std::to_string(capacity) +
                                     " tokens, and the model takes " +
                                     std::to_string(config.places));
        }
        const keel::Archive file(folder + "/model.safetensors");
        const std::string prefix = file.contains("transformer.wte.weight") ? "transformer." : "";
        Gpt2 model([&](const std::string& name) { return file.load(prefix + name); }, config.layers,
                   config.heads, capacity);

        std::cout << prompt << std::flush;
        keel::Array logits = read_in_pieces(model, keel::asarray(text));
        std::vector<keel::Array> all_logits;
        const Stopwatch stopwatch;
        std::int64_t added = 0;
        while (true) {
            if (!record.empty()) all_logits.push_back(logits);
            text.push_back(choose(logits, temperature, keel::random::fold_in(seed, added++)));
            const std::string piece = tokenizer.decode(text.back());
            if (piece == Tokenizer::end_of_text) break;
            std::cout << piece << std::flush;
            if (added == count) break;
            logits = model.read(keel::asarray({text.back()}));
        }
        std::cout << '\n';
        std::cerr << "gpt2: " << added << " tokens in " << stopwatch.seconds() << " s, with "
                  << session.stats().compilations << " kernels compiled\n";
        if (record.empty()) return;
        keel::save(record, {{"tokens", keel::asarray(text)}, {"logits", keel::stack(all_logits)}});
    }
};

}  // namespace
}  // namespace models

int main(int argc, char** argv) {
    return models::run<models::Generator>("gpt2", argc, argv);
}
