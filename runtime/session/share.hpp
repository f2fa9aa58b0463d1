#pragma once

#include <keel/export.hpp>

namespace keel::detail {

/// One process's part of a machine on which others open sessions too.
struct Share {
    int place = 0;      ///< Its number among the processes that choose from the same devices.
    int processes = 1;  ///< How many those are.
    double cores = 1;   ///< Its fraction of the cores that it may run on.
};

/// Sessions that open from now on prefer the cards that fall to this share, and by default take
/// only its part of the threads. It is exported for libkeel-distributed alone. Both are
/// thread-safe.
KEEL_API void set_process_share(const Share& share);
Share process_share();

}  // namespace keel::detail
