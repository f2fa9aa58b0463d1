// The k-means of ../kmeans.cpp, with the points shared out among the ranks of a job.
//
//     mpirun -n 4 distributed_kmeans [FILE [MEMBER]]

#include "../kmeans_points.hpp"
#include "sharded_kmeans.hpp"

#include <keel/distributed.hpp>
#include <keel/keel.hpp>

#include <exception>
#include <iostream>
#include <string>

int main(int argc, char** argv) {
    namespace dist = keel::distributed;
    try {
        const dist::Group world = dist::Group::world();
        const keel::Session::Scope scope(world.session());

        keel::Array points;
        keel::Array centres;
        if (world.rank() == 0) {
            std::cout << world.report() << '\n';
            points = kmeans::points_for(argc, argv);
            centres = points(keel::slice(0, kmeans::clusters));
        }
        centres = dist::broadcast(centres, world);
        points = dist::scatter(points, world);

        const kmeans::Outcome outcome = kmeans::cluster(points, centres, world);
        if (world.rank() == 0) kmeans::print(outcome, points.shape(1));
    } catch (const std::exception& error) {
        // In one piece, since all ranks write to the same place.
        std::cerr << "kmeans: " + std::string(error.what()) + '\n';
        return 1;
    }
}
