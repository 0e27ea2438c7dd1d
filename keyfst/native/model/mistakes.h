// How people misspell a language, as opposed to how their fingers slip.
#pragma once

#include <algorithm>

#include "native/model/prepared.h"

namespace keyfst {

class Mistakes {
public:
    // One of the language's common letters. Letter 0 is none: a word's edge, or no letter at all.
    using Letter = uint8_t;
    static constexpr Letter kRespellable = 0x80;

    // Throws if the tables do not fit together. A model may have none.
    Mistakes(Prepared prepared, uint32_t symbol_count)
        : letters_(prepared.section<Letter>(Prepared::kMistakeLetters)),
          costs_(prepared.section<float>(Prepared::kMistakeCosts)),
          approved_(prepared.section<uint8_t>(Prepared::kApprovedUnits)) {
        if (empty()) return;
        while ((2 * size_ + 1) * size_ * size_ < costs_.size()) ++size_;
        bool valid = letters_.size() == symbol_count &&
                     (2 * size_ + 1) * size_ * size_ == costs_.size() &&
                     std::all_of(costs_.begin(), costs_.end(), is_cost);
        for (uint32_t symbol = 0; valid && symbol < symbol_count; ++symbol)
            valid = letter(symbol) < size_;
        require(valid, "the table of spelling mistakes is damaged");
    }

    bool empty() const { return letters_.empty(); }
    // Whether a spelling dictionary has this unit of the model's lexicon.
    bool approves(uint32_t unit) const { return has_bit(approved_, unit); }
    Letter letter(uint32_t symbol) const {
        return symbol == kNone ? 0 : letters_[symbol] & ~kRespellable;
    }
    // Whether the language also writes this letter with others, so that even a long press may err.
    bool is_respellable(uint32_t symbol) const {
        return symbol != kNone && letters_[symbol] & kRespellable;
    }

    // What it costs to write one letter, or none, between two others, by what was meant instead.
    class Place {
    public:
        Place(const float* by_left, const float* by_right)
            : by_left_(by_left), by_right_(by_right) {}
        float cost(Letter meant) const { return std::max(by_left_[meant] + by_right_[meant], 0.f); }

    private:
        const float *by_left_, *by_right_;
    };
    Place place(Letter left, Letter written, Letter right) const {
        return {row(left, written), row(size_ + right, written)};
    }
    // The two letters were meant the other way round.
    float swap_cost(Letter first, Letter second) const { return row(2 * size_, first)[second]; }

private:
    const float* row(size_t table, Letter written) const {
        return &costs_[(table * size_ + written) * size_];
    }

    View<Letter> letters_;  // for each symbol
    View<float> costs_;     // a square for each left neighbour, each right one, and for swaps
    View<uint8_t> approved_;
    size_t size_ = 0;
};

}  // namespace keyfst
