// A beam search through L_w along a swipe's visits, stop by stop.
//
// A score is the cost so far, the lexicon's look-ahead, and the visit's `rest`. Scores at different
// stops therefore compare, and a good one also prunes every earlier stop.
#pragma once

#include "native/model/vocabulary.h"
#include "native/sieve.h"
#include "native/swipes/visits.h"

namespace keyfst {

class Walk {
public:
    struct Limits {
        float beam;
        float margin;        // how far behind the best an ending is kept
        float bound;         // no reading may score above it
        size_t most_tokens;  // at one stop
    };
    // A reading of the whole trace.
    struct Ending {
        uint32_t token, prefix;  // endings with one prefix and one exit have the same units
        Lexicon::Exit exit;
        float spatial, word_breaks, score;
    };

    // The arguments must last as long as the endings are used.
    void run(const VisitGraph& graph, const Vocabulary& vocabulary, const SwipeModel& swipes,
             LmState history, Limits limits);

    // Those within the margin, the best first.
    View<Ending> endings() const { return endings_; }
    void units_of(const Ending& ending, std::vector<Lexicon::Exit>& units) const;
    void letters_of(const Ending& ending, std::vector<Aligned>& letters) const;

private:
    // A word is common if its unigram costs less than this: roughly a language's first 300.
    static constexpr float kCommonWord = 8;

    // The units that a reading has completed so far, as a linked list.
    struct Prefix {
        uint32_t rest;
        Lexicon::Exit exit;
        LmState state;
        float language;  // with the word breaks
        float word_breaks;
        float credit;  // what scores lack of their price
        bool needs_common_word;
    };
    struct alignas(32) Token {
        uint32_t state, prefix, visit, parent;
        float spatial, score;
        float credit;  // what the score lacks of the price of its confused vowels
        Fate fate;     // of its letter; one that was not visited keeps its parent's visit
    };
    struct Move {
        uint32_t visit, stop, key;
        uint32_t next;     // the next move for the same letter
        float cost, rest;  // the cost lacks the wobble, which depends on where it starts
        Point miss;
    };
    // The moves from this stop that write one letter.
    struct Moves {
        uint32_t first = kNone;
        float cheapest = kImpossible;
        float room = -kImpossible;  // a reading that costs more affords none of them
    };
    // A token's next letter, and the move to try for it.
    struct alignas(32) Attempt {
        uint32_t state, prefix, parent, move;
        float spatial, floor;  // before the move; the floor is the score without a `rest`
        Point miss;            // of the parent
    };

    void start(LmState history);
    void serve(uint32_t stop);
    void select(uint32_t stop, uint32_t first_served, size_t most);
    float cutoff(uint32_t stop) const { return std::min(cutoffs_[stop], ceiling_); }
    void find_moves(uint32_t stop, View<Token> tokens);
    void offer(bool affordable, uint32_t to, float cost);
    void index_moves();
    void expand(uint32_t token, uint32_t state, uint32_t prefix);
    void expand_roots(uint32_t token, uint32_t binding_class, uint32_t prefix);
    void expand_next_units(uint32_t token);
    void make_attempts();
    NgramModel::Step step(uint32_t prefix, const Lexicon::Exit& exit) const;
    float word_break(uint32_t prefix, const Lexicon::Exit& exit) const;
    uint32_t extend(uint32_t prefix, const Lexicon::Exit& exit);
    void tighten(uint32_t stop, float limit);

    void find_endings();
    void end_words(uint32_t token, float cost);
    void end_unreached(uint32_t token, float cost);

    const VisitGraph* graph_ = nullptr;
    const Vocabulary* vocabulary_ = nullptr;
    const SwipeModel* swipes_ = nullptr;
    Limits limits_{};
    float beam_ = 0;                     // narrower than the limit's while a stop is crowded
    float ceiling_ = 0;                  // on the score after a move from this stop
    float room_ = 0;                     // the most of any key
    std::vector<Sieve<Token>> waiting_;  // by stop
    std::vector<float> cutoffs_;         // by stop, and one for endings
    std::vector<Token> tokens_;          // those that were expanded
    std::vector<Prefix> prefixes_;
    Sieve<Move> moves_;
    std::vector<Moves> moves_by_key_;  // and none, for a symbol without a key
    Moves confused_moves_;             // to any vowel, at the price of meaning another
    uint32_t first_confused_ = 0;      // of `moves_`
    Sieve<Attempt> attempts_;
    std::vector<Ending> endings_;
    IndexMap token_index_, prefix_index_;
};

}  // namespace keyfst
