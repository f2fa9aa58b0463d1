#pragma once

#include <mpi.h>

#include <cstddef>
#include <list>
#include <memory>
#include <vector>

namespace keel::distributed {

/// Messages that have been posted, and whose memory MPI may still read.
class Outbox {
public:
    struct Parcel {
        std::shared_ptr<const void> owner;
        std::size_t bytes = 0;
        std::vector<MPI_Request> requests{};
    };

    /// A parcel to put the requests in. It stays where it is until a later call.
    Parcel& add(std::shared_ptr<const void> owner, std::size_t bytes);

    /// Releases the parcels that have left, and tells whether that was all of them.
    bool sweep();
    std::size_t bytes() const noexcept { return bytes_; }

private:
    std::list<Parcel> parcels_;
    std::size_t bytes_ = 0;
};

}  // namespace keel::distributed
