#include "native/search/candidates.h"

#include <algorithm>
#include <optional>

namespace keyfst {
namespace {

// A long compound has countless analyses. The cheapest is among those that are kept.
constexpr size_t kMostWordsFromAnArc = 64;

bool is_silent(const Lattice::Arc& arc) {
    return arc.kind == Kind::kBlank && arc.gap != Gap::kSpace;
}

// `arcs` are those of one word.
Piece piece_of(const Lattice& lattice, View<uint32_t> arcs, const Vocabulary& vocabulary) {
    const Lattice::Arc &first = lattice.arcs[arcs[0]], &last = lattice.arcs[arcs.back()];
    Piece piece{"",
                has_unit(first.kind) ? Kind::kWord : first.kind,
                lattice.junctions[first.from].position,
                lattice.junctions[last.to].position,
                last.gap == Gap::kSpace,
                first.kind == Kind::kSwipedWord};
    for (const uint32_t id : arcs) {
        const Lattice::Arc& arc = lattice.arcs[id];
        if (has_unit(arc.kind)) piece.text += vocabulary.of(arc.unit).text(arc.unit);
        if (arc.gap == Gap::kSeam) piece.text += Piece::kSeam;
    }
    return piece;
}

// Equal for the arcs of equal pieces, whatever their histories.
uint64_t identity(const Lattice& lattice, View<uint32_t> arcs) {
    uint64_t hash = lattice.junctions[lattice.arcs[arcs[0]].from].position;
    for (const uint32_t id : arcs) {
        const Lattice::Arc& arc = lattice.arcs[id];
        hash = mix(mix(hash, pack(static_cast<uint32_t>(arc.kind), static_cast<uint32_t>(arc.gap))),
                   pack(arc.unit, lattice.junctions[arc.to].position));
    }
    return hash;
}

}  // namespace

Candidates best_candidates(const Lattice& lattice, uint32_t end, size_t limit, uint32_t since,
                           const Vocabulary& vocabulary, Casings casings) {
    const auto paths = lattice.best_paths(end, limit, since, vocabulary, casings);
    Candidates found;
    std::optional<IndexMap> known;
    if (paths.size() > 1) known.emplace();
    const auto number_of = [&](View<uint32_t> arcs) {
        uint32_t fresh = kNone;
        uint32_t& number = known ? (*known)[identity(lattice, arcs)] : fresh;
        if (number == kNone) {
            number = count(found.pieces);
            found.pieces.push_back(piece_of(lattice, arcs, vocabulary));
        }
        return number;
    };
    if (!paths.empty()) found.pieces.reserve(paths[0].size());
    for (const Lattice::Path& arcs : paths) {
        Candidates::Path& path = found.paths.emplace_back();
        path.pieces.reserve(arcs.size());
        path.language = lattice.junctions[lattice.arcs[arcs[0]].from].cost;
        for (size_t at = 0, first = 0; at < arcs.size(); ++at) {
            const Lattice::Arc& arc = lattice.arcs[arcs[at]];
            path.spatial += arc.spatial;
            path.language += arc.language;
            if (arc.gap == Gap::kSeam) continue;
            if (!is_silent(arc)) path.pieces.push_back(number_of(View(arcs).slice(first, at + 1)));
            first = at + 1;
        }
    }
    return found;
}

WordLattice word_lattice(const Lattice& lattice, uint32_t end, float beam,
                         const Vocabulary& vocabulary) {
    const std::vector<float> backward = lattice.backward_costs(end);
    // How much dearer the best way on is through this arc. It is exactly 0 along the best way.
    const auto excess = [&](uint32_t id) {
        const Lattice::Arc& arc = lattice.arcs[id];
        return backward[arc.to] + arc.spatial + arc.language - backward[arc.from];
    };
    std::vector<std::vector<uint32_t>> leaving(lattice.junctions.size());
    for (uint32_t id = 0; id < lattice.arcs.size(); ++id)
        if (excess(id) <= beam) leaving[lattice.arcs[id].from].push_back(id);
    for (std::vector<uint32_t>& arcs : leaving)
        std::stable_sort(arcs.begin(), arcs.end(),
                         [&](uint32_t a, uint32_t b) { return excess(a) < excess(b); });

    // What is left of the beam at each junction between words.
    std::vector<float> slack(lattice.junctions.size(), -kImpossible);
    slack[0] = beam;
    WordLattice found;
    struct Unit {
        uint32_t arc, depth;
        float slack;  // before it
    };
    std::vector<Unit> pending;
    std::vector<uint32_t> word;
    for (uint32_t first = 0; first < lattice.arcs.size(); ++first) {
        const uint32_t from = lattice.arcs[first].from;
        const size_t limit = found.junctions.size() + kMostWordsFromAnArc;
        for (pending.assign(1, {first, 0, slack[from]});
             !pending.empty() && found.junctions.size() < limit;) {
            const Unit unit = pending.back();
            pending.pop_back();
            const float left = unit.slack - excess(unit.arc);
            if (!(left >= 0)) continue;
            word.resize(unit.depth);
            word.push_back(unit.arc);
            const Lattice::Arc& last = lattice.arcs[unit.arc];
            if (last.gap == Gap::kSeam) {
                for (auto next = leaving[last.to].rbegin(); next != leaving[last.to].rend(); ++next)
                    pending.push_back({*next, unit.depth + 1, left});
                continue;
            }
            slack[last.to] = std::max(slack[last.to], left);
            found.junctions.emplace_back(from, last.to);
            Candidates::Path& path = found.words.paths.emplace_back();
            for (const uint32_t id : word) {
                path.spatial += lattice.arcs[id].spatial;
                path.language += lattice.arcs[id].language;
            }
            if (is_silent(last)) continue;
            path.pieces.push_back(count(found.words.pieces));
            found.words.pieces.push_back(piece_of(lattice, word, vocabulary));
        }
    }
    return found;
}

}  // namespace keyfst
