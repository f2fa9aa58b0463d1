#include "distributed/job.hpp"
#include "examples/distributed/parallel_epoch.hpp"

namespace keel::distributed::testing {
namespace {

// The largest difference, over the largest of what was expected.
double error_in(const models::Parameters& actual, const models::Parameters& expected) {
    Array worst = zeros({}, float32);
    for (std::size_t i = 0; i < actual.size(); ++i) {
        worst = maximum(worst, max(abs(actual[i] - expected[i])) / max(abs(expected[i])));
    }
    return worst.item<double>();
}

TEST_CASE_METHOD(Job, "data-parallel training matches one process on the same batches", "[large]") {
    // The last batch has two examples, so some ranks have none of it.
    constexpr std::int64_t count = (8 * models::batch_size) + 2;
    const Array images = eval(astype(256 * random::uniform(1, {count, 40}, float32), uint8));
    const models::Examples examples{images, eval(argmax(images(slice(), slice(0, 10)), 1))};
    const Array order = eval(random::permutation(2, count));
    models::Adam alone(models::initial_parameters(3, {40, 32, 10}));
    models::Adam together = alone;

    const Array expected = models::train_epoch(alone, examples, order, 1e-2, [](std::int64_t) {});
    const Array loss = models::train_epoch_together(together, examples, order, 1e-2, group);
    CHECK(error_in({loss}, {expected}) < 1e-6);
    CHECK(error_in(together.parameters, alone.parameters) < 1e-5);
    // Adam's steps hardly depend on the gradients' scale, and these do.
    CHECK(error_in(together.means, alone.means) < 1e-5);
    for (const Array& parameter : together.parameters) {
        check_same(parameter, broadcast(parameter, group));
    }
}

}  // namespace
}  // namespace keel::distributed::testing
