// A second opinion on a lattice of Chinese words, from an n-gram of their characters. Most pairs of
// words were never seen together, but the characters at their seam usually were.
#pragma once

#include "native/search/lattice.h"

namespace keyfst {

// Such a model takes the place of `Model::spelling`. Its tokens go on, after those for the symbols,
// with these code points. A sentence, to it, is an unbroken run of them.
constexpr uint32_t kFirstCharacter = 0x4E00, kCharacterCount = 0x5200;

// A word costs `words` times what it did, `characters` times what they do, and `each_word`.
struct Mixture {
    float words, characters, each_word;
};

// The paths to `end`, with their costs mixed; without a character model, the lattice as it is.
// `before` is the text before the input, in UTF-8. A user's own words keep their costs.
Lattice mix_in_characters(const Lattice& lattice, uint32_t end, const Vocabulary& vocabulary,
                          std::string_view before, Mixture mixture);

}  // namespace keyfst
