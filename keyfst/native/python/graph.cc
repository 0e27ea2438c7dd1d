#include "native/search/graph.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include "native/python/bindings.h"
#include "native/search/mixing.h"

namespace keyfst {
namespace {

// The outcome of one search. It never changes, so threads may share it.
struct SearchedGraph {
    const Vocabulary& vocabulary;
    Lattice lattice;
    uint32_t end;
};

using EdgeTuple = std::tuple<uint32_t, uint32_t, float, const SymbolCosts*, uint32_t>;

}  // namespace

void bind_graph(nb::module_& module) {
    module.attr("FIRST_CHARACTER_TOKEN") = Neighbours::kFirstToken;
    module.attr("FIRST_CHARACTER") = Neighbours::kFirstCharacter;
    module.attr("CHARACTER_COUNT") = Neighbours::kCharacterCount;
    module.attr("CLASSES") = Neighbours::kClassCount;
    module.attr("NEIGHBOUR_STEP") = Neighbours::kStep;
    nb::class_<Mixture>(module, "Mixture")
        .def(nb::init<float, float, float>(), "words"_a, "characters"_a, "classes"_a);
    nb::class_<SymbolCosts>(module, "SymbolCosts")
        .def(
            "__init__",
            [](SymbolCosts* self, Array<float, nb::ndim<1>> costs) {
                new (self) SymbolCosts({costs.data(), costs.size()});
            },
            "costs"_a)
        .def("__getitem__", [](const SymbolCosts& self,
                               size_t symbol) { return self.least + self.above_least.at(symbol); })
        .def(
            "__init__",
            [](SymbolCosts* self, uint16_t symbols, const std::map<uint16_t, float>& possible) {
                std::vector<float> costs(symbols, kImpossible);
                for (const auto& [symbol, cost] : possible) costs.at(symbol) = cost;
                new (self) SymbolCosts(costs);
            },
            "symbols"_a, "possible"_a);
    nb::class_<SearchedGraph>(module, "SearchedGraph")
        .def(
            "__init__",
            [](SearchedGraph* self, const Vocabulary& vocabulary, Beam beam, LmState history,
               nb::list edge_list, uint32_t length, std::pair<uint32_t, std::string_view> before,
               Mixture mixture) {
                const nb::tuple held(edge_list);
                std::vector<Edge> edges;
                edges.reserve(held.size());
                for (const nb::handle item : held) {
                    const auto [from, to, cost, symbols, token] = nb::cast<EdgeTuple>(item);
                    edges.push_back({from, to, cost, symbols, token});
                }
                const nb::gil_scoped_release released;
                Search search(vocabulary.model(), beam);
                const auto pause = [slice = Slice()]() mutable {
                    if (!slice.is_over()) return;
                    const nb::gil_scoped_acquire acquired;
                    heed_signals();
                    slice = Slice();
                };
                const uint32_t end =
                    search_graph(search, vocabulary, history, edges, length, pause);
                Lattice lattice = mixed(search.lattice(), end, edges, vocabulary,
                                        {before.first, before.second}, mixture, beam.width);
                new (self) SearchedGraph{vocabulary, std::move(lattice), end};
            },
            "vocabulary"_a, "beam"_a, "history"_a, "edges"_a, "length"_a, "before"_a, "mixture"_a,
            nb::keep_alive<1, 2>())
        .def(
            "candidates",
            [](const SearchedGraph& self, size_t limit) {
                return to_python(
                    best_candidates(self.lattice, self.end, limit, 0, self.vocabulary));
            },
            "limit"_a)
        .def(
            "words",
            [](const SearchedGraph& self, float beam) {
                return to_python(word_lattice(self.lattice, self.end, beam, self.vocabulary));
            },
            "beam"_a)
        .def_prop_ro("has_path",
                     [](const SearchedGraph& self) {
                         return self.lattice.junctions[self.end].cost < kImpossible;
                     })
        .def("lattice",
             [](const SearchedGraph& self) { return to_python(self.lattice, self.end); });
}

}  // namespace keyfst
