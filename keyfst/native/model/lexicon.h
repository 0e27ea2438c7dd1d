// L_w, flattened: a prefix tree of symbols for each left binding class, whose exits emit a unit
// and lead to the root of the unit's right class.
#pragma once

#include <string_view>
#include <utility>

#include "native/model/prepared.h"

namespace keyfst {

class Lexicon {
public:
    // State c is the root of binding class c. Siblings are adjacent, cheapest first.
    struct State {
        uint32_t first_child, first_exit;
        float lookahead;             // the cheapest estimate of any exit below
        uint16_t symbol;             // on the arc that leads here
        uint16_t children_and_flag;  // a byte more would make each state a quarter larger

        static constexpr uint16_t kSpacelessFlag = 1 << 15;
        size_t child_count() const { return children_and_flag & ~kSpacelessFlag; }
    };
    // A state's exits are sorted by estimate.
    struct Exit {
        uint32_t unit, token, right_class;
        float cost;      // of this spelling and, for a shared token, of this unit within it
        float estimate;  // `cost` plus the token's unigram cost
    };

    // The ids of states and units have the lexicon's number above these bits.
    static constexpr int kIdBits = 28;

    // Throws if any index is out of range.
    Lexicon(Prepared prepared, size_t token_count, uint32_t number);

    const State& state(uint32_t id) const { return states_[id - tag_]; }
    uint32_t id(const State& state) const {
        return static_cast<uint32_t>(&state - &states_[0]) + tag_;
    }
    uint32_t root(uint32_t binding_class) const { return binding_class + tag_; }
    bool is_root(uint32_t id) const { return id - tag_ < class_count_; }
    uint32_t unit(const Exit& exit) const { return exit.unit + tag_; }
    uint32_t class_count() const { return class_count_; }
    uint32_t symbol_count() const { return symbol_count_; }
    // The state at which a token's usual spelling ends; 0 if there is none.
    uint32_t state_of(uint32_t token) const {
        return token < token_states_.size() ? token_states_[token] : 0;
    }
    // All states below one are adjacent: this is their range.
    std::pair<uint32_t, uint32_t> descendants(uint32_t id) const;

    View<State> children(const State& state) const {
        return states_.slice(state.first_child, state.first_child + state.child_count());
    }
    View<Exit> exits(const State& state) const {
        return exits_.slice(state.first_exit, (&state + 1)->first_exit);
    }
    // Null if the state has no child with this symbol.
    const State* child(const State& state, uint32_t symbol) const {
        for (const State& child : children(state))
            if (child.symbol == symbol) return &child;
        return nullptr;
    }
    static bool has_spaceless_exit(const State& state) {
        return state.children_and_flag & State::kSpacelessFlag;
    }
    bool is_spaced() const { return spaced_; }
    bool needs_space(const Exit& exit) const { return spaced_ && exit.right_class == 0; }

    bool is_capitalised(uint32_t unit) const { return has_bit(capitals_, unit - tag_); }
    std::string_view text(uint32_t unit) const {
        unit -= tag_;
        return {texts_.begin() + text_starts_[unit], text_starts_[unit + 1] - text_starts_[unit]};
    }

private:
    View<State> states_;  // with a sentinel
    View<Exit> exits_;
    View<uint32_t> text_starts_, token_states_;
    View<char> texts_;
    View<uint8_t> capitals_;
    uint32_t tag_, class_count_, symbol_count_;
    bool spaced_;  // false for scripts that put no space between words
};

}  // namespace keyfst
