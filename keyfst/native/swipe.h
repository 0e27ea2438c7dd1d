// Finds the words that a swipe may spell, by walking L_w along the trace.
#pragma once

#include "swipe_features.h"
#include "vocabulary.h"

namespace keyfst {

struct SwipeModel {
    std::vector<Point> centres;           // by key, in key widths
    std::vector<uint32_t> key_of_symbol;  // kNone for a symbol that cannot be swiped
    std::vector<float> symbol_costs;      // for a letter that borrows another's key
    CoarseVector weights{};
    Rescorer rescorer;
    float scale = 1;                 // of the final costs, against the language model's
    float word_break = kImpossible;  // the price of a second word within the stroke
};

// It keeps nothing between swipes but its working memory.
class SwipeReader {
public:
    struct Reading {
        std::vector<Lexicon::Exit> units;
        std::vector<Visit> visits;
        uint32_t left_out;  // letters that the finger never went to
        float cost;
        float fine;  // the rescorer's share of the cost, before scaling
    };

    // At most `limit` readings of the touches (in key widths), the likeliest first.
    View<Reading> read(View<Touch> touches, const Vocabulary& vocabulary, const SwipeModel& swipes,
                       float beam, size_t limit);
    const Trace& trace() const { return trace_; }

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
        uint32_t visit, site, next;  // the next move to the same key
        float cost;
    };
    // Where a finger can go next, grouped by key.
    struct Moves {
        struct ToKey {
            uint32_t first = kNone;
            float best = kImpossible;
        };
        uint32_t from;
        float end_cost;  // of lifting the finger instead
        std::vector<Move> list;
        std::vector<ToKey> by_key;
    };
    struct Ending {
        uint32_t token;
        Lexicon::Exit exit;
        float spatial, score;
    };

    void find_visits();
    void walk(float beam, float bound);
    template <typename Features>
    float weigh(Features features) const;
    void find_ways(uint32_t site);
    void find_moves(uint32_t from, float best_score, Moves& moves) const;
    void expand(uint32_t token, uint32_t state, uint32_t prefix, const Moves& moves);
    void expand_roots(uint32_t token, uint32_t binding_class, uint32_t prefix, const Moves& moves);
    void end_units(uint32_t token, const Moves& moves);
    uint32_t extend(uint32_t prefix, const Lexicon::Exit& exit);
    void add_token(const Token& token);
    void tighten(uint32_t site, float score);
    void rescore(size_t limit);

    const SwipeModel* swipes_ = nullptr;
    const Vocabulary* vocabulary_ = nullptr;
    float beam_ = 0;
    Trace trace_;
    std::vector<Visit> visits_;           // by site
    std::vector<uint32_t> first_visits_;  // by site
    std::vector<float> arrival_costs_;    // by visit
    std::vector<float> way_costs_;        // from the site being expanded to each one in reach
    std::vector<Token> tokens_;
    std::vector<Prefix> prefixes_;
    std::vector<std::vector<uint32_t>> waiting_;  // tokens, by site
    std::vector<float> cutoffs_;                  // by site, and one for finished words
    std::vector<Moves> moves_;                    // by key, from the site being expanded
    std::vector<Ending> endings_;
    std::vector<Reading> readings_;
    size_t reading_count_ = 0;
    IndexMap token_index_, prefix_index_;
    FineFeatures fine_;
    std::vector<float> distances_;
};

}  // namespace keyfst
