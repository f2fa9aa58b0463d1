#include "bindings/function.hpp"
#include "bindings/topics.hpp"
#include "interop/dlpack_abi.hpp"

#include <keel/dlpack.hpp>
#include <keel/native.hpp>

#include <bit>
#include <memory>

namespace keel::python {
namespace {

using dlpack::ManagedTensor;

/// DLManagedTensor, from before version 1.
struct LegacyTensor {
    dlpack::Tensor tensor{};
    void* context = nullptr;
    void (*deleter)(LegacyTensor* self) = nullptr;
};

// A consumer renames the capsule to say that the tensor is now its own.
template <typename Tensor>
constexpr const char* fresh_name =
    std::is_same_v<Tensor, LegacyTensor> ? "dltensor" : "dltensor_versioned";
template <typename Tensor>
constexpr const char* used_name =
    std::is_same_v<Tensor, LegacyTensor> ? "used_dltensor" : "used_dltensor_versioned";

using dlpack::release;

void release(LegacyTensor* tensor) {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
}

template <typename Tensor>
using Owned = std::unique_ptr<Tensor, void (*)(Tensor*)>;

template <typename Tensor>
Tensor* tensor_in(PyObject* capsule) noexcept {
    if (PyCapsule_IsValid(capsule, fresh_name<Tensor>) == 0) return nullptr;
    return static_cast<Tensor*>(PyCapsule_GetPointer(capsule, fresh_name<Tensor>));
}

template <typename Tensor>
nb::object to_capsule(Owned<Tensor> tensor) {
    nb::object capsule =
        checked(PyCapsule_New(tensor.get(), fresh_name<Tensor>, [](PyObject* self) {
            if (auto* const unused = tensor_in<Tensor>(self)) release(unused);
        }));
    static_cast<void>(tensor.release());  // NOLINT(bugprone-unused-return-value): the capsule's.
    return capsule;
}

Owned<LegacyTensor> to_legacy(Owned<ManagedTensor> managed) {
    const auto deleter = [](LegacyTensor* self) {
        release(static_cast<ManagedTensor*>(self->context));
        delete self;
    };
    return {new LegacyTensor{managed->tensor, managed.release(), deleter}, release};
}

nb::object export_capsule(const Call& call) {
    const Array x = convert(call, call.argument(0), As<Array>());
    const bool is_versioned = convert(call, call.argument(1), As<bool>());
    const ToDLPackOptions options{convert(call, call.argument(2), As<std::optional<bool>>()),
                                  convert(call, call.argument(3), As<bool>())};
    Owned<ManagedTensor> managed(dlpack::opened(without_gil([&] { return to_dlpack(x, options); })),
                                 release);
    return is_versioned ? to_capsule(std::move(managed))
                        : to_capsule(to_legacy(std::move(managed)));
}

// Keel gets a tensor of its own, because the producer's deleter may need the GIL.
template <typename Tensor>
Array take_over(nb::handle capsule, Tensor* theirs, const Session& session, bool copy) {
    auto ours = std::make_unique<ManagedTensor>();
    if constexpr (std::is_same_v<Tensor, ManagedTensor>) {
        ours->major_version = theirs->major_version;
    }
    // Another version may have another layout, and from_dlpack refuses it.
    if (ours->major_version == 1) ours->tensor = theirs->tensor;
    ours->context = theirs;
    ours->deleter = [](DLManagedTensorVersioned* handle) {
        const ManagedTensor* const self = dlpack::opened(handle);
        defer([tensor = static_cast<Tensor*>(self->context)] { release(tensor); });
        delete self;
    };

    PyCapsule_SetName(capsule.ptr(), used_name<Tensor>);
    ManagedTensor* const handed = ours.release();
    try {
        return without_gil([&] { return from_dlpack(dlpack::opaque(handed), session, {copy}); });
    } catch (const std::exception&) {
        delete handed;
        PyCapsule_SetName(capsule.ptr(), fresh_name<Tensor>);
        throw;
    }
}

nb::object import_capsule(const Call& call) {
    const nb::handle capsule = call.argument(0);
    const Session session = convert(call, call.argument(1), As<Session>());
    const bool copy = convert(call, call.argument(2), As<bool>());
    if (auto* const tensor = tensor_in<ManagedTensor>(capsule.ptr())) {
        return to_python(take_over(capsule, tensor, session, copy));
    }
    if (auto* const tensor = tensor_in<LegacyTensor>(capsule.ptr())) {
        return to_python(take_over(capsule, tensor, session, copy));
    }
    fail(PyExc_BufferError, "from_dlpack: __dlpack__ gave %R, which is no unused DLPack capsule",
         capsule.ptr());
}

}  // namespace

void bind_dlpack(nb::module_& module) {
    define_with_gil(module, "to_dlpack", 4, export_capsule);
    define_with_gil(module, "from_dlpack", 3, import_capsule);
    define_with_gil(module, "check_producer", 1, [](const Call& call) -> nb::object {
        refuse_masked("from_dlpack", call.argument(0));
        return nb::none();
    });
    define(module, "dlpack_device", [](const Session& session) {
        const DLPackDevice device = dlpack_device(session);
        return Dims{device.type, device.id};
    });
    define(module, "native_stream", [](const Session& session) {
        return std::bit_cast<std::uint64_t>(native_stream(session).stream);
    });
}

}  // namespace keel::python
