#include "native/model/lexicon.h"

#include <algorithm>

namespace keyfst {

Lexicon::Lexicon(Prepared prepared, size_t token_count, uint32_t number)
    : states_(prepared.section<State>(Prepared::kStates)),
      exits_(prepared.section<Exit>(Prepared::kExits)),
      text_starts_(prepared.section<uint32_t>(Prepared::kTextStarts)),
      token_states_(prepared.section<uint32_t>(Prepared::kTokenStates)),
      texts_(prepared.section<char>(Prepared::kTexts)),
      capitals_(prepared.section<uint8_t>(Prepared::kCapitals)),
      tag_(number << kIdBits) {
    const View<uint32_t> settings = prepared.section<uint32_t>(Prepared::kSettings);
    require(settings.size() == 3, "the lexicon has no settings");
    class_count_ = settings[0];
    symbol_count_ = settings[1];
    spaced_ = settings[2] != 0;
    const size_t size = states_.size(), units = text_starts_.size() - 1;
    require(class_count_ > 0 && size > class_count_ && (size | units) >> kIdBits == 0 &&
                symbol_count_ <= 1 << 16,
            "the lexicon is empty or too large");

    bool valid = std::is_sorted(text_starts_.begin(), text_starts_.end()) &&
                 text_starts_.back() <= texts_.size() &&
                 states_.back().first_exit <= exits_.size() &&
                 states_[class_count_].first_exit == 0;
    for (size_t id = 0; id + 1 < size; ++id) {
        const State& state = states_[id];
        const size_t children = state.child_count();
        valid &=
            (state.symbol < symbol_count_) & is_cost(state.lookahead) &
            (state.first_exit <= states_[id + 1].first_exit) &
            (state.first_child + children < size) &
            ((children == 0) | ((state.first_child > id) & (state.first_child >= class_count_)));
    }
    for (const Exit& exit : exits_)
        valid &= (exit.unit < units) & (exit.token < token_count) &
                 (exit.right_class < class_count_) & is_cost(exit.cost) & is_cost(exit.estimate);
    for (const uint32_t state : token_states_) valid &= state < size - 1;
    require(valid, "the lexicon holds an index or a cost that is out of range");
}

// Families lie in their parents' depth-first order, so the last one hangs from the last of the
// children that have any.
std::pair<uint32_t, uint32_t> Lexicon::descendants(uint32_t id) const {
    const State* last = &state(id);
    const uint32_t first = last->first_child;
    for (const State* parent = nullptr; parent != last;) {
        parent = last;
        for (const State& child : children(*parent))
            if (child.child_count() > 0 && child.first_child > last->first_child) last = &child;
    }
    return {first, last->first_child + last->child_count()};
}

}  // namespace keyfst
