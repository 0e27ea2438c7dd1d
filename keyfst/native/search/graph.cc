#include "native/search/graph.h"

#include <algorithm>
#include <tuple>

namespace keyfst {

SymbolCosts::SymbolCosts(std::vector<Choice> choices) : choices_(std::move(choices)) {
    const auto impossible = [](Choice choice) { return !(choice.cost < kImpossible); };
    choices_.erase(std::remove_if(choices_.begin(), choices_.end(), impossible), choices_.end());
    require(!choices_.empty(), "no symbol is possible");
    std::sort(choices_.begin(), choices_.end(), [](Choice a, Choice b) {
        return std::tie(a.symbol, a.cost) < std::tie(b.symbol, b.cost);
    });
    const auto same = [](Choice a, Choice b) { return a.symbol == b.symbol; };
    choices_.erase(std::unique(choices_.begin(), choices_.end(), same), choices_.end());
    highest_symbol_ = choices_.back().symbol;
    std::sort(choices_.begin(), choices_.end(), [](Choice a, Choice b) {
        return std::tie(a.cost, a.symbol) < std::tie(b.cost, b.symbol);
    });
}

void Graph::add(Edge edge) {
    require(edge.from < edge.to && edge.cost >= 0,
            "an edge must run forwards, at a cost that is not negative");
    auto place = edges_.end();
    while (place != edges_.begin() && place[-1].to > edge.to) --place;
    edges_.insert(place, std::move(edge));
}

}  // namespace keyfst
