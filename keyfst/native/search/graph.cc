#include "native/search/graph.h"

#include <algorithm>

namespace keyfst {
namespace {

// Roughly what the language model charges for one more symbol.
constexpr float kSymbolCost = 5;
constexpr float kNarrowestBeam = 3;

// For each node, how much dearer the best way through it is than the best way of all. The search
// only compares readings at one node, and cannot see that others have skipped it.
std::vector<float> detour_costs(View<Edge> edges, uint32_t length, const NgramModel& language) {
    const auto cost = [&](const Edge& edge) {
        if (edge.symbols) return edge.cost + edge.symbols->least + kSymbolCost;
        if (edge.token == kNone) return edge.cost;
        return edge.cost + language.score(NgramModel::kNoHistory, edge.token).cost;
    };
    std::vector<float> forward(size_t{length} + 1, kImpossible), backward = forward;
    forward[0] = backward[length] = 0;
    for (const Edge& edge : edges)
        forward[edge.to] = std::min(forward[edge.to], forward[edge.from] + cost(edge));
    for (size_t at = edges.size(); at-- > 0;) {
        const Edge& edge = edges[at];
        backward[edge.from] = std::min(backward[edge.from], backward[edge.to] + cost(edge));
    }
    for (size_t node = 0; node <= length; ++node) forward[node] += backward[node] - backward[0];
    return forward;
}

}  // namespace

SymbolCosts::SymbolCosts(View<float> costs) : above_least(costs.begin(), costs.end()) {
    for (const float cost : costs) least = std::min(least, cost);
    if (least == kImpossible) return;
    for (float& cost : above_least) cost -= least;
}

uint32_t search_graph(Search& search, const Vocabulary& vocabulary, LmState history,
                      View<Edge> edges, uint32_t length, const std::function<void()>& pause) {
    const Model& model = vocabulary.model();
    uint32_t reached = 0;
    for (const Edge& edge : edges) {
        require(edge.from < edge.to && reached <= edge.to && edge.to <= length && edge.cost >= 0,
                "edges must run forwards, sorted by their ends, at costs that are not negative");
        require(
            (edge.token == kNone || edge.token < model.language.vocabulary_size()) &&
                (!edge.symbols || edge.symbols->above_least.size() == model.lexicon.symbol_count()),
            "an edge does not belong to this model");
        reached = edge.to;
    }
    const Beam beam = search.beam();
    const std::vector<float> detours = detour_costs(edges, length, model.language);
    Search::Node node = search.start(history, vocabulary);
    for (const Edge* edge = edges.begin(); node < length; node = search.close()) {
        pause();
        const float width =
            std::fmax(beam.width - detours[node + 1], std::min(beam.width, kNarrowestBeam));
        search.set_beam({width, beam.max_tokens, beam.max_junctions});
        search.open(node + 1);
        for (; edge != edges.end() && edge->to == node + 1; ++edge) {
            if (edge->symbols) {
                const float* costs = edge->symbols->above_least.data();
                const auto symbol_cost = [costs](uint32_t symbol) { return costs[symbol]; };
                search.read(edge->from, symbol_cost, edge->cost + edge->symbols->least);
            } else if (edge->token != kNone) {
                const Lexicon::Exit copy{kNone, edge->token, 0, 0, 0};
                search.write(edge->from, {&copy, 1}, edge->cost, Kind::kVerbatim, Gap::kNothing);
            } else {
                search.skip(edge->from, edge->cost);
                search.end_word(edge->from, kImpossible, edge->cost, Gap::kNothing);
            }
        }
    }
    return search.finish(node, false);
}

}  // namespace keyfst
