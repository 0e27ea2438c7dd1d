// Reading pinyin: typed letters, taps, and the words of its model.
#include <nanobind/stl/map.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string_view.h>

#include "native/pinyin/letters.h"
#include "native/pinyin/tapped.h"
#include "native/python/bindings.h"

namespace keyfst {
namespace {

// The token and the length of the longest word that ends `text`; else of its last character.
std::pair<uint32_t, size_t> last_word(const Model& model, std::string_view text) {
    const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
    for (; !text.empty(); text.remove_prefix(1)) {
        if (!starts_character(text[0])) continue;
        if (const uint32_t token = Words(model).seek(text); token != kNone)
            return {token, std::count_if(text.begin(), text.end(), starts_character)};
    }
    return {NgramModel::kUnknown, 1};
}

struct SpelledWord {
    std::array<int16_t, 4> syllables;  // filled up with -1
    float cost;
};

void add_words_below(const Lexicon& lexicon, Lexicon::State state, SpelledWord word, size_t size,
                     std::vector<SpelledWord>& found) {
    if (size > 1)
        for (const Lexicon::Exit exit : lexicon.exits(state))
            found.push_back({word.syllables, exit.estimate});
    if (size == word.syllables.size()) return;
    for (const Lexicon::State child : lexicon.children(state)) {
        word.syllables[size] = static_cast<int16_t>(child.symbol);
        add_words_below(lexicon, child, word, size + 1, found);
    }
}

nb::tuple commonest_words(const Model& model, size_t limit) {
    std::vector<SpelledWord> found;
    add_words_below(model.lexicon, model.lexicon.state(0), {{-1, -1, -1, -1}, 0}, 0, found);
    std::stable_sort(found.begin(), found.end(),
                     [](const SpelledWord& a, const SpelledWord& b) { return a.cost < b.cost; });
    std::vector<std::array<int16_t, 4>> syllables;
    std::vector<float> costs;
    for (const SpelledWord& word : View(found).slice(0, std::min(limit, found.size()))) {
        syllables.push_back(word.syllables);
        costs.push_back(word.cost);
    }
    return nb::make_tuple(to_numpy<int16_t>(View(syllables)), to_numpy<float>(View(costs)));
}

struct TapReader {
    std::vector<TappedSyllables> units;
    float beam;

    // A node is given as its position, counted from `start`, and whether it is within a swap.
    nb::list steps(nb::handle typing, uint32_t start, bool closes) const {
        const auto [lattice, end] = lattice_of(typing);
        const auto node = [&](uint32_t number) {
            return std::pair(start + number / 2, number % 2);
        };
        nb::list found;
        for (const Edge& edge : tapped_edges(lattice, end, units, beam, closes))
            found.append(nb::make_tuple(node(edge.from), node(edge.to), edge.cost, edge.symbols));
        return found;
    }
};

}  // namespace

void bind_pinyin(nb::module_& module) {
    module.attr("LONGEST_SPELLING") = Spellings::kLongest;
    module.def("last_word", &last_word, "model"_a, "text"_a);
    module.def("commonest_words", &commonest_words, "model"_a, "limit"_a,
               "Of two to four syllables, the cheapest first: a row of those, and a cost.");
    using Syllables = std::shared_ptr<const SymbolCosts>;
    nb::class_<TapReader>(module, "TapReader")
        .def(
            "__init__",
            [](TapReader* self, const std::vector<std::pair<Syllables, Syllables>>& units,
               float beam) {
                new (self) TapReader{{}, beam};
                for (const auto& [within, at_end] : units) self->units.push_back({within, at_end});
            },
            "units"_a, "beam"_a)
        .def("steps", &TapReader::steps, "typing"_a, "start"_a, "closes"_a);
    nb::class_<LetterReader>(module, "LetterReader")
        .def(
            "__init__",
            [](LetterReader* self, const Model& model, const Spellings::Table& complete,
               const Spellings::Table& initials, const std::set<std::string>& whole,
               const std::map<std::string, std::string>& near_keys) {
                new (self) LetterReader(model, {complete, initials, whole, near_keys});
            },
            "model"_a, "complete"_a, "initials"_a, "whole"_a, "near_keys"_a, nb::keep_alive<1, 2>())
        .def(
            "add_edges",
            [](const LetterReader& self, Graph& graph, uint32_t node, nb::bytes letters,
               std::string lower, std::vector<bool> capitals, bool opens, bool closes,
               bool among_initials, bool unit, bool code, float tone_cost) {
                self.add_edges({std::string(letters.c_str(), letters.size()), std::move(lower),
                                std::move(capitals), node, opens, closes, among_initials, unit,
                                code, tone_cost},
                               graph);
            },
            "edges"_a, "node"_a, "letters"_a, "lower"_a, "capitals"_a, "opens"_a, "closes"_a,
            "among_initials"_a, "unit"_a, "code"_a, "tone_cost"_a);
}

}  // namespace keyfst
