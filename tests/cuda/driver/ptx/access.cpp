#include "decode.hpp"
#include "warp.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

// Loads, stores and atomic operations, each checked to the byte.

namespace keel::test_cuda::ptx {
namespace {

using Address = std::uint64_t;

// Where shared and local memory appear among generic addresses.
constexpr Address window_size = Address{1} << 32;
constexpr Address shared_window = Address{1} << 60;
constexpr Address local_window = Address{2} << 60;

[[noreturn]] void overrun(Address address, std::size_t size, const char* where) {
    throw Fault(Fault::Kind::Address,
                fmt::format("{} bytes at {:#x} are outside {}", size, address, where));
}

Region& region_of(Grid& grid, Address address, std::size_t size) {
    for (Region& region : grid.regions) {
        if (region.range.holds(address, size)) return region;
    }
    const Region found = grid.launch.find(address);
    if (!found.range.holds(address, size)) overrun(address, size, "every allocation");
    return grid.regions.emplace_back(found);
}

/// Finds the bytes of one instruction's lanes.
template <bool Writes>
class Locator {
public:
    Locator(Warp& warp, std::size_t size) : warp_(warp), size_(size) {}

    std::byte* find(Space space, Address address, unsigned lane) {
        if ((address & (size_ - 1)) != 0) {
            throw Fault(Fault::Kind::Alignment,
                        fmt::format("{:#x} is not aligned to {} bytes", address, size_));
        }
        if (space == Space::Global) return global(address);
        // A register of 32 bits may hold these.
        if (space == Space::Shared) return shared(address % window_size, lane);
        if (space == Space::Local) return local(address % window_size, lane);
        if (address - shared_window < window_size) return shared(address - shared_window, lane);
        if (address - local_window < window_size) return local(address - local_window, lane);
        return global(address);
    }

private:
    std::byte* global(Address address) {
        if (region_ == nullptr || !region_->range.holds(address, size_)) {
            region_ = &region_of(*warp_.grid, address, size_);
        }
        (Writes ? region_->written : region_->read).include(address, size_);
        return region_->data + (address - region_->range.begin);
    }

    std::byte* shared(Address address, unsigned lane) {
        SharedMemory& memory = warp_.grid->shared;
        const unsigned thread = warp_.first_thread + lane;
        return Writes ? memory.write(address, size_, thread) : memory.read(address, size_, thread);
    }

    std::byte* local(Address address, unsigned lane) {
        const std::size_t frame = warp_.local.size() / warp_size;
        if (!Range{0, frame}.holds(address, size_)) overrun(address, size_, "local memory");
        return &warp_.local[(lane * frame) + address];
    }

    Warp& warp_;
    std::size_t size_;
    Region* region_ = nullptr;
};

template <typename T>
std::uint64_t value_at(const std::byte* bytes, unsigned index) {
    T value{};
    std::memcpy(&value, bytes + (index * sizeof(T)), sizeof(T));
    return to_bits(value);
}

// The variant is the length of the vector.
template <typename T>
void load(const Instruction& instruction, Warp& warp) {
    const unsigned count = instruction.variant;
    const Lanes& bases = warp.source(instruction.operands[count]);
    Locator<false> locator(warp, count * sizeof(T));
    warp.for_each_lane([&](unsigned lane) {
        const std::byte* const bytes =
            locator.find(instruction.space, bases[lane] + instruction.offset, lane);
        for (unsigned i = 0; i < count; ++i) {
            warp[instruction.operands[i]][lane] = value_at<T>(bytes, i);
        }
    });
}

template <typename T>
void load_parameter(const Instruction& instruction, Warp& warp) {
    const unsigned count = instruction.variant;
    const std::vector<std::byte>& parameters = warp.grid->launch.parameters;
    const Address address = warp.source(instruction.operands[count])[0] + instruction.offset;
    if (!Range{0, parameters.size()}.holds(address, count * sizeof(T))) {
        overrun(address, count * sizeof(T), "the parameters");
    }
    for (unsigned i = 0; i < count; ++i) {
        const std::uint64_t value = value_at<T>(&parameters[address], i);
        Lanes& results = warp[instruction.operands[i]];
        warp.for_each_lane([&](unsigned lane) { results[lane] = value; });
    }
}

template <typename T>
void store(const Instruction& instruction, Warp& warp) {
    const unsigned count = instruction.variant;
    const Lanes& bases = warp.source(instruction.operands[0]);
    Locator<true> locator(warp, count * sizeof(T));
    warp.for_each_lane([&](unsigned lane) {
        std::byte* const bytes =
            locator.find(instruction.space, bases[lane] + instruction.offset, lane);
        for (unsigned i = 0; i < count; ++i) {
            const T value = from_bits<T>(warp.source(instruction.operands[i + 1])[lane]);
            std::memcpy(bytes + (i * sizeof(T)), &value, sizeof(T));
        }
    });
}

/// The compiler writes Or for an addition that it knows to be of 0.
enum class Atomic : std::uint8_t { Add, Or, Swap };

// As a GPU's atomic addition of float32 does.
template <typename T>
T flushed(T value) {
    if constexpr (std::is_same_v<T, float>) {
        if (std::fpclassify(value) == FP_SUBNORMAL) return std::copysign(0.0F, value);
    }
    return value;
}

// Lanes take turns, and so do warps, which is all that makes it atomic. A `red` gives no result.
template <typename T, Atomic Operation, bool GivesResult>
void update(const Instruction& instruction, Warp& warp) {
    const auto source = [&](std::size_t number) -> const Lanes& {
        return warp.source(instruction.operands[number + (GivesResult ? 1 : 0)]);
    };
    Locator<false> reader(warp, sizeof(T));
    Locator<true> writer(warp, sizeof(T));
    warp.for_each_lane([&](unsigned lane) {
        const Address address = source(0)[lane] + instruction.offset;
        const T old = from_bits<T>(value_at<T>(reader.find(instruction.space, address, lane), 0));
        const T operand = from_bits<T>(source(1)[lane]);
        T next = old;
        if constexpr (Operation == Atomic::Or) {
            next = old | operand;
        } else if constexpr (Operation == Atomic::Swap) {
            if (old == operand) next = from_bits<T>(source(2)[lane]);
        } else {
            next = flushed(flushed(old) + flushed(operand));
        }
        std::memcpy(writer.find(instruction.space, address, lane), &next, sizeof(T));
        if (GivesResult) warp[instruction.operands[0]][lane] = to_bits(old);
    });
}

template <Address Distance>
Handler shift_address() {
    return lanewise<Address>([](Address address) { return address + Distance; });
}

Handler convert_address(Mnemonic& mnemonic) {
    const bool from_generic = mnemonic.take("to");
    if (mnemonic.take("shared")) {
        return from_generic ? shift_address<0 - shared_window>() : shift_address<shared_window>();
    }
    if (mnemonic.take("local")) {
        return from_generic ? shift_address<0 - local_window>() : shift_address<local_window>();
    }
    return mnemonic.take("global") ? shift_address<0>() : nullptr;
}

Space take_space(Mnemonic& mnemonic) {
    if (mnemonic.take("global")) return Space::Global;
    if (mnemonic.take("shared")) return Space::Shared;
    if (mnemonic.take("local")) return Space::Local;
    return Space::Generic;
}

template <typename T, Atomic Operation>
Handler update_for(const Mnemonic& mnemonic) {
    return mnemonic.opcode == "atom" ? update<T, Operation, true> : update<T, Operation, false>;
}

template <Atomic Operation>
Handler update_integers(const Mnemonic& mnemonic) {
    return for_unsigned(mnemonic.type,
                        [&]<typename T>(T) { return update_for<T, Operation>(mnemonic); });
}

Handler decode_atomic(Mnemonic& mnemonic, Instruction& instruction) {
    instruction.space = take_space(mnemonic);
    mnemonic.take("relaxed");
    if (mnemonic.take("cas")) return update_integers<Atomic::Swap>(mnemonic);
    if (mnemonic.take("or")) return update_integers<Atomic::Or>(mnemonic);
    if (!mnemonic.take("add")) return nullptr;
    if (mnemonic.type.kind != 'f') return update_integers<Atomic::Add>(mnemonic);
    return mnemonic.type.bytes == 4 ? update_for<float, Atomic::Add>(mnemonic)
                                    : update_for<double, Atomic::Add>(mnemonic);
}

}  // namespace

Handler decode_access(Mnemonic& mnemonic, Instruction& instruction) {
    if (mnemonic.opcode == "cvta") return convert_address(mnemonic);
    if (mnemonic.opcode == "atom" || mnemonic.opcode == "red")
        return decode_atomic(mnemonic, instruction);
    const bool loads = mnemonic.opcode == "ld";
    if (!loads && mnemonic.opcode != "st") return nullptr;

    mnemonic.take_one_of({"nc", "volatile"});
    mnemonic.take_one_of({"v2", "v4"});
    instruction.variant = mnemonic.operands - 1;
    // The parameters of a call are kept in local memory, and so only the variable tells.
    const bool is_parameter = mnemonic.variable && mnemonic.take("param");
    instruction.space = is_parameter ? *mnemonic.variable : take_space(mnemonic);
    if (!loads) {
        return for_unsigned(mnemonic.type, []<typename T>(T) -> Handler { return store<T>; });
    }
    return for_integer(mnemonic.type, [&]<typename T>(T) -> Handler {
        return instruction.space == Space::Parameter ? load_parameter<T> : load<T>;
    });
}

}  // namespace keel::test_cuda::ptx
