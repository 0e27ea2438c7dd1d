// What a pinyin model knows about neighbouring words beyond its n-grams. Most pairs of words were
// never seen together, but their classes were, and usually the characters at their seam.
#pragma once

#include <string_view>
#include <utility>

#include "native/model/ngram.h"

namespace keyfst {

class Neighbours {
public:
    // After the reserved tokens, the character model has these code points. To it, a sentence is
    // an unbroken run of them.
    static constexpr uint32_t kFirstToken = 3, kFirstCharacter = 0x4E00, kCharacterCount = 0x5200;
    static constexpr size_t kClassCount = 256;
    static constexpr float kStep = 1.0f / 16;  // Costs that take a byte count in these, of a nat.

    struct Traits {
        uint8_t leading, following;  // classes, as the first of two words and as the second
        int8_t bias;                 // added to the word's cost wherever it stands
    };

    struct Reading {
        LmState state;
        std::string_view text;  // what is left of it, in UTF-8
        float cost = 0;
    };

    static bool are_in(Prepared prepared) {
        return !prepared.section<Traits>(Prepared::kTraits).empty();
    }
    // Throws if the sizes disagree.
    Neighbours(Prepared prepared, size_t token_count);

    void prefetch(uint32_t token) const { __builtin_prefetch(&traits_[token]); }
    float bias(uint32_t token) const { return kStep * traits_[token].bias; }
    // Against chance, so below 0 for a likely pair.
    float class_cost(uint32_t first, uint32_t second) const {
        return kStep * pairs_[traits_[first].leading * kClassCount + traits_[second].following];
    }
    LmState start() const { return characters_.start(); }
    // Removes the first character of a text that has one, and gives its token.
    static uint32_t take_character(std::string_view& utf8);
    // Reads each to its end. They take turns, so that their lookups wait for memory together.
    void read(std::vector<Reading>& readings) const;

private:
    NgramModel characters_;
    View<Traits> traits_;
    View<int8_t> pairs_;
};

}  // namespace keyfst
