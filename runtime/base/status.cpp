#include <keel/status.hpp>

#include <new>
#include <ostream>

namespace keel {

struct Status::Failure {
    StatusCode code;
    std::string message;
    std::string hint;
    int error_number;
};

namespace {

const std::string& no_text() noexcept {
    static const std::string empty;
    return empty;
}

}  // namespace

Status::Status(StatusCode code, std::string message, std::string hint, int error_number) {
    if (code == StatusCode::Ok) return;
    try {
        failure_ = std::make_shared<const Failure>(
            Failure{code, std::move(message), std::move(hint), error_number});
    } catch (const std::bad_alloc&) {
        // Those who may not throw must be able to say this. A text so short takes no heap.
        static const Failure no_memory{StatusCode::OutOfMemory, "no host memory", {}, 0};
        failure_ = {std::shared_ptr<void>(), &no_memory};
    }
}

StatusCode Status::code() const noexcept {
    return ok() ? StatusCode::Ok : failure_->code;
}

const std::string& Status::message() const noexcept {
    return ok() ? no_text() : failure_->message;
}

const std::string& Status::hint() const noexcept {
    return ok() ? no_text() : failure_->hint;
}

int Status::error_number() const noexcept {
    return ok() ? 0 : failure_->error_number;
}

std::string_view to_string(StatusCode code) noexcept {
    switch (code) {
        case StatusCode::Ok: return "ok";
        case StatusCode::InvalidArgument: return "invalid argument";
        case StatusCode::InvalidType: return "invalid type";
        case StatusCode::InvalidAxis: return "invalid axis";
        case StatusCode::OutOfRange: return "out of range";
        case StatusCode::Overflow: return "overflow";
        case StatusCode::NumericalError: return "numerical error";
        case StatusCode::OutOfMemory: return "out of memory";
        case StatusCode::Unavailable: return "unavailable";
        case StatusCode::DeviceError: return "device error";
        case StatusCode::DeviceLost: return "device lost";
        case StatusCode::Unsupported: return "unsupported";
        case StatusCode::IoError: return "input/output error";
        case StatusCode::InvalidData: return "invalid data";
        case StatusCode::CommunicationError: return "communication error";
        case StatusCode::Internal: break;
    }
    return "internal error";
}

std::string to_string(const Status& status) {
    if (status.ok()) return "ok";
    return status.hint().empty() ? status.message() : status.message() + ". " + status.hint();
}

std::ostream& operator<<(std::ostream& out, const Status& status) {
    return out << to_string(status);
}

std::ostream& operator<<(std::ostream& out, StatusCode code) {
    return out << to_string(code);
}

Error::Error(Status status) : std::runtime_error(to_string(status)), status_(std::move(status)) {}

}  // namespace keel
