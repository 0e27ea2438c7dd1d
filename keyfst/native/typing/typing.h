// One person's typing: turns each stroke into nodes of the search's input graph.
//
//     Typing typing(vocabulary, keyboard, options);
//     typing.touch(points);      // a tap or a swipe
//     typing.enter(character);   // exact text, shift or backspace
//     auto candidates = typing.candidates(3, 0, true);
//
// Asking for candidates changes nothing, so decoding a whole utterance is just asking at its end.
#pragma once

#include "native/search/candidates.h"
#include "native/search/search.h"
#include "native/typing/keyboard.h"

namespace keyfst {

// A stroke of up to kTapLength key widths is a tap, and beyond kSwipeLength a swipe. In between
// both readings compete.
constexpr float kTapLength = 0.45f, kSwipeLength = 1.3f;

struct Options {
    Beam narrow, wide;  // for easy words, and for hard ones
    float swipe_beam = 0;
    uint32_t swipe_readings = 0;
    bool literal_only = false;
};

class Typing {
public:
    // The vocabulary must last until the next restart.
    Typing(const Vocabulary& vocabulary, const Keyboard& keyboard, Options options);

    // Forgets everything. The new text follows the language-model state `history`.
    void restart(LmState history, const Vocabulary& vocabulary);
    // A stroke's points, in the log's coordinates. Not empty.
    void touch(View<Touch> touches);
    void enter(const Character& character);

    // Readings of the strokes from `since` on, and of the start of a word that crosses it.
    std::vector<Candidate> candidates(size_t limit, uint32_t since, bool ends_sentence);
    // Ways to finish the word that is being typed or, between words, to write the next one.
    std::vector<Candidate> completions(size_t limit, uint32_t since);
    // Where that word, or the word just swiped, starts.
    size_t word_start() const { return cursors_.back().word_start; }
    // A copy of the lattice of a finished sentence, and its last junction.
    std::pair<Lattice, uint32_t> lattice();
    // What strokes `first` up to `last` would write without any correction.
    std::string typed(size_t first, size_t last) const;
    // Whether the last stroke was a space or a swipe.
    bool between_words() const { return cursors_.back().node == cursors_.back().run_start; }
    size_t size() const { return cursors_.size() - 1; }

private:
    using Node = Search::Node;

    // The word as typed, since the last space or mark.
    struct Literal {
        Node from;
        LmState state;
        float spatial = 0, spelling = 0;
        float squared_misses = 0;  // of the keys' centres
        uint32_t length = 0;
        uint32_t unspelled = 0;  // last letters that `state`, `spelling` and `hash` lack so far
        uint64_t hash = 0;
    };
    // Everything that a backspace has to restore. There is one after each stroke.
    struct Cursor {
        Node node, run_start;  // a run is what stands between two spaces
        Literal literal;
        Typist typist;
        uint32_t typed_size = 0;
        Role role = Role::kSpace;
        uint32_t symbol = kNone, word_start = 0;
        Touch touch{};            // less the typist's bias
        bool tapped = false;      // as opposed to swiped or entered exactly
        bool binding = false;     // a letter next makes this run an address or a code
        bool verbatim = false;    // this run is one
        bool repeatable = false;  // a plain tap, which can be searched again
        bool wide = false, widened_here = false;
        bool was_careful = false;  // of the word before
        bool spaces_implied = false;
    };
    // The evidence of one stroke for each key, above the likeliest, or else its exact symbol.
    struct Column {
        std::vector<float> keys;  // with an impossible one more, for symbols that have no key
        float space = kImpossible;
        uint32_t exact_symbol = kNone;
    };
    struct SymbolKey {
        uint32_t key;
        float borrowing_cost;
    };
    // A stroke read as one key.
    struct Press {
        const Character& character;
        float cost = 0;  // of taking it as that character
        bool certain = true;
        float log_gap = NAN;
        bool may_be_extra = false;
        float distance = kImpossible;  // from the tap before
        float best_key_cost = 0;
    };

    void tap(Touch touch, float cost, View<SwipeReader::Reading> rival_swipes);
    std::vector<Candidate> conclude(Node last, size_t limit, uint32_t since, bool ends_sentence);
    void use_cursors_beam();
    void take_back(size_t size);
    void widen_if_hard();
    void search_word_again(bool wide);
    void swipe(View<SwipeReader::Reading> readings, const Trace& trace);
    bool apply_control(Role role);
    void press(Cursor& next, const Press& press, View<SwipeReader::Reading> rival_swipes);
    void advance(Cursor& next, const Character& character, float cost);

    float care() const;
    float extra_cost(const Press& press, float stray_cost) const;
    float fill_column(Point at, Column& column);
    void read(Node from, const Column& column, float cost);
    Node add_omission(float log_gap);
    Node add_swap(float log_gap);
    Node end_words();
    void write_literal(const Cursor& cursor, float cost, Gap gap);
    void write_mark(Node from, const Press& press);
    void write_swipes(Node from, View<SwipeReader::Reading> readings, float cost);
    void spell(Literal& literal, uint32_t symbol) const;
    bool catch_up(Literal& literal, float most) const;
    Literal empty_literal(Node from) const { return {from, model_.spelling.start()}; }
    void push(Cursor& cursor);

    const Model& model_;
    const Keyboard& keyboard_;
    TapModel taps_;
    Options options_;
    Search search_;
    std::vector<Cursor> cursors_;
    std::string typed_;  // what all strokes write without any correction
    bool shift_ = false, caps_lock_ = false;
    uint32_t space_key_ = kNone;
    std::vector<SymbolKey> symbol_keys_;
    float least_stray_cost_;

    Column column_, previous_column_;
    bool previous_column_known_ = false;
    std::vector<Touch> scaled_;
};

}  // namespace keyfst
