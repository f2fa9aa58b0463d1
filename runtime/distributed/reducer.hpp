#pragma once

#include <keel/distributed.hpp>
#include <keel/dtype.hpp>

#include <mpi.h>

#include <cstddef>
#include <string_view>

namespace keel::distributed {

/// The word for it in messages. Throws if the value is none of the enumeration's.
std::string_view name_of(Reduction reduction);

/// The dtype in which arrays are combined: halves are rounded once, at the end. Throws if the
/// reduction does not take the dtype.
DType working_dtype(Reduction reduction, DType dtype);

/// What MPI needs to combine elements of a working dtype as Keel's own functions do.
class Reducer {
public:
    Reducer(Reduction reduction, DType dtype);
    Reducer(const Reducer&) = delete;
    Reducer& operator=(const Reducer&) = delete;
    ~Reducer();

    MPI_Op operation() const noexcept { return operation_; }
    MPI_Datatype type() const noexcept { return type_; }
    int count_of(std::size_t bytes) const noexcept { return static_cast<int>(bytes / width_); }

private:
    MPI_Op operation_ = MPI_OP_NULL;
    MPI_Datatype type_;
    std::size_t width_;
    bool owns_operation_ = false;
};

}  // namespace keel::distributed
