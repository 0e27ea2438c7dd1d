// The search's results, as Python objects.
#include "native/python/bindings.h"

namespace keyfst {
namespace {

// Classes of keyfst/paths.py, which outlive this module.
nb::handle piece_class, path_class;

nb::object piece_object(const Piece& piece) {
    return piece_class(piece.text, static_cast<int>(piece.kind), piece.first, piece.last,
                       piece.spaced, piece.swiped, piece.typed);
}

}  // namespace

void bind_results(nb::module_&) {
    const nb::module_ paths = nb::module_::import_("keyfst.paths");
    piece_class = nb::getattr(paths, "Piece").release();
    path_class = nb::getattr(paths, "Path").release();
}

// Rivals have most of their pieces in common, and share those objects.
nb::list to_python(const std::vector<Candidate>& candidates, bool rivals) {
    IndexMap numbers;
    std::vector<nb::object> made;
    const auto shared = [&](const Piece& piece) {
        const uint64_t text = std::hash<std::string>()(piece.text);
        const uint32_t flags =
            static_cast<uint32_t>(piece.kind) << 2 | piece.spaced << 1 | piece.swiped;
        uint32_t& number = numbers[mix(mix(text, pack(piece.first, piece.last)), flags)];
        if (number != kNone) return made[number];
        number = count(made);
        return made.emplace_back(piece_object(piece));
    };
    nb::list paths;
    for (const Candidate& candidate : candidates) {
        const nb::object pieces = nb::steal(PyList_New(candidate.pieces.size()));
        if (!pieces.is_valid()) throw nb::python_error();
        Py_ssize_t at = 0;
        for (const Piece& piece : candidate.pieces) {
            nb::object object =
                rivals && candidates.size() > 1 ? shared(piece) : piece_object(piece);
            PyList_SET_ITEM(pieces.ptr(), at++, object.release().ptr());
        }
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
