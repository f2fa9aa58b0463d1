#pragma once

#include "session/contender.hpp"
#include "session/share.hpp"

#include <vector>

namespace keel {

/// Reorders devices that are ranked best first, so that processes which share them each begin with
/// another card. The cards of the best kind are dealt round. A process tries its own, then those of
/// the others, starting with its neighbour's, and then the devices of other kinds.
void deal_out(std::vector<Contender*>& devices, const detail::Share& share);

}  // namespace keel
