// G: a back-off n-gram model of any order, as an automaton with failure transitions.
#pragma once

#include "native/model/prepared.h"

namespace keyfst {

using LmState = uint32_t;

class NgramModel {
public:
    // Every vocabulary opens with these tokens.
    static constexpr uint32_t kBegin = 0, kEnd = 1, kUnknown = 2;
    static constexpr LmState kNoHistory = 0;

    struct Step {
        float cost;
        LmState next;
    };
    // A history's arcs are sorted by scrambled token and spread over `spread` slots, so a lookup
    // lands at or just before its arc. A gap repeats the arc after it.
    struct History {
        uint32_t first_arc, spread;
        float backoff_cost;
        LmState shorter;
    };
    struct Arc {
        uint32_t scrambled_token;
        Step step;
    };
    static constexpr uint32_t kScramble = 0x9E3779B1u, kUnscramble = 0x0E8B2F51u;
    static_assert(kScramble * kUnscramble == 1);

    // Throws if any index is out of range.
    NgramModel(Prepared prepared, int first_section);

    size_t vocabulary_size() const { return unigrams_.size(); }
    size_t state_count() const { return histories_.size() - 1; }

    LmState start() const { return unigrams_[kBegin].next; }
    float finish(LmState state) const { return score(state, kEnd).cost; }

    Step score(LmState state, uint32_t token) const {
        const uint32_t key = token * kScramble;
        float cost = 0;
        while (state != kNoHistory) {
            const History& history = histories_[state];
            const uint32_t end = histories_[state + 1].first_arc;
            size_t at = home(history, key);
            while (at < end && arcs_[at].scrambled_token < key) ++at;
            if (at < end && arcs_[at].scrambled_token == key)
                return {cost + arcs_[at].step.cost, arcs_[at].step.next};
            cost += history.backoff_cost;
            state = history.shorter;
        }
        return {cost + unigrams_[token].cost, unigrams_[token].next};
    }

    // Starts fetching what `score` will read, so that several lookups wait for memory together.
    void prefetch(LmState state, uint32_t token) const {
        __builtin_prefetch(&unigrams_[token]);
        for (; state != kNoHistory; state = histories_[state].shorter)
            __builtin_prefetch(arcs_.begin() + home(histories_[state], token * kScramble));
    }

    void prefetch(LmState state) const { __builtin_prefetch(&histories_[state]); }

    // For listing what follows a history.
    LmState shorter(LmState state) const { return histories_[state].shorter; }
    View<Arc> arcs(LmState state) const {
        return arcs_.slice(histories_[state].first_arc, histories_[state + 1].first_arc);
    }
    static uint32_t token_of(const Arc& arc) { return arc.scrambled_token * kUnscramble; }

private:
    static size_t home(const History& history, uint32_t key) {
        return history.first_arc + (uint64_t{key} * history.spread >> 32);
    }

    View<Step> unigrams_;
    View<History> histories_;  // with a sentinel
    View<Arc> arcs_;
};

}  // namespace keyfst
