// An input graph that was built elsewhere, as pinyin's syllables are.
#pragma once

#include <algorithm>
#include <memory>

#include "native/basics.h"

namespace keyfst {

inline void lower(float& cost, float rival) { cost = std::min(cost, rival); }

// The symbols that an edge may read, cheapest first.
class SymbolCosts {
public:
    struct Choice {
        uint32_t symbol;
        float cost;
    };

    // Of a symbol that is given twice, the cheaper counts. Throws if there is none.
    explicit SymbolCosts(std::vector<Choice> choices);

    View<Choice> choices() const { return choices_; }
    float least() const { return choices_[0].cost; }
    uint32_t highest_symbol() const { return highest_symbol_; }

private:
    std::vector<Choice> choices_;
    uint32_t highest_symbol_ = 0;
};

struct Edge {
    uint32_t from, to;
    float cost;
    std::shared_ptr<const SymbolCosts> symbols;  // Reads one of these. Without them, the edge
    uint32_t token = kNone;  // copies its input as this token or, if kNone, skips it.

    bool copies() const { return !symbols && token != kNone; }
};

// Nodes are positions in the input. Edges run forwards.
class Graph {
public:
    // Quickest if they come in the order of their ends.
    void add(Edge edge);
    View<Edge> edges() const { return edges_; }  // sorted by `to`

private:
    std::vector<Edge> edges_;
};

}  // namespace keyfst
