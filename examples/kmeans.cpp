// Clusters the rows of a file, or generated points, with Lloyd's k-means algorithm. The file may be
// a .npy, a .npz, safetensors or a table of text.
//
//     kmeans [FILE [MEMBER]]

#include <keel/keel.hpp>

#include <cstdint>
#include <exception>
#include <functional>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string>

namespace {

constexpr int clusters = 10;
constexpr int updates = 20;

// Noisy points around ten centres, which the first ten points each lie near.
keel::Array generate_points() {
    constexpr int per_cluster = 10'000;
    constexpr int features = 32;
    const keel::Array centres = 10 * keel::random::uniform(1, {clusters, features}, keel::float32);
    const keel::Array noise =
        keel::random::normal(2, {per_cluster, clusters, features}, keel::float32);
    return keel::reshape(centres + noise, {-1, features});
}

// The member with the most elements, of those that have rows and that Keel can hold.
std::string largest_table(const keel::Archive& archive) {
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

keel::Array load_member(const std::string& path, const char* member) {
    if (member != nullptr) return keel::Archive(path).load(member);
    if (!keel::Archive::recognizes(path)) return keel::load(path);
    const keel::Archive archive(path);
    if (archive.names().size() < 2) return keel::load(path);
    const std::string name = largest_table(archive);
    std::cout << "using the member \"" << name << "\"; for another, name it after the file\n";
    return archive.load(name);
}

// Each index along the first axis is a point, be it a number, a row or an image.
keel::Array load_points(const std::string& path, const char* member) {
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

// From each point to each centre. The points × centres × features differences are never stored.
keel::Array squared_distances(const keel::Array& points, const keel::Array& centres) {
    return keel::sum(keel::square(points(keel::slice(), keel::newaxis) - centres), -1);
}

// Row i says which points are nearest to centre i.
keel::Array membership(const keel::Array& distances) {
    return keel::reshape(keel::arange(clusters), {clusters, 1}) == keel::argmin(distances, 1);
}

void cluster(const keel::Array& points) {
    keel::Array centres = points(keel::slice(0, clusters));
    for (int update = 0; update < updates; ++update) {
        const keel::Array members =
            keel::astype(membership(squared_distances(points, centres)), points.dtype());
        const keel::Array sizes = keel::sum(members, 1, {.keepdims = true});
        // A cluster that has lost all its points keeps its centre.
        centres = keel::where(sizes > 0, keel::matmul(members, points) / sizes, centres);
    }

    const keel::Array distances = squared_distances(points, centres);
    const keel::Array inertia = keel::sum(keel::min(distances, 1), {}, {.dtype = keel::float64});
    const keel::Array sizes = keel::sum(membership(distances), 1);

    std::cout << points.shape(0) << " points of " << points.shape(1) << " features, " << clusters
              << " clusters, " << updates << " updates\n"
              << "inertia: " << std::scientific << inertia.item<double>() << "\nsizes:";
    for (const std::int64_t size : sizes.to_vector<std::int64_t>()) std::cout << ' ' << size;
    std::cout << '\n';
}

}  // namespace

int main(int argc, char** argv) {
    try {
        if (argc > 3) throw std::runtime_error("usage: kmeans [FILE [MEMBER]]");
        const keel::Session session;
        const keel::Session::Scope scope(session);
        std::cout << session.report() << '\n';
        cluster(argc > 1 ? load_points(argv[1], argc > 2 ? argv[2] : nullptr) : generate_points());
        const keel::Stats stats = session.stats();
        std::cout << stats.launches << " kernels ran, " << stats.fallbacks
                  << " of them by fallback to the CPU\n";
    } catch (const std::exception& error) {
        std::cerr << "kmeans: " << error.what() << '\n';
        return 1;
    }
}
