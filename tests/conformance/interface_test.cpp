#include <keel/keel.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

// What must not compile, each beside its nearest form that must. This file passes by compiling.

namespace keel {
namespace {

template <typename A>
concept WritesThroughAt = requires(A&& a) { std::forward<A>(a).at(0) = 1; };
static_assert(WritesThroughAt<Array&>);
static_assert(!WritesThroughAt<const Array&>);
static_assert(!WritesThroughAt<Array>, "a write to a temporary would be lost");

template <typename A>
concept Assignable = requires(A&& a, Array x) { std::forward<A>(a) = x; };
template <typename A>
concept AddsInPlace = requires(A&& a, Array x) { std::forward<A>(a) += x; };
using Subscripted = decltype(std::declval<Array&>()(0));
static_assert(std::same_as<Subscripted, Array>, "`auto` never captures a proxy");
static_assert(Assignable<Array&> && AddsInPlace<Array&>);
static_assert(!Assignable<Subscripted> && !AddsInPlace<Subscripted>, "a(0) = x would be lost");
static_assert(!Assignable<const Array&> && !AddsInPlace<const Array&>);

static_assert(Assignable<SliceWriter> && AddsInPlace<SliceWriter>);
static_assert(!Assignable<SliceWriter&> && !AddsInPlace<SliceWriter&>, "a writer is not kept");
static_assert(!std::is_copy_constructible_v<SliceWriter>);
static_assert(!std::convertible_to<SliceWriter, Array>);

template <typename I>
concept Subscripts = requires(Array a, I index) { a(index); };
static_assert(Subscripts<int> && Subscripts<std::uint64_t> && Subscripts<Slice>);
static_assert(!Subscripts<double> && !Subscripts<bool>);

template <typename... Arguments>
concept Averages = requires(Array a, Arguments... arguments) { mean(a, arguments...); };
static_assert(Averages<int> && Averages<int, ReduceOptions>);
static_assert(!Averages<bool> && !Averages<int, bool>, "there are no positional bools");
static_assert(!Averages<double>);

template <typename Size>
concept MakesShape = requires(Size size) { zeros({size, 2}); };
static_assert(MakesShape<int> && MakesShape<std::uint64_t>);
static_assert(!MakesShape<double> && !MakesShape<bool>);

template <typename T>
concept Adds = requires(Array a, T value) { a + value; };
static_assert(Adds<bool> && Adds<std::uint8_t> && Adds<float>);
static_assert(!Adds<long double>, "nothing is narrowed silently");
static_assert(!Adds<const char*> && !Adds<DType>);

static_assert(std::same_as<decltype(Float16() + Float16()), float>, "two numbers make no array");

static_assert(std::constructible_from<OptionalAxis, int>);
static_assert(!std::constructible_from<OptionalAxis, bool>);
static_assert(!std::constructible_from<OptionalAxis, double>);
static_assert(!std::default_initializable<Count>, "{} asks for a default, and must not mean 0");

template <typename T>
concept ReadsAs = requires(Array a) { a.template item<T>(); };
static_assert(ReadsAs<double> && !ReadsAs<long double>);

static_assert(std::constructible_from<bool, Array> && !std::convertible_to<Array, bool>);
static_assert(!std::convertible_to<Array, double> && !std::convertible_to<double, Array>);
static_assert(std::is_nothrow_move_constructible_v<Array>);
static_assert(std::is_nothrow_copy_constructible_v<Array>);

}  // namespace
}  // namespace keel
