#include "native/search/lattice.h"

#include <algorithm>
#include <queue>

namespace keyfst {

// No further path is sought once those found have this many arcs, or this many were tried.
constexpr size_t kMostArcsFound = 1'700'000, kMostSuffixes = 3'000'000;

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

// The arcs into a junction are ordered by cost, and then by number. The first is after kNone.
uint32_t Lattice::next_best_arc(uint32_t junction, uint32_t after) const {
    const std::pair floor(after == kNone ? -kImpossible : cost_through(after), after);
    std::pair best(kImpossible, kNone);
    for (uint32_t id = junctions[junction].last_arc; id != kNone; id = arcs[id].previous_arc)
        if (const std::pair rank(cost_through(id), id); floor < rank) best = std::min(best, rank);
    return best.second;
}

Lattice::Path Lattice::best_path(uint32_t end, uint32_t since) const {
    Path path;
    for (uint32_t at = end; path.empty() || !is_start(at, since); at = arcs[path.back()].from) {
        path.push_back(next_best_arc(at, kNone));
        require(path.back() != kNone, "a cost is not a number");
    }
    std::reverse(path.begin(), path.end());
    return path;
}

uint64_t Lattice::prepend(const Arc& arc, uint64_t suffix, const Vocabulary& vocabulary,
                          Casings casings) const {
    if (arc.gap == Gap::kSpace || (arc.kind == Kind::kSwipedWord && arc.gap != Gap::kSeam))
        suffix = mix(suffix, ' ');
    if (arc.kind == Kind::kBlank) return suffix;
    if (!has_unit(arc.kind))
        return mix(suffix, pack(junctions[arc.to].position, junctions[arc.from].position));
    const std::string_view text = vocabulary.of(arc.unit).text(arc.unit);
    for (auto byte = text.rbegin(); byte != text.rend(); ++byte) {
        const bool folds = casings == Casings::kAlike && *byte >= 'A' && *byte <= 'Z';
        suffix = mix(suffix, static_cast<uint8_t>(folds ? *byte - 'A' + 'a' : *byte));
    }
    return suffix;
}

// A* from the end, with the exact forward costs as its heuristic.
std::vector<Lattice::Path> Lattice::best_paths(uint32_t end, size_t limit, uint32_t since,
                                               const Vocabulary& vocabulary,
                                               Casings casings) const {
    if (junctions[end].cost == kImpossible) return {};
    if (limit == 1) return {best_path(end, since)};

    // Costs are kept as the excess over the best path, which is exactly zero along that path.
    struct Suffix {
        uint32_t arc, rest;
        uint64_t text;
        float excess;
    };
    // Ties go to the longest suffix, so that equal paths are finished one by one.
    struct Offer {
        float excess;
        uint32_t rest, arc;
        bool operator<(const Offer& other) const {
            return excess != other.excess ? excess > other.excess : rest < other.rest;
        }
    };
    std::vector<Suffix> suffixes{{kNone, kNone, 1, 0}};
    std::priority_queue<Offer> offers;
    // A suffix has one offer out at a time: the best arc before it that it has not tried.
    const auto offer_next = [&](uint32_t rest, uint32_t junction, uint32_t tried) {
        if (const uint32_t arc = next_best_arc(junction, tried); arc != kNone)
            offers.push({suffixes[rest].excess + (cost_through(arc) - junctions[junction].cost),
                         rest, arc});
    };

    std::vector<Path> paths;
    IndexMap seen;
    size_t arcs_found = 0;
    offer_next(0, end, kNone);
    while (!offers.empty() && paths.size() < limit && arcs_found < kMostArcsFound &&
           suffixes.size() < kMostSuffixes) {
        const Offer offer = offers.top();
        offers.pop();
        const Arc& arc = arcs[offer.arc];
        offer_next(offer.rest, arc.to, offer.arc);
        const uint64_t text = prepend(arc, suffixes[offer.rest].text, vocabulary, casings);
        const bool complete = is_start(arc.from, since);
        uint32_t& suffix = seen[mix(text, complete ? 0 : uint64_t{arc.from} << 8)];
        if (suffix != kNone) continue;
        suffix = count(suffixes);
        suffixes.push_back({offer.arc, offer.rest, text, offer.excess});
        if (!complete) {
            offer_next(suffix, arc.from, kNone);
            continue;
        }
        Path& path = paths.emplace_back();
        path.reserve(paths.size() > 1 ? paths[0].size() : 0);
        for (uint32_t at = suffix; at != 0; at = suffixes[at].rest)
            path.push_back(suffixes[at].arc);
        arcs_found += path.size();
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
