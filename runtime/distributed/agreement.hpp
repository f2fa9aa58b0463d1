#pragma once

#include "base/function_ref.hpp"
#include "distributed/communicator.hpp"

#include <keel/distributed.hpp>
#include <keel/dtype.hpp>
#include <keel/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>

namespace keel::distributed {

enum class Collective : std::uint8_t {
    Open,
    AllReduce,
    AllReduceList,
    ReduceScatter,
    AllGather,
    Gather,
    Broadcast,
    Scatter,
    Barrier,
};

/// What a rank has been asked to do. What it leaves out, it learns from the others.
struct Call {
    Collective collective;
    std::optional<Reduction> reduction{};
    std::optional<int> root{};
    std::optional<std::size_t> axis{};
    std::optional<std::size_t> arrays{};  ///< How many a list has.
    std::optional<std::size_t> index{};   ///< Which of them the next two describe.
    std::optional<DType> dtype{};
    std::optional<Shape> shape{};
    bool lengths_may_differ = false;  ///< Along the axis.
};

/// One collective, in which the ranks either all go on or all throw the same Error. It holds the
/// communicator's turn.
class Agreement {
public:
    Agreement(Communicator& ranks, Call call);

    /// Takes a step that may fail, or add to the call, and then compares notes with the others.
    void after(FunctionRef<void()> step);

    Call& call() noexcept { return call_; }
    /// Puts the array's dtype and shape in the call.
    void describe(const Array& x);

private:
    [[noreturn]] void fail_with_rank(int rank, const Status& own) const;
    [[noreturn]] void fail_over(std::string_view topic) const;

    Communicator& ranks_;
    Call call_;
    std::unique_lock<std::mutex> turn_;
};

}  // namespace keel::distributed
