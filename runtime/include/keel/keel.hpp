#pragma once

// All that an application needs. A backend includes <keel/backend.hpp> instead, and a program that
// uses Eigen adds <keel/eigen.hpp>.

#include <keel/array.hpp>
#include <keel/buffers.hpp>
#include <keel/creation.hpp>
#include <keel/cumulative.hpp>
#include <keel/device_info.hpp>
#include <keel/dlpack.hpp>
#include <keel/dtype.hpp>
#include <keel/dtype_info.hpp>
#include <keel/elementwise.hpp>
#include <keel/evaluation.hpp>
#include <keel/fft.hpp>
#include <keel/gradients.hpp>
#include <keel/half.hpp>
#include <keel/host_data.hpp>
#include <keel/host_view.hpp>
#include <keel/index.hpp>
#include <keel/indexing.hpp>
#include <keel/io.hpp>
#include <keel/linalg.hpp>
#include <keel/log.hpp>
#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>
#include <keel/native.hpp>
#include <keel/native_stream.hpp>
#include <keel/nn.hpp>
#include <keel/operators.hpp>
#include <keel/profiler.hpp>
#include <keel/random.hpp>
#include <keel/reduction.hpp>
#include <keel/report.hpp>
#include <keel/scalar.hpp>
#include <keel/searching.hpp>
#include <keel/session.hpp>
#include <keel/shape.hpp>
#include <keel/sorting.hpp>
#include <keel/statistics.hpp>
#include <keel/stats.hpp>
#include <keel/status.hpp>
#include <keel/version.hpp>
