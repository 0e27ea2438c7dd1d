// A beam search through L_w along a swipe's visits, stop by stop.
//
// A score is the cost so far, the lexicon's look-ahead, and the visit's `rest`. Scores at different
// stops therefore compare, and a good one also prunes every earlier stop.
#pragma once

#include "native/model/vocabulary.h"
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
    // A whole word, read to the trace's end.
    struct Ending {
        uint32_t token, prefix;  // endings with one prefix and one exit have the same units
        Lexicon::Exit exit;
        float spatial, score;
    };

    // The arguments must last as long as the endings are used.
    void run(const VisitGraph& graph, const Vocabulary& vocabulary, const SwipeModel& swipes,
             LmState history, Limits limits);

    // Those within the margin, the best first.
    View<Ending> endings() const { return endings_; }
    void units_of(const Ending& ending, std::vector<Lexicon::Exit>& units) const;
    // Returns the number of letters that the finger never went to.
    uint32_t visits_of(const Ending& ending, std::vector<Visit>& visits) const;

private:
    // The units that a reading has completed so far, as a linked list.
    struct Prefix {
        uint32_t rest;
        Lexicon::Exit exit;
        LmState state;
        float language;
    };
    struct Token {
        uint32_t state, prefix, visit, parent;
        float spatial, score;
        bool left_out = false;  // its letter: the visit is still its parent's
    };
    struct Move {
        uint32_t visit, stop, next;  // the next move to the same key
        float cost, rest;            // the cost lacks the wobble, which depends on where it starts
        Point miss;
    };
    // The moves from this stop to one key.
    struct Moves {
        uint32_t first = kNone;
        float cheapest = kImpossible;
        float room = -kImpossible;  // a reading that costs more affords none of them
    };

    void start(LmState history);
    void serve(uint32_t stop);
    void select(uint32_t stop, size_t most);
    void forget_moves(float best_score);
    float cutoff(uint32_t stop) const { return std::min(cutoffs_[stop], ceiling_); }
    void find_moves(uint32_t stop, View<Token> tokens);
    void offer(uint32_t to, float cost);
    void expand(uint32_t token, uint32_t state, uint32_t prefix);
    void expand_roots(uint32_t token, uint32_t binding_class, uint32_t prefix);
    void end_units(uint32_t token);
    NgramModel::Step step(uint32_t prefix, const Lexicon::Exit& exit) const;
    uint32_t extend(uint32_t prefix, const Lexicon::Exit& exit);
    void add_token(uint32_t stop, const Token& token);
    void tighten(uint32_t stop, float limit);

    const VisitGraph* graph_ = nullptr;
    const Vocabulary* vocabulary_ = nullptr;
    const SwipeModel* swipes_ = nullptr;
    Limits limits_{};
    float beam_ = 0;                           // narrower than the limit's while a stop is crowded
    float ceiling_ = 0;                        // on the score after a move from this stop
    float room_ = 0;                           // the most of any key
    std::vector<std::vector<Token>> waiting_;  // by stop
    std::vector<float> cutoffs_;               // by stop, and one for endings
    std::vector<Token> tokens_;                // those that were expanded
    std::vector<Prefix> prefixes_;
    std::vector<Move> moves_;
    std::vector<Moves> moves_by_key_;
    std::vector<Ending> endings_;
    IndexMap token_index_, prefix_index_;
};

}  // namespace keyfst
