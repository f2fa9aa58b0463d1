#pragma once

#include "dispatch/node.hpp"
#include "io/file.hpp"

#include <keel/io.hpp>

#include <memory>

namespace keel::io {

/// load_table for a file that is open, since a pipe cannot be opened twice. The caller adds the
/// file's name to errors.
Table read_table(InputFile& file, LoadTableOptions options,
                 const std::shared_ptr<graph::Engine>& engine);

}  // namespace keel::io
