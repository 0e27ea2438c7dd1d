#include "native/search/candidates.h"

#include <optional>

namespace keyfst {
namespace {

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
            if (arc.kind != Kind::kBlank || arc.gap == Gap::kSpace)
                path.pieces.push_back(number_of(View(arcs).slice(first, at + 1)));
            first = at + 1;
        }
    }
    return found;
}

}  // namespace keyfst
