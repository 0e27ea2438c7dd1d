// Graphs of symbols, and their search.
#include <nanobind/stl/map.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/tuple.h>

#include "native/python/bindings.h"
#include "native/search/graph_search.h"
#include "native/search/mixing.h"

namespace keyfst {
namespace {

// One graph to search, and how.
struct GraphTask {
    const Graph& graph;
    uint32_t length;
    GraphBeam beam;
    LmState history;
    Preceding preceding;
    Mixture mixture;
    std::vector<uint32_t> ends;  // of each step, in the input, if pieces are to count that
};

// The outcome of one search. It never changes, so threads may share it.
struct SearchedGraph {
    const Vocabulary& vocabulary;
    Lattice lattice;
    uint32_t end;
};

// What all searches of one model's graphs share.
struct GraphSearcher {
    const Model& model;
    FirstSteps first_steps;

    // The search is to run without the interpreter lock.
    GraphSearch search_of(const Vocabulary& vocabulary) const {
        require(&vocabulary.model() == &model, "the vocabulary belongs to another model");
        return {vocabulary, first_steps, [slice = Slice(), nodes = 0u]() mutable {
                    if (++nodes % kNodesBetweenLooks != 0 || !slice.is_over()) return;
                    const nb::gil_scoped_acquire acquired;
                    heed_signals();
                    slice = Slice();
                }};
    }

    static constexpr unsigned kNodesBetweenLooks = 16;  // at the clock
};

SearchedGraph searched(GraphSearch& search, const Vocabulary& vocabulary, const GraphTask& task) {
    const uint32_t end = search.run(task.graph, task.length, task.history, task.beam);
    return {vocabulary,
            mixed(search.lattice(), end, task.graph.edges(), vocabulary, task.preceding,
                  task.mixture, task.beam.mixing),
            end};
}

// Paths of words alone are written as they stand, which spares the interpreter most of its work.
nb::list written(Candidates& found, const GraphTask& task, nb::handle candidate_class) {
    const auto position = [&](uint32_t node) { return node == 0 ? 0 : task.ends.at(node - 1); };
    if (!task.ends.empty())
        for (Piece& piece : found.pieces) {
            piece.first = position(piece.first);
            piece.last = position(piece.last);
        }
    const nb::object text_field = nb::steal(PyUnicode_InternFromString("text"));
    std::vector<nb::object> pieces, texts;
    for (const Piece& piece : found.pieces) {
        pieces.push_back(to_python(piece));
        texts.push_back(pieces.back().attr(text_field));
    }
    nb::list candidates;
    std::string text;
    for (const Candidates::Path& path : found.paths) {
        text.clear();
        for (const uint32_t piece : path.pieces) text += found.pieces[piece].text;
        candidates.append(candidate_class(text, path.spatial, path.language,
                                          picked(pieces, path.pieces), picked(texts, path.pieces)));
    }
    return candidates;
}

// For each task: objects of `candidate_class` or, where any of them copies input, paths.
nb::list best(const GraphSearcher& searcher, const Vocabulary& vocabulary, nb::tuple tasks,
              size_t limit, nb::handle candidate_class) {
    const auto all = nb::cast<std::vector<const GraphTask*>>(tasks);
    std::vector<Candidates> found;
    {
        const nb::gil_scoped_release released;
        GraphSearch search = searcher.search_of(vocabulary);
        for (const GraphTask* task : all) {
            require(task != nullptr, "a task is missing");
            const SearchedGraph each = searched(search, vocabulary, *task);
            found.push_back(best_candidates(each.lattice, each.end, limit, 0, vocabulary));
        }
    }
    const auto is_word = [](const Piece& piece) { return piece.kind == Kind::kWord; };
    nb::list lists;
    for (size_t at = 0; at < found.size(); ++at)
        lists.append(std::all_of(found[at].pieces.begin(), found[at].pieces.end(), is_word)
                         ? written(found[at], *all[at], candidate_class)
                         : to_python(found[at]));
    return lists;
}

void bind_edges(nb::module_& module) {
    using Symbols = std::shared_ptr<const SymbolCosts>;
    using EdgeTuple = std::tuple<uint32_t, uint32_t, float, Symbols, uint32_t>;
    nb::class_<SymbolCosts>(module, "SymbolCosts")
        .def(
            "__init__",
            [](SymbolCosts* self, const std::map<uint32_t, float>& costs) {
                std::vector<SymbolCosts::Choice> choices;
                for (const auto& [symbol, cost] : costs) choices.push_back({symbol, cost});
                new (self) SymbolCosts(std::move(choices));
            },
            "costs"_a)
        .def("__getitem__",
             [](const SymbolCosts& self, uint32_t wanted) {
                 for (const auto [symbol, cost] : self.choices())
                     if (symbol == wanted) return cost;
                 return kImpossible;
             })
        .def(
            "below",
            [](const SymbolCosts& self, float limit) {
                std::map<uint32_t, float> found;
                for (const auto [symbol, cost] : self.choices())
                    if (cost < limit) found[symbol] = cost;
                return found;
            },
            "limit"_a);
    nb::class_<Graph>(module, "Edges")
        .def(nb::init<>())
        .def(
            "__init__",
            [](Graph* self, const std::vector<EdgeTuple>& edges) {
                Graph graph;
                for (const auto& [from, to, cost, symbols, token] : edges)
                    graph.add({from, to, cost, symbols, token});
                new (self) Graph(std::move(graph));
            },
            "edges"_a)
        .def(
            "add_copy",
            [](Graph& self, uint32_t from, uint32_t token) {
                self.add({from, from + 1, 0, nullptr, token});
            },
            "source"_a, "token"_a)
        .def(
            "until",
            [](const Graph& self, uint32_t last) {
                Graph part;
                for (const Edge& edge : self.edges())
                    if (edge.to <= last) part.add(edge);
                return part;
            },
            "last"_a)
        .def("__iter__", [](const Graph& self) {
            nb::list edges;
            for (const auto& [from, to, cost, symbols, token] : self.edges())
                edges.append(EdgeTuple(from, to, cost, symbols, token));
            return nb::iter(edges);
        });
}

}  // namespace

void bind_graph(nb::module_& module) {
    module.attr("FIRST_CHARACTER_TOKEN") = Neighbours::kFirstToken;
    module.attr("FIRST_CHARACTER") = Neighbours::kFirstCharacter;
    module.attr("CHARACTER_COUNT") = Neighbours::kCharacterCount;
    module.attr("CLASSES") = Neighbours::kClassCount;
    module.attr("NEIGHBOUR_STEP") = Neighbours::kStep;
    bind_edges(module);
    nb::class_<Mixture>(module, "Mixture")
        .def(nb::init<float, float, float, float, float>(), "words"_a, "characters"_a, "classes"_a,
             "each_word"_a = 0.0f, "echoes"_a = 0.0f);
    nb::class_<GraphBeam>(module, "GraphBeam")
        .def(nb::init<float, float, float, float, uint32_t, float>(), "longest_detour"_a, "spans"_a,
             "lookups"_a, "width"_a, "junctions"_a, "mixing"_a);
    nb::class_<GraphTask>(module, "GraphTask")
        .def(
            "__init__",
            [](GraphTask* self, const Graph& graph, uint32_t length, GraphBeam beam,
               LmState history, const std::tuple<uint32_t, std::string, nb::bytes>& before,
               Mixture mixture, std::vector<uint32_t> ends) {
                const auto& [token, characters, said] = before;
                Preceding preceding{token, characters, {said.c_str(), said.size()}};
                new (self) GraphTask{graph,   length,         beam, history, std::move(preceding),
                                     mixture, std::move(ends)};
            },
            "edges"_a, "length"_a, "beam"_a, "history"_a, "before"_a, "mixture"_a, "ends"_a,
            nb::keep_alive<1, 2>());
    nb::class_<GraphSearcher>(module, "GraphSearcher")
        .def(
            "__init__",
            [](GraphSearcher* self, const Model& model) {
                new (self) GraphSearcher{model, FirstSteps(model.lexicon)};
            },
            "model"_a, nb::keep_alive<1, 2>())
        .def(
            "search",
            [](const GraphSearcher& self, const Vocabulary& vocabulary, const GraphTask& task) {
                const nb::gil_scoped_release released;
                GraphSearch search = self.search_of(vocabulary);
                return searched(search, vocabulary, task);
            },
            "vocabulary"_a, "task"_a, nb::keep_alive<0, 2>())
        .def("best", &best, "vocabulary"_a, "tasks"_a, "limit"_a, "candidate_class"_a);
    nb::class_<SearchedGraph>(module, "SearchedGraph")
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
