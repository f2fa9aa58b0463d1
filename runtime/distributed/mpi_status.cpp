#include "distributed/mpi_status.hpp"

#include "base/failure.hpp"
#include "base/one_line.hpp"

#include <mpi.h>

#include <array>

namespace keel::distributed {

void check(int code, std::string_view call) {
    if (code == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    fail(StatusCode::CommunicationError, "{} failed: {}", call, one_line(text.data()));
}

std::string encode(const Status& failure) {
    return static_cast<char>(failure.code()) + failure.message() + '\0' + failure.hint();
}

Status decode_failure(std::string_view text) {
    const std::size_t end = text.rfind('\0');
    return {static_cast<StatusCode>(text.front()), std::string(text.substr(1, end - 1)),
            std::string(text.substr(end + 1))};
}

}  // namespace keel::distributed
