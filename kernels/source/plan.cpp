#include "base/shape_rules.hpp"
#include "base/try.hpp"
#include "kernels/source/generator.hpp"
#include "kernels/source/itinerary.hpp"
#include "kernels/source/signature.hpp"
#include "kernels/source/thin_gemm.hpp"
#include "kernels/source/tiling.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace keel::kernels::source {
namespace {

using Role = Field::Role;

// Several waves of groups even out their times. More would only repeat each thread's set-up.
constexpr std::int64_t groups_per_unit = 32;
// Within the room that 32-bit indices leave above the last item.
constexpr std::int64_t most_looping_threads = 1 << 26;
// A grid must fit a 32-bit size_t.
constexpr std::int64_t most_threads = std::int64_t{1} << 31;

// For n below 2^31, n / extent is (high_product(n, multiplier) + n) >> shift. GPUs have no divider.
// This is the round-up method of Granlund and Montgomery.
std::uint64_t shift_for(std::int64_t extent) noexcept {
    return std::bit_width(static_cast<std::uint64_t>(extent) - 1);
}

std::uint64_t multiplier_for(std::int64_t extent) noexcept {
    const auto divisor = static_cast<std::uint64_t>(extent);
    return ((std::bit_ceil(divisor) - divisor) << 32) / divisor + 1;
}

/// The partial results that a pass writes, and those that it reads.
using Partials = std::array<Temporary, 2>;

class Planner {
public:
    Planner(const Kernel& kernel, const Arguments& arguments, const Target& target, Lender borrow)
        : kernel_(kernel), arguments_(arguments), target_(target), borrow_(borrow) {}

    Result<Pass> pass_for(const Schedule& schedule, const Partials& partials) const {
        Pass pass{.variant = schedule.variant};
        size_grid(schedule, pass);
        const std::vector<Field> fields = signature_of(kernel_, pass.variant).fields;
        pass.variant.reads_table = argument_bytes(fields) > target_.max_argument_bytes;

        for (const Field& field : fields) {
            const std::uint64_t bits = value_of(field, schedule, partials);
            if (pass.variant.reads_table && field.fits_table()) {
                pass.table.push_back(static_cast<std::int64_t>(bits));
            } else {
                pass.arguments.push_back({bits, field.bytes, field.is_memory()});
            }
        }
        if (pass.variant.reads_table) {
            const Result<Temporary> place = borrow_(pass.table.size() * sizeof(std::int64_t));
            KEEL_TRY(place);
            pass.table_place = *place;
            pass.arguments.push_back({static_cast<std::uint64_t>(place->memory), 8, true});
            pass.arguments.push_back({place->offset / sizeof(std::int64_t), 8, false});
        }
        return pass;
    }

private:
    void size_grid(const Schedule& schedule, Pass& pass) const {
        const std::int64_t threads = group_size(kernel_, schedule.variant, target_);
        std::int64_t groups =
            divide_rounding_up(schedule.sizes.count, schedule.counts_tiles ? 1 : threads);
        // A GPU always loops, so that a change of size does not change the variant.
        pass.variant.loops = !target_.is_cpu || groups > most_threads / threads;
        if (pass.variant.loops) {
            groups = std::min({groups,
                               std::max<std::int64_t>(target_.compute_units, 1) * groups_per_unit,
                               most_looping_threads / threads});
        }
        pass.groups = static_cast<std::size_t>(groups);
        pass.group_size = static_cast<std::size_t>(threads);
    }

    static std::size_t argument_bytes(const std::vector<Field>& fields) noexcept {
        std::int64_t bytes = 0;
        for (const Field& field : fields) {
            const std::int64_t size = std::max<std::int64_t>(field.bytes, 4);
            bytes = round_up(bytes, size) + size;
        }
        return static_cast<std::size_t>(bytes);
    }

    std::uint64_t value_of(const Field& field, const Schedule& schedule,
                           const Partials& partials) const {
        switch (field.role) {
            case Role::Memory:
                return static_cast<std::uint64_t>(schedule.bindings[field.number].memory);
            case Role::Partials: return static_cast<std::uint64_t>(partials[field.number].memory);
            case Role::Scalar: return arguments_.scalars[field.number];
            case Role::PartialsOffset:
                return partials[field.number].offset / partial_bytes(kernel_, schedule.variant);
            case Role::Offset: return schedule.bindings[field.number].offset;
            case Role::Stride: return schedule.bindings[field.number].strides[field.axis];
            case Role::Limit: return schedule.bindings[field.number].size;
            case Role::Size: return schedule.sizes.*size_name(field.number).member;
            case Role::Extent: return schedule.extents[field.axis];
            case Role::Multiplier: return multiplier_for(schedule.extents[field.axis]);
            case Role::Shift: break;
        }
        return shift_for(schedule.extents[field.axis]);
    }

    const Kernel& kernel_;
    const Arguments& arguments_;
    const Target& target_;
    Lender borrow_;
};

}  // namespace

Result<std::vector<Pass>> plan(const Kernel& kernel, const Arguments& arguments,
                               const Target& target, Lender borrow) {
    if (kernel.kind == KernelKind::Gemm && is_thin(arguments)) {
        return plan(as_reduce(kernel), as_reduce(arguments), target, borrow);
    }
    const Itinerary itinerary = itinerary_of(kernel, arguments, target);
    std::vector<Temporary> temporaries;
    for (const std::int64_t partials : itinerary.temporaries) {
        const Result<Temporary> temporary =
            borrow(partials * partial_bytes(kernel, itinerary.legs.front().schedule.variant));
        KEEL_TRY(temporary);
        temporaries.push_back(*temporary);
    }
    // An argument that a pass does not touch must still be memory.
    const auto place_of = [&](Itinerary::Store store) {
        return store ? temporaries[*store] : Temporary{arguments.outputs.front().memory};
    };

    const Planner planner(kernel, arguments, target, borrow);
    std::vector<Pass> passes;
    for (const Itinerary::Leg& leg : itinerary.legs) {
        Result<Pass> pass =
            planner.pass_for(leg.schedule, {place_of(leg.written), place_of(leg.read)});
        KEEL_TRY(pass);
        passes.push_back(*std::move(pass));
    }
    return passes;
}

}  // namespace keel::kernels::source
