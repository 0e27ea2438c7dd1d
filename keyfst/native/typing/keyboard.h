// A layout, bound to one model's symbols and to spatial parameters. Immutable and shared.
#pragma once

#include <string>

#include "native/swipes/swipe.h"
#include "native/taps/taps.h"

namespace keyfst {

// A stroke of up to kTapLength key widths is a tap, and beyond kSwipeLength a swipe. In between
// both readings compete.
constexpr float kTapLength = 0.45f, kSwipeLength = 1.3f;

// The search knows letters and the space bar. What any other key does is its caller's business.
enum class Role : uint8_t { kLetter, kSpace, kOther };

// What a key or an exactly entered letter stands for.
struct Character {
    std::string text, shifted;
    Role role;
    uint32_t symbol;  // in the lexicon, or kNone
};

struct Keyboard {
    // A stroke, read as a tap.
    struct Hit {
        Touch touch;   // in key widths
        float reach;   // how far the finger went
        uint32_t key;  // the nearest; kNone if the stroke can only be a swipe
    };

    Point to_key_widths;  // multiplies a log's coordinates
    std::vector<Character> keys;
    TapModel taps;
    SwipeModel swipes;
    // A word outside the lexicon costs <unk>, `unknown_word`, and its spelling times this weight.
    float unknown_word = 0, spelling_weight = 1;
    // For a word with a capital that nobody typed: a wrong one does more harm than a missing one.
    float capital_cost = 0;

    Point in_key_widths(Point at) const { return {at.x * to_key_widths.x, at.y * to_key_widths.y}; }
    // The touches are in a log's coordinates, and not empty.
    Hit hit(View<Touch> touches) const;
    // Whether the key stands for several letters. It has no symbol of its own then.
    bool is_shared(uint32_t key) const;
    // Throws unless the tables agree with each other and with the model.
    void check(const Model& model) const;
};

}  // namespace keyfst
