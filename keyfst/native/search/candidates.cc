#include "native/search/candidates.h"

namespace keyfst {

std::vector<Candidate> best_candidates(const Lattice& lattice, uint32_t end, size_t limit,
                                       uint32_t since, const Vocabulary& vocabulary) {
    std::vector<Candidate> candidates;
    const std::vector<Lattice::Path> paths = lattice.best_paths(end, limit, since, vocabulary);
    candidates.reserve(paths.size());
    for (const Lattice::Path& path : paths) {
        Candidate& candidate = candidates.emplace_back();
        candidate.pieces.reserve(path.size());
        candidate.language = lattice.junctions[lattice.arcs[path[0]].from].cost;
        bool within_word = false;
        for (const uint32_t id : path) {
            const Lattice::Arc& arc = lattice.arcs[id];
            candidate.spatial += arc.spatial;
            candidate.language += arc.language;
            if (arc.kind == Kind::kBlank && arc.gap != Gap::kSpace) continue;
            if (!within_word)
                candidate.pieces.push_back({"", arc.kind, false, arc.kind == Kind::kSwipedWord,
                                            lattice.junctions[arc.from].position, 0});
            Piece& piece = candidate.pieces.back();
            if (has_unit(arc.kind)) piece.text += vocabulary.of(arc.unit).text(arc.unit);
            within_word = arc.gap == Gap::kSeam;
            if (within_word) piece.text += Piece::kSeam;
            piece.spaced = arc.gap == Gap::kSpace;
            piece.last = lattice.junctions[arc.to].position;
        }
    }
    return candidates;
}

}  // namespace keyfst
