#include "native/swipes/rescorer.h"

#include <algorithm>
#include <cstring>

namespace keyfst {
namespace {

// Keeps an outlier from reaching where the rescorer has seen no data.
float squash(float value) { return value / std::sqrt(1 + value * value / 9); }

template <size_t Inputs, size_t Outputs>
[[gnu::always_inline]] inline std::array<float, Outputs> apply(
    const std::array<std::array<float, Outputs>, Inputs + 1>& weights,
    const std::array<float, Inputs>& values, float floor) {
    std::array<float, Outputs> sums = weights[Inputs];
    for (size_t in = 0; in < Inputs; ++in)
#pragma GCC unroll 1  // so that this loop, not the outer one, is vectorised
        for (size_t out = 0; out < Outputs; ++out) sums[out] += values[in] * weights[in][out];
    for (float& sum : sums) sum = std::max(sum, floor);
    return sums;
}

KEYFST_VECTORISED float sum_of_costs(const Rescorer& net, View<Letter> letters) {
    float total = 0;
    for (const Letter& letter : letters) {
        const auto wide = apply(net.input, Rescorer::inputs_of(letter), 0);
        total += apply(net.output, apply(net.hidden, wide, 0), -kImpossible)[0];
    }
    return total;
}

}  // namespace

Rescorer::Inputs Rescorer::inputs_of(const Letter& letter) {
    Inputs inputs;
    std::memcpy(inputs.data(), &letter, sizeof(letter));
    for (float& value : inputs) value = squash(value);
    return inputs;
}

float Rescorer::cost(View<Letter> letters) const { return sum_of_costs(*this, letters); }

}  // namespace keyfst
