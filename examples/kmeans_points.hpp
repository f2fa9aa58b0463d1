#pragma once

#include "kmeans_steps.hpp"

#include <keel/keel.hpp>

#include <cstdint>
#include <functional>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string>

// Where the k-means programs get their points.

namespace kmeans {

// Noisy points around ten centres, which the first ten points each lie near.
inline keel::Array generate_points() {
    constexpr int per_cluster = 10'000;
    constexpr int features = 32;
    const keel::Array centres = 10 * keel::random::uniform(1, {clusters, features}, keel::float32);
    const keel::Array noise =
        keel::random::normal(2, {per_cluster, clusters, features}, keel::float32);
    return keel::reshape(centres + noise, {-1, features});
}

// The member with the most elements, of those that have rows and that Keel can hold.
inline std::string largest_table(const keel::Archive& archive) {
    const std::string* largest = nullptr;
    std::int64_t most = 0;
    for (const std::string& name : archive.names()) {
        try {
            const keel::Shape shape = archive.shape(name);
            const std::int64_t size =
                std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
            if (shape.empty() || shape[0] < clusters || size <= most) continue;
            largest = &name;
            most = size;
        } catch (const keel::Error& error) {
            std::cerr << "kmeans: passing over a member: " << error.what() << '\n';
        }
    }
    return largest != nullptr ? *largest : archive.names().front();
}

inline keel::Array load_member(const std::string& path, const char* member) {
    if (member != nullptr) return keel::Archive(path).load(member);
    if (!keel::Archive::recognizes(path)) return keel::load(path);
    const keel::Archive archive(path);
    if (archive.names().size() < 2) return keel::load(path);
    const std::string name = largest_table(archive);
    std::cout << "using the member \"" << name << "\"; for another, name it after the file\n";
    return archive.load(name);
}

// Each index along the first axis is a point, be it a number, a row or an image.
inline keel::Array load_points(const std::string& path, const char* member) {
    const keel::Array table = load_member(path, member);
    if (table.size() == 0 || table.ndim() == 0 || table.shape(0) < clusters) {
        throw std::runtime_error(path + ": k-means needs at least ten rows, not shape " +
                                 keel::to_string(table.shape()));
    }
    if (!keel::all(keel::isfinite(table)).item<bool>()) {
        throw std::runtime_error(path + ": k-means cannot take empty cells, NaN or infinity");
    }
    const keel::Array rows = keel::reshape(table, {table.shape(0), -1});
    return keel::astype(rows, keel::result_type(rows.dtype(), keel::float32));
}

// What the arguments [FILE [MEMBER]] ask for.
inline keel::Array points_for(int argc, char** argv) {
    if (argc > 3) throw std::runtime_error("usage: kmeans [FILE [MEMBER]]");
    return argc > 1 ? load_points(argv[1], argc > 2 ? argv[2] : nullptr) : generate_points();
}

}  // namespace kmeans
