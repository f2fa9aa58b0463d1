// Calls every function on tiny arrays, on the device that KEEL_DEVICE names. For each call it
// prints a line: "native" or "fallback", a tab, and the call.

#include "docs/read_result.hpp"

#include <keel/keel.hpp>

#include <array>
#include <cstdint>
#include <exception>
#include <iostream>
#include <utility>

// Macros, so that what is printed cannot differ from what is called. The second is for statements,
// which may write to `y`.
#define KEEL_CALL(...) report(#__VA_ARGS__, __VA_ARGS__)
#define KEEL_DO(...) report(#__VA_ARGS__, ((__VA_ARGS__), y))

namespace keel::docs {
namespace {

constexpr std::array<float, 4> values{1, 2, 3, 4};

struct Caller {
    const Array x = asarray(values);
    const Array m = asarray({{2.0F, 1.0F}, {1.0F, 3.0F}});
    const Array z = eval(make_complex(x, x));
    const Array indices = asarray({2, 0, 2, 1});
    const Array mask = asarray({true, false, true, true});
    Array y = asarray(values);
    std::int64_t fallbacks = 0;

    template <typename Result>
    void report(const char* call, const Result& result) {
        read_result(result);
        const std::int64_t before = std::exchange(fallbacks, x.session().stats().fallbacks);
        std::cout << (fallbacks == before ? "native" : "fallback") << '\t' << call << '\n';
    }

    void call_creation() {
        std::array<float, 4> results{};
        KEEL_CALL(asarray(values));
        KEEL_CALL(zeros({4}, float32));
        KEEL_CALL(ones({4}, float32));
        KEEL_CALL(empty({4}, float32));
        KEEL_CALL(full({4}, 2, float32));
        KEEL_CALL(zeros_like(x));
        KEEL_CALL(ones_like(x));
        KEEL_CALL(empty_like(x));
        KEEL_CALL(full_like(x, 2));
        KEEL_CALL(arange(4, float32));
        KEEL_CALL(linspace(0, 1, 4, float32));
        KEEL_CALL(eye(2, float32));
        KEEL_CALL(tril(m));
        KEEL_CALL(triu(m));
        KEEL_CALL(diag(x));
        KEEL_CALL(meshgrid({x, x}));
        KEEL_DO(eval_into(x + 1, results));
        KEEL_CALL(native_stream(x.session()).api == NativeApi::Host);
        KEEL_CALL(dlpack_device(x.session()).id);
        DLManagedTensorVersioned* const tensor = to_dlpack(x + 1);
        report("to_dlpack(x + 1)", tensor != nullptr);
        KEEL_CALL(from_dlpack(tensor));
        KEEL_CALL(astype(x, float16));
        KEEL_CALL(result_type(x, 2));
        KEEL_CALL(can_cast(int8, float32));
        KEEL_CALL(isdtype(float32, DTypeClass::Numeric));
        KEEL_CALL(finfo(float32));
        KEEL_CALL(iinfo(int32));
        KEEL_CALL(itemsize(float32));
    }

    void call_elementwise() {
        KEEL_CALL(add(x, x));
        KEEL_CALL(subtract(x, x));
        KEEL_CALL(multiply(x, x));
        KEEL_CALL(divide(x, x));
        KEEL_CALL(remainder(x, x));
        KEEL_CALL(floor_divide(x, x));
        KEEL_CALL(pow(x, x));
        KEEL_CALL(maximum(x, x));
        KEEL_CALL(minimum(x, x));
        KEEL_CALL(fma(x, x, x));
        KEEL_CALL(negative(x));
        KEEL_CALL(positive(x));
        KEEL_CALL(abs(x));
        KEEL_CALL(sign(x));
        KEEL_CALL(square(x));
        KEEL_CALL(reciprocal(x));
        KEEL_CALL(floor(x));
        KEEL_CALL(ceil(x));
        KEEL_CALL(trunc(x));
        KEEL_CALL(round(x));
        KEEL_CALL(nan_to_num(x));
        KEEL_CALL(clip(x, 1, 2));
        KEEL_CALL(where(mask, x, 0));
        KEEL_CALL(sqrt(x));
        KEEL_CALL(rsqrt(x));
        KEEL_CALL(cbrt(x));
        KEEL_CALL(exp(x));
        KEEL_CALL(exp2(x));
        KEEL_CALL(expm1(x));
        KEEL_CALL(log(x));
        KEEL_CALL(log1p(x));
        KEEL_CALL(log2(x));
        KEEL_CALL(log10(x));
        KEEL_CALL(sin(x));
        KEEL_CALL(cos(x));
        KEEL_CALL(tan(x));
        KEEL_CALL(asin(x));
        KEEL_CALL(acos(x));
        KEEL_CALL(atan(x));
        KEEL_CALL(sinh(x));
        KEEL_CALL(cosh(x));
        KEEL_CALL(tanh(x));
        KEEL_CALL(asinh(x));
        KEEL_CALL(acosh(x));
        KEEL_CALL(atanh(x));
        KEEL_CALL(erf(x));
        KEEL_CALL(erfc(x));
        KEEL_CALL(sigmoid(x));
        KEEL_CALL(atan2(x, x));
        KEEL_CALL(hypot(x, x));
        KEEL_CALL(logaddexp(x, x));
        KEEL_CALL(copysign(x, x));
        KEEL_CALL(nextafter(x, x));
        KEEL_CALL(make_complex(x, x));
        KEEL_CALL(real(z));
        KEEL_CALL(imag(z));
        KEEL_CALL(conj(z));
        KEEL_CALL(angle(z));
        KEEL_CALL(equal(x, 2));
        KEEL_CALL(not_equal(x, 2));
        KEEL_CALL(less(x, 2));
        KEEL_CALL(less_equal(x, 2));
        KEEL_CALL(greater(x, 2));
        KEEL_CALL(greater_equal(x, 2));
        KEEL_CALL(isclose(x, 2));
        KEEL_CALL(allclose(x, 2));
        KEEL_CALL(isnan(x));
        KEEL_CALL(isinf(x));
        KEEL_CALL(isfinite(x));
        KEEL_CALL(signbit(x));
        KEEL_CALL(logical_and(mask, x));
        KEEL_CALL(logical_or(mask, x));
        KEEL_CALL(logical_xor(mask, x));
        KEEL_CALL(logical_not(mask));
        KEEL_CALL(bitwise_and(indices, 1));
        KEEL_CALL(bitwise_or(indices, 1));
        KEEL_CALL(bitwise_xor(indices, 1));
        KEEL_CALL(bitwise_left_shift(indices, 1));
        KEEL_CALL(bitwise_right_shift(indices, 1));
        KEEL_CALL(bitwise_invert(indices));
    }

    void call_reductions() {
        KEEL_CALL(sum(x));
        KEEL_CALL(prod(x));
        KEEL_CALL(mean(x));
        KEEL_CALL(var(x));
        KEEL_CALL(keel::std(x));
        KEEL_CALL(min(x));
        KEEL_CALL(max(x));
        KEEL_CALL(argmin(x));
        KEEL_CALL(argmax(x));
        KEEL_CALL(any(x));
        KEEL_CALL(all(x));
        KEEL_CALL(count_nonzero(x));
        KEEL_CALL(logsumexp(x));
        KEEL_CALL(nansum(x));
        KEEL_CALL(nanprod(x));
        KEEL_CALL(nanmean(x));
        KEEL_CALL(nanvar(x));
        KEEL_CALL(nanstd(x));
        KEEL_CALL(nanmin(x));
        KEEL_CALL(nanmax(x));
        KEEL_CALL(nanargmin(x));
        KEEL_CALL(nanargmax(x));
        KEEL_CALL(cumulative_sum(x));
        KEEL_CALL(cumulative_prod(x));
        KEEL_CALL(diff(x));
    }

    void call_shapes() {
        KEEL_CALL(reshape(x, {2, 2}));
        KEEL_CALL(ravel(m));
        KEEL_CALL(permute_dims(m, {1, 0}));
        KEEL_CALL(transpose(m));
        KEEL_CALL(matrix_transpose(m));
        KEEL_CALL(swapaxes(m, 0, 1));
        KEEL_CALL(moveaxis(m, 0, 1));
        KEEL_CALL(expand_dims(x));
        KEEL_CALL(squeeze(x));
        KEEL_CALL(flip(x));
        KEEL_CALL(broadcast_to(x, {2, 4}));
        KEEL_CALL(broadcast_arrays({x, x}));
        KEEL_CALL(broadcast_shapes({x.shape(), x.shape()}));
        KEEL_CALL(sliding_window_view(x, {2}));
        KEEL_CALL(split(x, 2));
        KEEL_CALL(unstack(m));
        KEEL_CALL(concat({x, x}));
        KEEL_CALL(stack({x, x}));
        KEEL_CALL(roll(x, 1));
        KEEL_CALL(tile(x, 2));
        KEEL_CALL(repeat(x, indices));
        KEEL_CALL(pad(x, 1));
    }

    void call_indexing() {
        KEEL_CALL(slice(2));
        KEEL_CALL(x(slice(2)));
        KEEL_CALL(x(indices));
        KEEL_CALL(x(mask));
        KEEL_CALL(take(x, indices));
        KEEL_CALL(take_along_axis(x, indices));
        KEEL_CALL(put_along_axis(x, indices, 1));
        KEEL_DO(y.at(slice(2)) = 1);
        KEEL_DO(y.at(indices) = x);
        KEEL_DO(y.at(mask) = 1);
        KEEL_DO(y.at(indices).add(x));
        KEEL_DO(y.at(indices).minimum(x));
        KEEL_DO(y.at(indices).maximum(x));
    }

    void call_sorting() {
        KEEL_CALL(sort(x));
        KEEL_CALL(argsort(x));
        KEEL_CALL(top_k(x, 2));
        KEEL_CALL(searchsorted(x, x));
        KEEL_CALL(isin(x, x));
        KEEL_CALL(nonzero(x));
        KEEL_CALL(unique_values(x));
        KEEL_CALL(unique_counts(x));
        KEEL_CALL(unique_inverse(x));
        KEEL_CALL(unique_all(x));
        KEEL_CALL(median(x));
        KEEL_CALL(nanmedian(x));
        KEEL_CALL(quantile(x, 0.3));
        KEEL_CALL(nanquantile(x, 0.3));
        KEEL_CALL(bincount(indices));
        KEEL_CALL(histogram(x));
        KEEL_CALL(cov(m));
    }

    void call_linalg() {
        using enum linalg::MatrixNorm;
        KEEL_CALL(matmul(m, m));
        KEEL_CALL(dot(m, m));
        KEEL_CALL(vecdot(m, m));
        KEEL_CALL(tensordot(m, m));
        KEEL_CALL(einsum("ij,jk", m, m));
        KEEL_CALL(linalg::matmul(m, m));
        KEEL_CALL(linalg::vecdot(m, m));
        KEEL_CALL(linalg::tensordot(m, m));
        KEEL_CALL(linalg::outer(x, x));
        KEEL_CALL(linalg::cross(x(slice(3)), x(slice(3))));
        KEEL_CALL(linalg::matrix_transpose(m));
        KEEL_CALL(linalg::diagonal(m));
        KEEL_CALL(linalg::trace(m));
        KEEL_CALL(linalg::vector_norm(m));
        KEEL_CALL(linalg::matrix_norm(m));
        KEEL_CALL(linalg::matrix_power(m, 3));
        KEEL_CALL(linalg::cholesky(m));
        KEEL_CALL(linalg::lu(m));
        KEEL_CALL(linalg::qr(m));
        KEEL_CALL(linalg::svd(m));
        KEEL_CALL(linalg::svdvals(m));
        KEEL_CALL(linalg::eigh(m));
        KEEL_CALL(linalg::eigvalsh(m));
        KEEL_CALL(linalg::eig(m));
        KEEL_CALL(linalg::eigvals(m));
        KEEL_CALL(linalg::solve(m, m));
        KEEL_CALL(linalg::solve_triangular(m, m));
        KEEL_CALL(linalg::lstsq(m, m));
        KEEL_CALL(linalg::inv(m));
        KEEL_CALL(linalg::pinv(m));
        KEEL_CALL(linalg::det(m));
        KEEL_CALL(linalg::slogdet(m));
        KEEL_CALL(linalg::matrix_rank(m));
        KEEL_CALL(linalg::matrix_power(m, -1));
        KEEL_CALL(linalg::matrix_norm(m, {.ord = Two}));
        KEEL_CALL(linalg::matrix_norm(m, {.ord = MinusTwo}));
        KEEL_CALL(linalg::matrix_norm(m, {.ord = Nuclear}));
    }

    void call_fft() {
        KEEL_CALL(fft::fft(z));
        KEEL_CALL(fft::ifft(z));
        KEEL_CALL(fft::rfft(x));
        KEEL_CALL(fft::irfft(z));
        KEEL_CALL(fft::hfft(z));
        KEEL_CALL(fft::ihfft(x));
        KEEL_CALL(fft::fftn(z));
        KEEL_CALL(fft::ifftn(z));
        KEEL_CALL(fft::rfftn(x));
        KEEL_CALL(fft::irfftn(z));
        KEEL_CALL(fft::fftfreq(4, float32));
        KEEL_CALL(fft::rfftfreq(4, float32));
        KEEL_CALL(fft::fftshift(x));
        KEEL_CALL(fft::ifftshift(x));
    }

    void call_models() {
        const Array image = reshape(x, {1, 1, 2, 2});
        const Array signal = reshape(x, {1, 1, 4});
        const auto loss = [](const Array& v) { return sum(v * v); };
        KEEL_CALL(grad(loss)(x));
        KEEL_CALL(value_and_grad(loss)(x).grad);
        KEEL_CALL(vjp(loss, x).pullback(x(0)));
        KEEL_CALL(stop_gradient(x));
        KEEL_CALL(nn::relu(x));
        KEEL_CALL(nn::leaky_relu(x));
        KEEL_CALL(nn::elu(x));
        KEEL_CALL(nn::gelu(x));
        KEEL_CALL(nn::silu(x));
        KEEL_CALL(nn::softplus(x));
        KEEL_CALL(nn::softmax(m));
        KEEL_CALL(nn::log_softmax(m));
        KEEL_CALL(nn::cross_entropy(x, indices(0)));
        KEEL_CALL(nn::layer_norm(m));
        KEEL_CALL(nn::rms_norm(m));
        KEEL_CALL(nn::batch_norm(m));
        KEEL_CALL(nn::linear(m, m));
        KEEL_CALL(nn::conv1d(signal, signal));
        KEEL_CALL(nn::conv2d(image, image));
        KEEL_CALL(nn::max_pool1d(x, 2));
        KEEL_CALL(nn::max_pool2d(m, 2));
        KEEL_CALL(nn::avg_pool1d(x, 2));
        KEEL_CALL(nn::avg_pool2d(m, 2));
        KEEL_CALL(nn::scaled_dot_product_attention(m, m, m));
    }

    void call_the_rest() {
        KEEL_CALL(random::split(1));
        KEEL_CALL(random::fold_in(1, 2));
        KEEL_CALL(random::uniform(1, {4}, float32));
        KEEL_CALL(random::normal(1, {4}, float32));
        KEEL_CALL(random::integers(1, 0, 6, {4}));
        KEEL_CALL(random::bernoulli(1, 0.5, {4}));
        KEEL_CALL(random::permutation(1, 4));
        KEEL_DO(save("x.npy", x));
        KEEL_CALL(load("x.npy"));
        KEEL_DO(save_table("x.csv", x));
        KEEL_CALL(load_table("x.csv").values);
        KEEL_CALL(eval(x + 1));
        KEEL_CALL(explain(x + 1));
        KEEL_CALL(to_string(x));
    }
};

}  // namespace
}  // namespace keel::docs

int main() {
    try {
        keel::docs::Caller caller;
        caller.call_creation();
        caller.call_elementwise();
        caller.call_reductions();
        caller.call_shapes();
        caller.call_indexing();
        caller.call_sorting();
        caller.call_linalg();
        caller.call_fft();
        caller.call_models();
        caller.call_the_rest();
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
