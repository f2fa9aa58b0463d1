#pragma once

#include <nanobind/nanobind.h>

#include <vector>

// The parts of keel.Array that Python calls directly, which saves looking up a method.

namespace keel::python {

using Slots = std::vector<PyType_Slot>;

template <typename Function>
PyType_Slot slot(int number, Function* function) noexcept {
    return {number, reinterpret_cast<void*>(function)};
}

Slots operator_slots();
Slots subscript_slots();
Slots buffer_slots();

}  // namespace keel::python
