// The search's results, as Python objects.
#include "bindings.h"

namespace keyfst {
namespace {

// Classes of keyfst/paths.py, which outlive this module.
nb::handle piece_class, path_class;

}  // namespace

void bind_results(nb::module_&) {
    const nb::module_ paths = nb::module_::import_("keyfst.paths");
    piece_class = nb::getattr(paths, "Piece").release();
    path_class = nb::getattr(paths, "Path").release();
}

nb::list to_python(const std::vector<Candidate>& candidates) {
    nb::list paths;
    for (const Candidate& candidate : candidates) {
        nb::list pieces;
        for (const Piece& piece : candidate.pieces)
            pieces.append(piece_class(piece.text, static_cast<int>(piece.kind), piece.first,
                                      piece.last, piece.spaced, piece.swiped, piece.typed));
        paths.append(path_class(pieces, candidate.spatial, candidate.language));
    }
    return paths;
}

nb::tuple to_python(const Lattice& lattice, uint32_t end) {
    std::vector<std::array<uint32_t, 4>> labels;
    std::vector<std::array<float, 2>> costs;
    for (const Lattice::Arc& arc : lattice.arcs) {
        labels.push_back({arc.from, arc.to, arc.unit, static_cast<uint32_t>(arc.kind)});
        costs.push_back({arc.spatial, arc.language});
    }
    std::vector<uint32_t> positions;
    std::vector<float> forward;
    for (const Lattice::Junction& junction : lattice.junctions) {
        positions.push_back(junction.position);
        forward.push_back(junction.cost);
    }
    const std::vector<float> backward = lattice.backward_costs(end);
    return nb::make_tuple(to_numpy<int32_t>(View(labels)), to_numpy<float>(View(costs)),
                          to_numpy<int32_t>(View(positions)), to_numpy<float>(View(forward)),
                          to_numpy<float>(View(backward)), end);
}

}  // namespace keyfst
