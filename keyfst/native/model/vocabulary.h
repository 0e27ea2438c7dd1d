// The lexicons that one search walks: its model's, and any of a user's. Immutable and shared.
#pragma once

#include <algorithm>

#include "native/model/model.h"

namespace keyfst {

class Vocabulary {
public:
    explicit Vocabulary(const Model& model) : Vocabulary(model, {}, {}, {}) {}
    // `blocked` units are never written. A `trusted` spelling, given as symbols, is never
    // corrected, whatever the language model thinks of it.
    Vocabulary(const Model& model, View<Prepared> lexicons, std::vector<uint32_t> blocked,
               View<std::vector<uint32_t>> trusted);

    const Model& model() const { return model_; }
    View<Lexicon> lexicons() const { return lexicons_; }
    // The lexicon of a state or a unit.
    const Lexicon& of(uint32_t id) const { return lexicons_[id >> Lexicon::kIdBits]; }

    bool is_blocked(uint32_t unit) const { return contains(blocked_, unit); }
    bool is_trusted(uint64_t spelling) const { return contains(trusted_, spelling); }
    // Spellings are hashed symbol by symbol, from 0.
    static uint64_t spell(uint64_t spelling, uint32_t symbol) {
        return mix(spelling, pack(1, symbol));
    }

private:
    template <typename T>
    static bool contains(const std::vector<T>& sorted, T value) {
        return !sorted.empty() && std::binary_search(sorted.begin(), sorted.end(), value);
    }

    const Model& model_;
    std::vector<Lexicon> lexicons_;
    std::vector<uint32_t> blocked_;
    std::vector<uint64_t> trusted_;
};

}  // namespace keyfst
