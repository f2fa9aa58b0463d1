#pragma once

#include <nlohmann/json.hpp>

#include <fstream>
#include <stdexcept>
#include <string>

namespace models {

/// Gives `read(contents)`. Whatever is wrong with the file, the error names it.
template <typename Read>
auto read_json(const std::string& path, const Read& read) {
    std::ifstream file(path);
    if (!file) throw std::runtime_error("cannot open " + path);
    try {
        return read(nlohmann::json::parse(file));
    } catch (const nlohmann::json::exception& error) {
        throw std::runtime_error(path + ": " + error.what());
    }
}

}  // namespace models
