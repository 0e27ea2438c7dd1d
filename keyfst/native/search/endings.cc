// Where a walk through the lexicon ends a unit, and meets G.
#include "native/search/search.h"

namespace keyfst {

// Each lookup in G misses the cache, so this many wait for memory together.
constexpr size_t kEndingsAtOnce = 16;

void Search::end_word(Node from, float cost, float idle_cost, Gap gap) {
    // Without spaces between words, each has ended by itself.
    if (!model_.lexicon.is_spaced()) idle_cost = std::min(idle_cost, cost);
    if (nodes_[from].best + std::min(cost, idle_cost) >= cutoff_) return;
    for (const Token& token : tokens_at(from)) {
        if (token.state != 0) {
            if (token.score + cost >= cutoff_) continue;
            find_endings(token, token.spatial + cost, true);
            if (arrivals_.empty() || endings_.size() >= kEndingsAtOnce) score_endings(gap);
            continue;
        }
        const float spatial = token.spatial + idle_cost;
        for (const uint32_t member : members(token.origin)) {
            const Lattice::Junction junction = lattice_.junctions[member];
            if (junction.cost + spatial >= cutoff_) break;
            arrive({member, kNone, kNone, spatial, 0, Kind::kBlank, gap}, junction.state, 0);
        }
    }
    score_endings(gap);
}

void Search::find_endings(const Token& token, float spatial, bool at_space) {
    const Lexicon& lexicon = vocabulary_->of(token.state);
    const float best_origin = origins_[token.origin].cost;
    for (const Lexicon::Exit exit : lexicon.exits(lexicon.state(token.state))) {
        if (best_origin + spatial + exit.estimate >= cutoff_) break;
        if (lexicon.needs_space(exit) != at_space || vocabulary_->is_blocked(exit.unit)) continue;
        for (const uint32_t member : members(token.origin)) {
            const Lattice::Junction& junction = lattice_.junctions[member];
            const float estimate =
                junction.cost + spatial + exit.estimate + sequels_[exit.right_class];
            if (estimate >= cutoff_) break;
            if (endings_.size() < 2 * kEndingsAtOnce)
                model_.language.prefetch(junction.state, exit.token);
            endings_.push_back({exit, member, spatial + capital_cost(lexicon, exit), estimate});
        }
    }
}

void Search::score_endings(Gap gap) {
    for (const auto& [exit, from, spatial, estimate] : endings_) {
        if (estimate >= cutoff_) continue;
        const Lattice::Junction junction = lattice_.junctions[from];
        const NgramModel::Step step = model_.language.score(junction.state, exit.token);
        const float language = exit.cost + step.cost;
        const float ahead = model_.lexicon.state(exit.right_class).lookahead;
        if (junction.cost + spatial + language + ahead >= cutoff_) continue;
        arrive({from, kNone, exit.unit, spatial, language, Kind::kWord,
                exit.right_class == 0 ? gap : Gap::kSeam},
               step.next, exit.right_class);
    }
    endings_.clear();
}

// Also starts fetching what the next node will read.
void Search::end_spaceless_units() {
    spaceless_.clear();
    for (const Token& token : fresh_.view()) {
        const Lexicon& lexicon = vocabulary_->of(token.state);
        const Lexicon::State state = lexicon.state(token.state);
        lexicon.prefetch_family(state);
        spaceless_.add_if(state.has_spaceless_exit() & (token.score + cheapest_sequel_ < cutoff_),
                          token);
    }
    if (spaceless_.empty()) return;
    for (const Token& token : spaceless_.view()) {
        if (token.score >= cutoff_) continue;
        find_endings(token, token.spatial, false);
        if (endings_.size() >= kEndingsAtOnce) score_endings(Gap::kNothing);
    }
    score_endings(Gap::kNothing);
}

}  // namespace keyfst
