// Clusters the rows of a file, or generated points, with Lloyd's k-means algorithm. The file may be
// a .npy, a .npz, safetensors or a table of text.
//
//     kmeans [FILE [MEMBER]]

#include "kmeans_points.hpp"
#include "kmeans_steps.hpp"

#include <keel/keel.hpp>

#include <exception>
#include <iostream>

int main(int argc, char** argv) {
    try {
        const keel::Session session;
        const keel::Session::Scope scope(session);
        std::cout << session.report() << '\n';

        const keel::Array points = kmeans::points_for(argc, argv);
        keel::Array centres = points(keel::slice(0, kmeans::clusters));
        for (int update = 0; update < kmeans::updates; ++update) {
            centres = kmeans::move_centres(centres, kmeans::assign(points, centres));
        }
        kmeans::print(kmeans::judge(points, centres), points.shape(1));

        const keel::Stats stats = session.stats();
        std::cout << stats.launches << " kernels ran, " << stats.fallbacks
                  << " of them by fallback to the CPU\n";
    } catch (const std::exception& error) {
        std::cerr << "kmeans: " << error.what() << '\n';
        return 1;
    }
}
