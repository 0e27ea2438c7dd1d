// The fine model: a perceptron with two hidden layers, whose outputs are summed over the letters.
#pragma once

#include <array>

#include "native/swipes/fine.h"

namespace keyfst {

struct Rescorer {
    static constexpr size_t kInputs = sizeof(Letter) / sizeof(float), kWide = 32, kNarrow = 16;
    using Inputs = std::array<float, kInputs>;

    // In each layer the last row is the bias.
    std::array<std::array<float, kWide>, kInputs + 1> input{};
    std::array<std::array<float, kNarrow>, kWide + 1> hidden{};
    std::array<std::array<float, 1>, kNarrow + 1> output{};

    static Inputs inputs_of(const Letter& letter);
    float cost(View<Letter> letters) const;
};

}  // namespace keyfst
