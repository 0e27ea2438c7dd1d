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
    // A history's arcs are sorted by their token times this, and spread evenly over its slots, so a
    // lookup lands close to its arc. A gap repeats a neighbour.
    static constexpr uint32_t kScramble = 0x9E3779B1u;

    struct Step {
        float cost;
        LmState next;
    };

    // Throws if any index is out of range.
    NgramModel(Prepared prepared, int first_section);

    size_t vocabulary_size() const { return unigrams_.cost.size(); }
    size_t state_count() const { return histories_.shorter.size() - 1; }

    LmState start() const { return unigrams_.next[kBegin]; }
    float finish(LmState state) const { return score(state, kEnd).cost; }
    float unigram_cost(uint32_t token) const { return costs_[unigrams_.cost[token]]; }

    Step score(LmState state, uint32_t token) const {
        const uint32_t key = token * kScramble;
        float cost = 0;
        for (; state != kNoHistory; state = shorter(state)) {
            const auto [first, last] = slots(state);
            size_t at = home(first, last, key);
            while (at > first && arcs_.token[at] * kScramble > key) --at;
            while (at < last && arcs_.token[at] * kScramble < key) ++at;
            if (at < last && arcs_.token[at] == token)
                return {cost + costs_[arcs_.cost[at]], arcs_.next[at]};
            cost += costs_[histories_.backoff[state]];
        }
        return {cost + unigram_cost(token), unigrams_.next[token]};
    }

    // Starts fetching what `score` will read, so that several lookups wait for memory together.
    void prefetch(LmState state, uint32_t token) const {
        unigrams_.cost.prefetch(token);
        for (; state != kNoHistory; state = shorter(state)) {
            const auto [first, last] = slots(state);
            arcs_.token.prefetch(home(first, last, token * kScramble));
        }
    }

    void prefetch(LmState state) const { histories_.shorter.prefetch(state); }

    LmState shorter(LmState state) const { return histories_.shorter[state]; }
    // Calls `visit(token, cost)` for each token that follows this very history.
    template <typename Visit>
    void for_each_arc(LmState state, Visit visit) const {
        const auto [first, last] = slots(state);
        uint32_t previous = kNone;
        for (size_t at = first; at < last; ++at)
            if (const uint32_t token = arcs_.token[at]; token != std::exchange(previous, token))
                visit(token, costs_[arcs_.cost[at]]);
    }

private:
    std::pair<size_t, size_t> slots(LmState state) const {
        return {histories_.first_slot[state], histories_.first_slot[state + 1]};
    }
    static size_t home(size_t first, size_t last, uint32_t key) {
        return first + (key * (last - first) >> 32);
    }

    View<float> costs_;  // Models have few distinct costs. The tables hold their numbers.
    struct {
        Column cost, next;
    } unigrams_;
    struct {
        Column token, cost, next;
    } arcs_;
    struct {
        Column first_slot, backoff, shorter;
    } histories_;  // with a sentinel
};

}  // namespace keyfst
