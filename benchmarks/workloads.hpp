#pragma once

#include "benchmarks/harness/workload.hpp"

// Each of these has a file of its own.

namespace keel::bench {

void add_chains(Workloads& workloads, const Machine& machine);
void add_matmul(Workloads& workloads, const Machine& machine);
void add_sums(Workloads& workloads, const Machine& machine);
void add_plain_loops(Workloads& workloads);
void add_linalg(Workloads& workloads);
void add_fft(Workloads& workloads);
void add_files(Workloads& workloads);
void add_tables(Workloads& workloads);
void add_small_arrays(Workloads& workloads);
void add_processes(Workloads& workloads, const Machine& machine);

}  // namespace keel::bench
