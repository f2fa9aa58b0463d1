#include "distributed/outbox.hpp"

#include "distributed/mpi_status.hpp"

#include <utility>

namespace keel::distributed {

Outbox::Parcel& Outbox::add(std::shared_ptr<const void> owner, std::size_t bytes) {
    parcels_.push_back({std::move(owner), bytes});
    bytes_ += bytes;
    return parcels_.back();
}

bool Outbox::sweep() {
    // Parcels mostly leave in order, so giving up after a few keeps a long queue cheap. Each sweep
    // puts those at the back, so that all get their turn.
    constexpr int most_misses = 16;
    int misses = 0;
    for (std::size_t left = parcels_.size(); left > 0 && misses < most_misses; --left) {
        Parcel& parcel = parcels_.front();
        int has_left = 0;
        check(MPI_Testall(static_cast<int>(parcel.requests.size()), parcel.requests.data(),
                          &has_left, MPI_STATUSES_IGNORE),
              "MPI_Testall");
        if (has_left != 0) {
            bytes_ -= parcel.bytes;
            parcels_.pop_front();
        } else {
            parcels_.splice(parcels_.end(), parcels_, parcels_.begin());
            ++misses;
        }
    }
    return parcels_.empty();
}

}  // namespace keel::distributed
