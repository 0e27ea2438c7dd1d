// A layout, bound to one model's symbols and to spatial parameters. Immutable and shared.
#pragma once

#include <string>

#include "native/swipes/swipe.h"
#include "native/taps/taps.h"

namespace keyfst {

enum class Role : uint8_t {
    kLetter,
    kSpace,
    kDigit,
    kHyphen,
    kStop,    // ends a sentence
    kDot,     // ends a sentence, or binds an address together
    kBinder,  // binds an address together, as @ and / do
    kMark,    // any other punctuation or symbol
    kShift,
    kCapsLock,
    kBackspace,
};

inline bool is_mark(Role role) { return role != Role::kLetter && role != Role::kSpace; }

// What a key or an exactly entered character stands for.
struct Character {
    std::string text, shifted;
    Role role;
    uint32_t symbol;  // in the lexicon, or kNone
    uint32_t token;   // in the language model, for a digit or a hyphen, or kNone
};

struct Keyboard {
    Point to_key_widths;  // multiplies a log's coordinates
    std::vector<Character> keys;
    TapModel taps;
    SwipeModel swipes;
    // A word outside the lexicon costs <unk>, `unknown_word`, and its spelling times this weight.
    float unknown_word = 0, spelling_weight = 1;

    // Throws unless the tables agree with each other and with the model.
    void check(const Model& model) const;
};

void check(const Character& character, const Model& model);

}  // namespace keyfst
