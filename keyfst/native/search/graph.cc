#include "native/search/graph.h"

#include <algorithm>
#include <tuple>

namespace keyfst {

constexpr uint32_t kHighestSymbol = std::numeric_limits<uint16_t>::max();

SymbolCosts::SymbolCosts(std::vector<Choice> choices) : choices_(std::move(choices)) {
    require(!choices_.empty(), "no symbol is possible");
    for (const auto [symbol, cost] : choices_) {
        require(symbol <= kHighestSymbol && is_cost(cost), "a symbol or its cost is out of range");
        highest_symbol_ = std::max(highest_symbol_, symbol);
    }
    std::sort(choices_.begin(), choices_.end(), [](Choice a, Choice b) {
        return std::tie(a.cost, a.symbol) < std::tie(b.cost, b.symbol);
    });
    if (choices_.size() == 1) return;
    std::vector<bool> seen(highest_symbol_ + 1);
    size_t kept = 0;
    for (const Choice choice : choices_) {
        if (!seen[choice.symbol]) choices_[kept++] = choice;
        seen[choice.symbol] = true;
    }
    choices_.resize(kept);
}

void Graph::add(Edge edge) {
    require(edge.from < edge.to && edge.cost >= 0,
            "an edge must run forwards, at a cost that is not negative");
    auto place = edges_.end();
    while (place != edges_.begin() && place[-1].to > edge.to) --place;
    edges_.insert(place, std::move(edge));
}

}  // namespace keyfst
