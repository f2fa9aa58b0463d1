#pragma once

#include "weights.hpp"

#include <keel/keel.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace models {

/// GPT-2, with a cache of the keys and values of the text that it has read.
class Gpt2 {
public:
    /// It has room for a text of `capacity` tokens.
    Gpt2(const Weights& weights, std::int64_t layers, std::int64_t heads, std::int64_t capacity)
        : tokens_(weights("wte.weight")), places_(weights("wpe.weight")), last_(weights, "ln_f") {
        if (heads < 1 || tokens_.shape(1) % heads != 0) {
            throw std::runtime_error(
                "the configuration's n_head does not divide the model's width");
        }
        const keel::Shape cache{heads, capacity, tokens_.shape(1) / heads};
        for (std::int64_t layer = 0; layer < layers; ++layer) {
            const std::string name = "h." + std::to_string(layer) + ".";
            blocks_.push_back({{weights, name + "ln_1"},
                               {weights, name + "attn.c_attn"},
                               {weights, name + "attn.c_proj"},
                               {weights, name + "ln_2"},
                               {weights, name + "mlp.c_fc"},
                               {weights, name + "mlp.c_proj"},
                               keel::zeros(cache, tokens_.dtype()),
                               keel::zeros(cache, tokens_.dtype())});
        }
    }

    /// Reads further tokens of the text, and gives the logits of the one after them.
    keel::Array read(const keel::Array& tokens) {
        const keel::Slice here = keel::slice(length_, length_ + tokens.size());
        keel::Array x = keel::take(tokens_, tokens, 0) + places_(here);
        for (Block& block : blocks_) {
            x += dense(attend(block, normalised(x, block.before_attention), here), block.mix);
            const keel::Array wide = dense(normalised(x, block.before_network), block.widen);
            x += dense(keel::nn::gelu(wide, {keel::nn::GeluApproximation::Tanh}), block.narrow);
        }
        length_ += tokens.size();
        return keel::nn::linear(normalised(x(-1), last_), tokens_);
    }

    void start_again() noexcept { length_ = 0; }

private:
    struct Block {
        Affine before_attention;
        Affine split;  // Into queries, keys and values.
        Affine mix;
        Affine before_network;
        Affine widen;
        Affine narrow;
        keel::Array keys;  // (heads, capacity, features)
        keel::Array values;
    };

    // GPT-2 stores these weights as (inputs, outputs).
    static keel::Array dense(const keel::Array& x, const Affine& layer) {
        return keel::matmul(x, layer.weight) + layer.bias;
    }

    static keel::Array normalised(const keel::Array& x, const Affine& layer) {
        return keel::nn::layer_norm(x, -1, {.weight = layer.weight, .bias = layer.bias});
    }

    static keel::Array attend(Block& block, const keel::Array& x, keel::Slice here) {
        const keel::Shape parts{x.shape(0), 3, block.keys.shape(0), -1};
        const keel::Array all = keel::moveaxis(keel::reshape(dense(x, block.split), parts), 0, 2);
        block.keys.at(keel::slice(), here) = all(1);
        block.values.at(keel::slice(), here) = all(2);
        const keel::Slice so_far = keel::slice(here.stop);
        const keel::Array heads = keel::nn::scaled_dot_product_attention(
            all(0), block.keys(keel::slice(), so_far), block.values(keel::slice(), so_far),
            {.causal = true});
        return keel::reshape(keel::swapaxes(heads, 0, 1), x.shape());
    }

    keel::Array tokens_;
    keel::Array places_;
    Affine last_;
    std::vector<Block> blocks_;
    std::int64_t length_ = 0;
};

}  // namespace models
