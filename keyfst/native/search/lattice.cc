#include "native/search/lattice.h"

#include <algorithm>
#include <queue>

namespace keyfst {

uint32_t Lattice::add_junction(LmState state, uint32_t position) {
    junctions.push_back({junctions.empty() ? 0 : kImpossible, state, position, kNone});
    return count(junctions) - 1;
}

void Lattice::add_arc(Arc arc) {
    Junction& to = junctions[arc.to];
    to.cost = std::min(to.cost, junctions[arc.from].cost + arc.spatial + arc.language);
    arc.previous_arc = to.last_arc;
    to.last_arc = count(arcs);
    arcs.push_back(arc);
}

bool Lattice::is_start(uint32_t junction, uint32_t since) const {
    return junction == 0 || (since > 0 && junctions[junction].position <= since &&
                             arcs[junctions[junction].last_arc].gap != Gap::kSeam);
}

Lattice::Path Lattice::best_path(uint32_t end, uint32_t since) const {
    Path path;
    for (uint32_t at = end; path.empty() || !is_start(at, since); at = arcs[path.back()].from) {
        uint32_t best = junctions[at].last_arc;
        for (uint32_t id = best; id != kNone; id = arcs[id].previous_arc) {
            const Arc& arc = arcs[id];
            if (junctions[arc.from].cost + arc.spatial + arc.language == junctions[at].cost)
                best = id;
        }
        path.push_back(best);
    }
    std::reverse(path.begin(), path.end());
    return path;
}

uint64_t Lattice::prepend(const Arc& arc, uint64_t suffix, const Vocabulary& vocabulary) const {
    if (arc.gap == Gap::kSpace || (arc.kind == Kind::kSwipedWord && arc.gap != Gap::kSeam))
        suffix = mix(suffix, ' ');
    if (arc.kind == Kind::kBlank) return suffix;
    if (!has_unit(arc.kind))
        return mix(suffix, pack(junctions[arc.to].position, junctions[arc.from].position));
    const std::string_view text = vocabulary.of(arc.unit).text(arc.unit);
    for (auto byte = text.rbegin(); byte != text.rend(); ++byte)
        suffix = mix(suffix, static_cast<uint8_t>(*byte));
    return suffix;
}

// A* from the end, with the exact forward costs as its heuristic.
std::vector<Lattice::Path> Lattice::best_paths(uint32_t end, size_t limit, uint32_t since,
                                               const Vocabulary& vocabulary) const {
    if (junctions[end].cost == kImpossible) return {};
    if (limit == 1) return {best_path(end, since)};

    struct Suffix {
        uint32_t arc, rest;
        uint64_t text;
    };
    // Costs are kept as the excess over the best path, which is exactly zero along that path.
    // Ties go to the longest suffix, so that equal paths are finished one by one.
    struct Offer {
        float excess;
        uint32_t rest, arc;
        bool operator<(const Offer& other) const {
            if (excess != other.excess) return excess > other.excess;
            return rest != other.rest ? rest < other.rest : arc > other.arc;
        }
    };
    std::vector<Suffix> suffixes{{kNone, kNone, 1}};
    suffixes.reserve(256);
    std::vector<Offer> room;
    room.reserve(256);
    std::priority_queue<Offer> offers({}, std::move(room));
    const auto offer_arcs_into = [&](uint32_t junction, float excess) {
        for (uint32_t id = junctions[junction].last_arc; id != kNone; id = arcs[id].previous_arc) {
            const float through =
                junctions[arcs[id].from].cost + arcs[id].spatial + arcs[id].language;
            offers.push({excess + (through - junctions[junction].cost), count(suffixes) - 1, id});
        }
    };

    std::vector<Path> paths;
    IndexMap seen;
    offer_arcs_into(end, 0);
    while (!offers.empty() && paths.size() < limit) {
        const Offer offer = offers.top();
        offers.pop();
        const Arc& arc = arcs[offer.arc];
        const uint64_t text = prepend(arc, suffixes[offer.rest].text, vocabulary);
        const bool complete = is_start(arc.from, since);
        uint32_t& suffix = seen[mix(text, complete ? 0 : uint64_t{arc.from} << 8)];
        if (suffix != kNone) continue;
        suffix = count(suffixes);
        suffixes.push_back({offer.arc, offer.rest, text});
        if (!complete) {
            offer_arcs_into(arc.from, offer.excess);
            continue;
        }
        Path& path = paths.emplace_back();
        path.reserve(32);
        for (uint32_t at = suffix; at != 0; at = suffixes[at].rest)
            path.push_back(suffixes[at].arc);
    }
    return paths;
}

std::vector<float> Lattice::backward_costs(uint32_t end) const {
    std::vector<float> costs(junctions.size(), kImpossible);
    costs[end] = 0;
    for (auto arc = arcs.rbegin(); arc != arcs.rend(); ++arc)
        costs[arc->from] =
            std::min(costs[arc->from], costs[arc->to] + arc->spatial + arc->language);
    return costs;
}

}  // namespace keyfst
