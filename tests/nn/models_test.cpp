#include "dispatch/meter.hpp"
#include "examples/models/gpt2_model.hpp"
#include "examples/models/perceptron.hpp"
#include "support/catch.hpp"

#include <cstdint>
#include <functional>
#include <string>

namespace keel::testing {
namespace {

constexpr std::int64_t width = 64;
constexpr std::int64_t capacity = 1024;

Array seeded_gpt2(const std::string& name) {
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    Shape shape{has("mlp.c_proj") ? 4 * width : width, width};
    if (has("c_attn")) shape[1] *= 3;
    if (has("c_fc")) shape[1] *= 4;
    if (has("wte") || has("wpe")) shape[0] = capacity;
    if (has("bias") || has("ln_")) shape = {shape[1]};
    return eval(random::normal(std::hash<std::string>()(name), shape, float32) / 8);
}

TEST_CASE("GPT-2 decodes without compiling, and copies neither its cache nor its embeddings") {
    const Meter meter;
    models::Gpt2 model(seeded_gpt2, 12, 4, capacity);
    const auto decode = [&](int count) {
        for (int token = 0; token < count; ++token)
            argmax(model.read(asarray({token}))).item<int>();
    };
    eval(model.read(arange(5)));
    decode(2);
    constexpr std::int64_t matrix_bytes = 4 * capacity * width;  // Of each cache too.
    for (int round = 0; round < 4; ++round) {
        const Stats work = meter([&] { decode(50); });
        CHECK(work.compilations == 0);
        CHECK(work.peak_bytes < matrix_bytes / 2);
    }
}

TEST_CASE("GPT-2 gives the same logits from its cache as from the whole text") {
    const Meter meter;
    models::Gpt2 model(seeded_gpt2, 2, 4, 16);
    const Array whole = model.read(arange(9));
    model.start_again();
    model.read(arange(5));
    model.read(arange(5, 8));
    CHECK(allclose(model.read(arange(8, 9)), whole, {.atol = 1e-5}));
}

TEST_CASE("after its first epochs, training takes no more memory and compiles nothing") {
    const Session session({.device = "cpu", .threads = 2});
    const Session::Scope scope(session);
    const models::Examples examples{eval(random::integers(1, 0, 256, {1000, 32}, uint8)),
                                    eval(arange(1000) % 10)};
    const Array order = eval(random::permutation(2, 1000));
    models::Adam adam(models::initial_parameters(3, {32, 64, 10}));
    const auto train = [&](int epochs) {
        for (; epochs > 0; --epochs)
            eval(train_epoch(adam, examples, order, 1e-3, [](auto /*done*/) {}));
    };
    train(4);  // Checks on indices are judged 32 at a time, so one epoch does not show every state.
    const Stats early = session.stats();
    train(40);
    CHECK(session.stats().compilations == early.compilations);
    CHECK(session.stats().peak_bytes == early.peak_bytes);
}

}  // namespace
}  // namespace keel::testing
