#pragma once

#include <keel/status.hpp>

#include <string>
#include <string_view>

// Failures that come from MPI, and failures that travel through it.

namespace keel::distributed {

/// Throws unless `code`, which the MPI function `call` returned, means success.
void check(int code, std::string_view call);

/// A failure as text, from which another rank makes the same one.
std::string encode(const Status& failure);
Status decode_failure(std::string_view text);

}  // namespace keel::distributed
