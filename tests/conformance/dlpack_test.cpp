#include "conformance/reference/checks.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

// The layout that DLPack 1.x specifies, with its nested structs written out.
struct DLManagedTensorVersioned {  // NOLINT(readability-identifier-naming): DLPack names it.
    std::uint32_t major_version = 1;
    std::uint32_t minor_version = 1;
    void* manager_context = nullptr;
    void (*deleter)(DLManagedTensorVersioned*) = nullptr;
    std::uint64_t flags = 0;
    void* data = nullptr;
    std::int32_t device_type = 1;
    std::int32_t device_id = 0;
    std::int32_t ndim = 0;
    std::uint8_t code = 0;
    std::uint8_t bits = 0;
    std::uint16_t lanes = 1;
    std::int64_t* shape = nullptr;
    std::int64_t* strides = nullptr;
    std::uint64_t byte_offset = 0;
};

namespace keel::reference {
namespace {

using Tensor = DLManagedTensorVersioned;

std::uint8_t type_code(DType dtype) {
    constexpr std::array<std::uint8_t, 5> by_kind{6, 1, 0, 2, 5};
    return dtype == bfloat16 ? 4 : by_kind.at(static_cast<std::size_t>(kind(dtype)));
}

/// Another library's tensor, over 24 elements of random bytes. Its deleter spoils them.
struct Producer {
    Producer(DType dtype, const Shape& sizes)
        : bytes(24 * itemsize(dtype)), shape(sizes.begin(), sizes.end()) {
        Random random(1);
        for (std::uint8_t& byte : bytes)
            byte = static_cast<std::uint8_t>(random.below(dtype == bool_ ? 2 : 256));
        elements = download(asarray({bytes.data(), 24, dtype}));
        tensor.manager_context = this;
        tensor.deleter = [](Tensor* self) {
            auto& producer = *static_cast<Producer*>(self->manager_context);
            ++producer.deletions;
            for (std::uint8_t& byte : producer.bytes) byte = 0;
            for (std::int64_t& size : producer.shape) size = -1;
        };
        tensor.data = bytes.data();
        tensor.ndim = static_cast<std::int32_t>(shape.size());
        tensor.code = type_code(dtype);
        tensor.bits = static_cast<std::uint8_t>(bit_width(dtype));
        tensor.shape = shape.data();
    }
    Producer(const Producer&) = delete;
    Producer& operator=(const Producer&) = delete;
    ~Producer() = default;

    std::vector<std::uint8_t> bytes;
    std::vector<std::int64_t> shape;
    Table elements;
    Tensor tensor;
    int deletions = 0;
};

TEST_CASE("from_dlpack copies every dtype, and then calls the deleter once", "[dlpack]") {
    for (const DType dtype : every_dtype) {
        Producer producer(dtype, {2, 3, 4});
        const Array x = from_dlpack(&producer.tensor);
        CHECK(producer.deletions == 1);
        check(x, reshape(producer.elements, {2, 3, 4}));
    }
}

TEST_CASE("from_dlpack follows an offset, and strides of any sign", "[dlpack][sampled]") {
    struct View {
        std::int64_t first;
        std::array<std::int64_t, 2> strides;
        std::vector<Number> places;
    };
    for (const DType dtype : sampled(every_dtype, "dlpack")) {
        for (View view :
             {View{1, {3, 1}, {1, 2, 3, 4, 5, 6}}, View{0, {1, 2}, {0, 2, 4, 1, 3, 5}},
              View{23, {-10, -3}, {23, 20, 17, 13, 10, 7}}, View{9, {-9, 7}, {9, 16, 23, 0, 7, 14}},
              View{5, {0, 2}, {5, 7, 9, 5, 7, 9}}}) {
            Producer producer(dtype, {2, 3});
            producer.tensor.strides = view.strides.data();
            producer.tensor.byte_offset = static_cast<std::uint64_t>(view.first) * itemsize(dtype);
            check(from_dlpack(&producer.tensor),
                  picked(producer.elements, {int64, {2, 3}, view.places}),
                  words("from", view.first));
        }
    }
}

TEST_CASE("from_dlpack takes 0-d, empty, read-only and unmanaged tensors, and a session",
          "[dlpack]") {
    Producer single(int16, {});
    single.tensor.flags = 1;
    single.tensor.minor_version = 99;
    single.tensor.deleter = nullptr;
    const Session other = strict_session();
    const Array x = from_dlpack(&single.tensor, other);
    CHECK(x.session() == other);
    check(x, at(single.elements, {0}));

    Producer none(float32, {3, 0});
    std::array<std::int64_t, 2> strides{7, -1};
    none.tensor.data = nullptr;
    none.tensor.strides = strides.data();
    check(from_dlpack(&none.tensor), {float32, {3, 0}});
    CHECK(none.deletions == 1);
}

TEST_CASE("a tensor that from_dlpack refuses is still the caller's", "[dlpack]") {
    struct Fault {
        StatusCode code;
        std::string_view value;
        std::function<void(Tensor&)> make;
    };
    using enum StatusCode;
    std::vector<std::int64_t> ones(33, 1);
    std::array<std::int64_t, 2> wild{INT64_MAX, INT64_MAX};
    const std::vector<Fault> faults{
        {Unsupported, "2", [](Tensor& t) { t.major_version = 2; }},
        {Unsupported, "type 8", [](Tensor& t) { t.device_type = 8; }},
        {Unsupported, "device 77",
         [](Tensor& t) {
             t.device_type = 2;
             t.device_id = 77;
         }},
        {InvalidType, "24", [](Tensor& t) { t.bits = 24; }},
        {InvalidType, "3", [](Tensor& t) { t.code = 3; }},
        {InvalidType, "4", [](Tensor& t) { t.lanes = 4; }},
        {InvalidArgument, "-1", [](Tensor& t) { t.ndim = -1; }},
        {InvalidArgument, "33",
         [&](Tensor& t) {
             t.ndim = 33;
             t.shape = ones.data();
         }},
        {InvalidArgument, "-3", [](Tensor& t) { t.shape[1] = -3; }},
        {InvalidArgument, "9223372036854775807", [&](Tensor& t) { t.shape = wild.data(); }},
        {InvalidArgument, "stride", [&](Tensor& t) { t.strides = wild.data(); }},
        {InvalidArgument, "null", [](Tensor& t) { t.shape = nullptr; }},
        {InvalidArgument, "null", [](Tensor& t) { t.data = nullptr; }},
    };
    for (std::size_t i = 0; i < faults.size(); ++i) {
        Producer producer(float32, {2, 3});
        faults[i].make(producer.tensor);
        check_error(
            faults[i].code, {"from_dlpack", faults[i].value},
            [&] { from_dlpack(&producer.tensor); }, words("fault", i));
        CHECK(producer.deletions == 0);
    }
    check_error(InvalidArgument, {"from_dlpack", "null"}, [] { from_dlpack(nullptr); });
}

TEST_CASE("without a copy, a tensor is kept for as long as it is needed, and never written to",
          "[dlpack]") {
    Producer producer(int16, {24});
    const std::vector<std::uint8_t> bytes = producer.bytes;
    const auto share = [&] { return from_dlpack(&producer.tensor, {}, {.copy = false}); };
    if (native_stream(Session::current()).api != NativeApi::Host) {
        check_error(StatusCode::InvalidArgument, {"from_dlpack", "copy", "not on"}, share);
        CHECK(producer.deletions == 0);
        return;
    }
    Array x = share();
    {
        const ReadGuard guard(x);
        CHECK(guard.view().data == producer.bytes.data());
    }
    Array written = x;
    x = x(slice(1, {}));
    written.at(5) = 1;
    eval(written);
    check(x, at(producer.elements, {slice(1, {})}));
    CHECK((producer.deletions == 0 && producer.bytes == bytes));
    x = Array();
    CHECK(producer.deletions == 1);

    Producer unaligned(int16, {3});
    unaligned.tensor.byte_offset = 1;
    check_error(StatusCode::InvalidArgument, {"from_dlpack", "aligned"},
                [&] { from_dlpack(&unaligned.tensor, {}, {.copy = false}); });
}

using Consumer = std::unique_ptr<Tensor, void (*)(Tensor*)>;

Consumer exported(const Array& array, const ToDLPackOptions& options = {}) {
    Tensor* const tensor = to_dlpack(array, options);
    return {tensor, tensor->deleter};
}

TEST_CASE("to_dlpack describes every dtype, and from_dlpack takes that back", "[dlpack][sampled]") {
    Random random(2);
    const DLPackDevice device = dlpack_device(Session::current());
    for (const DType dtype : sampled(every_dtype, "to_dlpack")) {
        for (const Layout layout : all_layouts) {
            const Twin x = sample(random, dtype, {3, 4}, Values::Spread, layout);
            Consumer tensor = exported(x.actual);
            CHECK((tensor->major_version == 1 && tensor->lanes == 1 && tensor->ndim == 2));
            CHECK((tensor->code == type_code(dtype) && tensor->bits == bit_width(dtype)));
            CHECK(DLPackDevice{tensor->device_type, tensor->device_id} == device);
            CHECK((tensor->strides[0] >= 0 && tensor->strides[1] >= 0));
            CHECK(tensor->flags == (layout == Layout::Reversed ? 2 : 1));
            check(from_dlpack(tensor.release()), x.expected, words(name(layout)));
            check(from_dlpack(to_dlpack(x.actual, {.host = true})), x.expected,
                  words(name(layout)));
        }
    }
    check(from_dlpack(to_dlpack(zeros({2, 0}, int8))), {int8, {2, 0}});
    check(from_dlpack(to_dlpack(full({}, 3))), filled(int64, {}, 3));
}

TEST_CASE("an exported tensor and its array never see each other's writes", "[dlpack]") {
    Array x = asarray({1, 2, 3});
    Consumer shared = exported(x, {.copy = false});
    const Consumer copy = exported(x, {.copy = true, .host = true});
    CHECK(copy->flags == 2);
    static_cast<int*>(copy->data)[0] = 7;
    x.at(1) = 8;
    CHECK(x.to_vector<int>() == std::vector{1, 8, 3});
    x = Array();
    CHECK(static_cast<int*>(copy->data)[1] == 2);
    CHECK(from_dlpack(shared.release()).to_vector<int>() == std::vector{1, 2, 3});

    if (native_stream(Session::current()).api == NativeApi::Host) return;
    check_error(StatusCode::InvalidArgument, {"to_dlpack", "copy"},
                [] { exported(ones({2}), {.copy = false, .host = true}); });
}

}  // namespace
}  // namespace keel::reference
