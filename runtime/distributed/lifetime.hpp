#pragma once

#include "distributed/communicator.hpp"

#include <mpi.h>

#include <memory>

// When MPI and the groups' communicators begin and end. All of it is thread-safe.

namespace keel::distributed {

/// MPI_COMM_WORLD. It initialises MPI unless that is done, and then finalises it at exit.
MPI_Comm initialised_world();

/// Collective. The rank leaves when the last pointer goes, or else when MPI is finalised.
std::shared_ptr<Communicator> duplicate(MPI_Comm original);

}  // namespace keel::distributed
