// The words that a swipe may spell: a coarse walk proposes them, and a fine model prices them.
#pragma once

#include "native/swipes/walk.h"

namespace keyfst {

// It keeps nothing between swipes but its working memory.
class SwipeReader {
public:
    struct Reading {
        std::vector<Lexicon::Exit> units;
        std::vector<Aligned> letters;
        float word_breaks;  // their share of the cost
        float cost;
        float fine;  // the rescorer's share of the cost, before scaling
    };

    // At most `limit` readings of the touches (in key widths), the likeliest first.
    // A reading may be two words. `history` only guides the search: no reading's cost includes the
    // language model's.
    View<Reading> read(View<Touch> touches, const Vocabulary& vocabulary, const SwipeModel& swipes,
                       LmState history, float beam, size_t limit);
    const Trace& trace() const { return trace_; }

private:
    View<Reading> rescore(const SwipeModel& swipes, size_t limit);

    Trace trace_;
    VisitGraph graph_;
    Walk walk_;
    FineFeatures fine_;
    std::vector<Reading> readings_;
    IndexMap seen_units_, seen_visits_;
};

}  // namespace keyfst
