#include "native/pinyin/tapped.h"

#include <map>

namespace keyfst {
namespace {

// Of a position's junctions, all but those within a swap are reached from its first without a tap.
std::vector<uint32_t> nodes_of(const Lattice& lattice, uint32_t end) {
    const uint32_t length = lattice.junctions[end].position;
    std::vector<uint32_t> nodes;
    std::vector<bool> seen(length);
    for (const Lattice::Junction& junction : lattice.junctions) {
        const uint32_t position = junction.position;
        nodes.push_back(2 * position + (position < length && seen[position]));
        if (position < length) seen[position] = true;
    }
    for (const Lattice::Arc& arc : lattice.arcs)
        if (nodes[arc.from] / 2 == nodes[arc.to] / 2) nodes[arc.to] -= nodes[arc.to] % 2;
    return nodes;
}

}  // namespace

std::vector<Edge> tapped_edges(const Lattice& lattice, uint32_t end, View<TappedSyllables> units,
                               float beam, bool closes) {
    const std::vector<uint32_t> nodes = nodes_of(lattice, end);
    const std::vector<float> backward = lattice.backward_costs(end);
    std::vector<Edge> edges;
    std::map<std::pair<uint32_t, uint32_t>, std::vector<SymbolCosts::Choice>> spelled;
    for (const Lattice::Arc& arc : lattice.arcs) {
        const uint32_t from = nodes[arc.from], to = nodes[arc.to];
        const float through =
            lattice.junctions[arc.from].cost + arc.spatial + arc.language + backward[arc.to];
        if (from / 2 == to / 2 || !(through < backward[0] + beam)) continue;
        if (arc.kind == Kind::kBlank) edges.push_back({from, to, arc.spatial, nullptr});
        if (arc.unit >= units.size()) continue;
        const TappedSyllables& unit = units[arc.unit];
        if (const auto& syllables = closes && to == nodes[end] ? unit.at_end : unit.within) {
            std::vector<SymbolCosts::Choice>& choices = spelled[{to, from}];
            for (const auto [syllable, cost] : syllables->choices())
                choices.push_back({syllable, cost + arc.spatial});
        }
    }
    for (auto& [span, choices] : spelled)
        edges.push_back(
            {span.second, span.first, 0, std::make_shared<SymbolCosts>(std::move(choices))});
    return edges;
}

}  // namespace keyfst
