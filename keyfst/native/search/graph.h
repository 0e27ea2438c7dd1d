// The search, run over an input graph that was built elsewhere, as pinyin's syllables are.
#pragma once

#include <functional>

#include "native/search/search.h"

namespace keyfst {

struct SymbolCosts {
    explicit SymbolCosts(View<float> costs);

    std::vector<float> above_least;
    float least = kImpossible;
};

struct Edge {
    uint32_t from, to;
    float cost;
    const SymbolCosts* symbols;  // Reads one of these. Without them, the edge
    uint32_t token;              // copies its input as this token or, if kNone, skips it.
};

// Nodes are input positions, from 0 to `length`. Edges run forwards and are sorted by `to`.
// Returns the lattice's last junction. `pause` is called before each node, and may throw.
uint32_t search_graph(
    Search& search, const Vocabulary& vocabulary, LmState history, View<Edge> edges,
    uint32_t length, const std::function<void()>& pause = [] {});

}  // namespace keyfst
