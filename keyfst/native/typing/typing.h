// One person's typing: turns each step into nodes of the search's input graph.
//
//     Typing typing(vocabulary, keyboard, options);
//     typing.touch(points);   // a tap or a swipe
//     typing.pass(comma);     // whatever is no word
//     auto found = typing.candidates(3, 0, true);
//
// Asking for candidates changes nothing, so decoding a whole utterance is just asking at its end.
#pragma once

#include "native/search/candidates.h"
#include "native/search/search.h"
#include "native/typing/keyboard.h"

namespace keyfst {

struct Options {
    Beam narrow, wide;  // for easy words, and for hard ones
    float swipe_beam = 0;
    uint32_t swipe_readings = 0;
    bool literal_only = false;
};

// Which of a stroke's letters are typed as capitals.
enum class Shift : uint8_t { kNone, kFirst, kAll };

// Text that is no word. The search copies it, and it only sets the history.
struct Passage {
    std::string text;
    uint32_t steps = 1;            // how much of the input it counts as
    std::vector<uint32_t> tokens;  // Search::kRestart ends a sentence
};

class Typing {
public:
    // The vocabulary must last until the next restart.
    Typing(const Vocabulary& vocabulary, const Keyboard& keyboard, Options options);

    // Forgets everything. The new text follows the language-model state `history`.
    void restart(LmState history, const Vocabulary& vocabulary);
    // A stroke's points, in the log's coordinates; not empty. With `or_else` the stroke is either
    // that mark or a part of a word, and so is a letter.
    void touch(View<Touch> touches, Shift shift = Shift::kNone, const Passage* or_else = nullptr);
    void enter(const Character& letter, const Passage* or_else = nullptr);
    void pass(const Passage& passage);
    // Leaves the first `size` steps, as if no more had come.
    void take_back(size_t size);

    // Readings of the steps from `since` on, and of the start of a word that crosses it.
    Candidates candidates(size_t limit, uint32_t since, bool ends_sentence,
                          Casings casings = Casings::kApart);
    // Ways to finish the word that is being typed or, between words, to write the next one.
    Candidates completions(size_t limit, uint32_t since);
    // A copy of the lattice of a finished sentence, and its last junction.
    std::pair<Lattice, uint32_t> lattice();
    WordLattice words(float beam);
    // What steps `first` up to `last` would write without any correction.
    std::string typed(size_t first, size_t last) const;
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
        uint32_t taps = 0;       // its other letters were entered exactly
        uint32_t unspelled = 0;  // last letters that `state` and `spelling` lack so far
        uint64_t hash = 0;
        bool capital = false;  // its first letter is one
    };
    enum class Entry : uint8_t {
        kTap,
        kDoubtfulTap,  // may also be a short swipe or a mark, so it cannot be searched again
        kSwipe,
        kExact,
    };
    enum class Width : uint8_t { kNarrow, kWidenedHere, kWide };
    // Everything that taking a step back has to restore. There is one after each step.
    struct Cursor {
        Node node;
        Literal literal;
        Typist typist;
        uint32_t typed_size = 0;
        uint32_t symbol = kNone, key = kNone;
        Touch touch{};  // less the typist's bias
        Role role = Role::kSpace;
        Entry entry = Entry::kExact;
        Width width = Width::kNarrow;
        bool dead_centre = false;     // no finger does that by chance: the key was meant
        bool was_careful = false;     // of the word before
        bool uses_shift = false;      // at any step so far
        bool spaces_implied = false;  // by a swipe, since the last space

        bool is_tap() const { return entry <= Entry::kDoubtfulTap; }
        // Whether a word is in progress, whatever the reading.
        bool ends_letters() const { return literal.length > 0 && entry != Entry::kDoubtfulTap; }
    };
    // The evidence of one step for each key, above the likeliest, or else its exact symbol.
    struct Column {
        std::vector<float> keys;  // with an impossible one more, for symbols that have no key
        float space = kImpossible;
        uint32_t exact_symbol = kNone;
    };
    struct SymbolKey {
        uint32_t key;
        float borrowing_cost;
    };
    // A step read as one key, and what else it may be.
    struct Press {
        float cost = 0;  // of taking it as that key
        float log_gap = NAN;
        float distance = kImpossible;  // from the tap before
        float best_key_cost = 0;
        View<SwipeReader::Reading> swipes{};
        const Passage* mark = nullptr;
    };

    // typing.cc
    void tap(Cursor next, Press press, const std::string& text);
    void swipe(View<SwipeReader::Reading> readings, const Trace& trace, Shift shift);
    void advance(Cursor& next, float cost, const std::string& text);
    void truncate(size_t size);
    void use_cursors_beam();
    void widen_if_hard();
    void search_word_again(Width width);
    float fill_column(Point at, Column& column);
    void describe(std::vector<Piece>& pieces) const;
    Candidates conclude(Node last, size_t limit, uint32_t since, bool ends_sentence,
                        Casings casings);

    // nodes.cc
    Node add_press(const Cursor& next, const Press& press);
    bool is_sure_space(const Cursor& next) const;
    static float care(const Cursor& last);
    float care() const { return care(cursors_.back()); }
    float split_care(const Cursor& last) const;
    float extra_cost(const Press& press, float stray_cost) const;
    void read(Node from, const Column& column, float cost);
    Node add_omission(float log_gap, bool before_tap);
    Node add_swap(float log_gap);
    Node end_words();
    void write_passage(Node from, const Passage& passage, float cost);
    void write_swipes(Node from, View<SwipeReader::Reading> readings, float cost);

    // literal.cc
    bool keeps_letters(const Cursor& cursor) const;
    Node end_kept_word(uint32_t position, float cost, Gap gap);
    void write_literal(const Cursor& cursor, float cost, Gap gap);
    void spell(Literal& literal, uint32_t symbol) const;
    bool catch_up(Literal& literal, float most) const;
    float name_cost(const Literal& literal) const;
    static bool is_careful(const Literal& literal);
    Literal empty_literal(Node from) const { return {from, model_.spelling.start()}; }

    // misspelling.cc
    Node with_respellings(Node ended, uint32_t position, float cost, Gap gap);
    bool may_be_misspelled(float score) const;
    Lexicon::Run<Lexicon::Exit> approved_exits() const;
    Node respell(float rival, float price);
    Node add_respelled_step(size_t at, size_t first, Node before, Node from, float most);

    // Someone who hits the very centres of the keys also slips less, and means what they spell.
    static constexpr float kCarefulMiss = 0.1f, kCareCost = 2.5f;

    const Model& model_;
    const Keyboard& keyboard_;
    TapModel taps_;
    Options options_;
    Search search_;
    std::vector<Cursor> cursors_;
    std::string typed_;  // what all steps write without any correction
    uint32_t space_key_ = kNone;
    std::vector<SymbolKey> symbol_keys_;
    float least_stray_cost_;

    Column column_, previous_column_, respelled_column_;
    bool previous_column_known_ = false;
    std::vector<Touch> scaled_;
};

}  // namespace keyfst
