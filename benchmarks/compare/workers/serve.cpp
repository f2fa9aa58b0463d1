#include "benchmarks/compare/workers/serve.hpp"

#include <malloc.h>
#include <nlohmann/json.hpp>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <exception>
#include <iostream>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <system_error>

namespace keel::compare {
namespace {

using Json = nlohmann::json;

/// Null if the file is empty.
std::shared_ptr<const void> map_whole(int file) {
    const auto bytes = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
    if (bytes == 0) return nullptr;
    void* start = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file, 0);
    if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
    return {start, [bytes](void* mapping) { munmap(mapping, bytes); }};
}

class Server {
public:
    Server(const Library& library, int inputs, int results)
        : library_(&library), inputs_(inputs), results_(results) {}

    Json answer(const Json& request) {
        const std::string action = request.at("do");
        if (action == "prepare") return prepare(request);
        if (action == "release") return release();
        const Run& run = forms_.at(request.at("form"));
        if (action == "report") return report(run);
        return time(run, request.at("warm_up"), request.at("runs"));
    }

private:
    Json prepare(const Json& request) {
        Json names = Json::array();
        const auto program = library_->programs.find(request.at("program"));
        if (program == library_->programs.end()) return {{"forms", names}};

        const std::shared_ptr<const void> mapping = map_whole(inputs_);
        Task task{.inputs = {}, .parameters = request.at("parameters")};
        for (const Json& input : request.at("inputs")) {
            const std::size_t offset = input.at("offset");
            task.inputs.push_back({static_cast<const std::byte*>(mapping.get()) + offset,
                                   input.at("dtype"), input.at("shape")});
        }
        forms_ = program->second(task);
        for (const auto& form : forms_) names.push_back(form.first);
        return {{"forms", names}};
    }

    static Json time(const Run& run, std::int64_t warm_up, std::int64_t runs) {
        const Results ignored;
        for (std::int64_t i = 0; i < warm_up; ++i) run(ignored);
        const auto start = std::chrono::steady_clock::now();
        for (std::int64_t i = 0; i < runs; ++i) run(ignored);
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        return {{"seconds", elapsed.count()}};
    }

    Json report(const Run& run) const {
        Json descriptions = Json::array();
        off_t offset = 0;
        run(Results([&](std::string_view dtype, const void* data, std::size_t count,
                        std::size_t element_bytes) {
            const auto bytes = static_cast<ssize_t>(count * element_bytes);
            if (pwrite(results_, data, bytes, offset) != bytes) {
                throw std::runtime_error("cannot write a result");
            }
            offset += bytes;
            descriptions.push_back({{"dtype", dtype}, {"size", count}});
        }));
        return {{"results", descriptions}};
    }

    Json release() {
        forms_.clear();
        library_->release();
        malloc_trim(0);
        return Json::object();
    }

    const Library* library_;
    int inputs_;
    int results_;
    Forms forms_;
};

void send(const Json& answer) {
    std::cout << answer << '\n' << std::flush;
}

}  // namespace

std::int64_t Input::size() const {
    return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

// Out of line, so that no compiler can tell that a result goes unread, and leave out its work.
void Results::add(std::string_view dtype, const void* data, std::size_t count,
                  std::size_t element_bytes) const {
    if (writer_) writer_(dtype, data, count, element_bytes);
}

int serve(int argc, char** argv, const std::function<Library(int threads)>& open_library) {
    try {
        if (argc != 4) throw std::runtime_error("this is a worker, for ./dev compare to start");
        const Library library = open_library(std::stoi(argv[1]));
        Server server(library, std::stoi(argv[2]), std::stoi(argv[3]));
        send({{"version", library.version}});
        for (std::string line; std::getline(std::cin, line);) {
            try {
                send(server.answer(Json::parse(line)));
            } catch (const std::exception& error) {
                send({{"error", error.what()}});
            }
        }
        return 0;
    } catch (const std::exception& error) {
        std::cerr << argv[0] << ": " << error.what() << '\n';
        return 1;
    }
}

}  // namespace keel::compare
