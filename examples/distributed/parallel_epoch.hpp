#pragma once

#include "../models/perceptron.hpp"

#include <keel/distributed.hpp>
#include <keel/keel.hpp>

#include <cstdint>

namespace models {

/// As train_epoch(), but each rank takes a part of every batch. All ranks then make the same step
/// from the summed gradients, so their parameters stay alike.
inline keel::Array train_epoch_together(Adam& adam, const Examples& examples,
                                        const keel::Array& order, double rate,
                                        const keel::distributed::Group& group) {
    const auto part_of_mean_loss = [&](const Parameters& parameters, const keel::Array& batch) {
        const keel::Array own = batch(keel::slice(group.rank(), {}, group.size()));
        return keel::nn::cross_entropy(logits_of(parameters, keel::take(examples.images, own, 0)),
                                       keel::take(examples.labels, own), -1,
                                       {.reduction = keel::nn::LossReduction::Sum}) /
               batch.size();
    };
    keel::Array total = keel::zeros({}, keel::float32);
    for (std::int64_t done = 0; done < order.size(); done += batch_size) {
        const keel::Array batch = order(keel::slice(done, done + batch_size));
        auto [loss, shares] = keel::value_and_grad(part_of_mean_loss)(adam.parameters, batch);
        shares.push_back(loss);
        Parameters sums = keel::distributed::all_reduce(shares, group);
        total += sums.back() * batch.size();
        sums.pop_back();
        adam.step(sums, rate);
    }
    return total / order.size();
}

}  // namespace models
