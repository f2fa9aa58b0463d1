#pragma once

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

#include <keel/io.hpp>

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

namespace keel::tables {

/// A file in a folder of its own, which goes with it.
class TextFile {
public:
    explicit TextFile(std::string_view bytes = "", const std::string& name = "x.csv")
        : path_(folder_.path() / name) {
        std::ofstream(path_, std::ios::binary) << bytes;
    }

    const std::string& path() const noexcept { return path_; }
    std::string contents() const {
        std::ostringstream bytes;
        bytes << std::ifstream(path_, std::ios::binary).rdbuf();
        return bytes.str();
    }

private:
    testing::TemporaryFolder folder_;
    std::string path_;
};

inline Table table_of(std::string_view bytes, const LoadTableOptions& options = {}) {
    return load_table(TextFile(bytes).path(), options);
}

/// What such a file loads as, in the form "[x][y] 1 2 / 3 4", or else the error.
inline std::string outcome(std::string_view bytes, const LoadTableOptions& options = {}) {
    std::ostringstream text;
    text.precision(15);
    try {
        const Table table = table_of(bytes, options);
        for (const std::string& name : table.names) text << '[' << name << ']';
        std::int64_t count = 0;
        for (const double value : table.values.to_vector<double>()) {
            if (count > 0 && count % table.values.shape()[1] == 0) text << " /";
            text << (count++ > 0 || !table.names.empty() ? " " : "") << value;
        }
    } catch (const Error& error) {
        text << error.what();
    }
    return text.str();
}

}  // namespace keel::tables
