// The search's results, as Python objects.
#include "native/python/bindings.h"

namespace keyfst {
namespace {

// They last as long as the interpreter.
nb::handle piece_class, path_class;
std::array<nb::handle, kKindCount> kinds;

// A msgspec Struct is made and read several times faster than a bound class.
nb::handle define_struct(nb::module_& module, const char* name, nb::tuple fields) {
    nb::object made = nb::module_::import_("msgspec").attr("defstruct")(
        name, fields, "gc"_a = false, "module"_a = module.attr("__name__"));
    module.attr(name) = made;
    return made.release();
}

template <typename Default>
nb::tuple optional_field(const char* name, Default value) {
    return nb::make_tuple(name, nb::cast(value).type(), value);
}

}  // namespace

void bind_results(nb::module_& module) {
    module.attr("SEAM") = std::string(1, Piece::kSeam);
    nb::enum_<Kind>(module, "Kind", nb::is_arithmetic())
        .value("WORD", Kind::kWord)
        .value("SWIPED_WORD", Kind::kSwipedWord)
        .value("LITERAL", Kind::kLiteral)
        .value("CAPITAL_LITERAL", Kind::kCapitalLiteral)
        .value("VERBATIM", Kind::kVerbatim)
        .value("BLANK", Kind::kBlank);
    for (size_t kind = 0; kind < kKindCount; ++kind)
        kinds[kind] = nb::cast(static_cast<Kind>(kind)).release();
    piece_class = define_struct(
        module, "Piece",
        nb::make_tuple("text", "kind", "first", "last", optional_field("spaced", false),
                       optional_field("swiped", false), optional_field("typed", ""),
                       optional_field("careful", false), optional_field("kept", false)));
    path_class = define_struct(module, "Path", nb::make_tuple("pieces", "spatial", "language"));
}

nb::object to_python(const Piece& piece) {
    return piece_class(piece.text, kinds[static_cast<size_t>(piece.kind)], piece.first, piece.last,
                       piece.spaced, piece.swiped, piece.typed, piece.careful, piece.kept);
}

nb::object picked(View<nb::object> objects, View<uint32_t> numbers) {
    nb::object list = nb::steal(PyList_New(numbers.size()));
    if (!list.is_valid()) throw nb::python_error();
    Py_ssize_t at = 0;
    for (const uint32_t number : numbers)
        PyList_SET_ITEM(list.ptr(), at++, objects[number].inc_ref().ptr());
    return list;
}

nb::list to_python(const Candidates& found) {
    std::vector<nb::object> made;
    made.reserve(found.pieces.size());
    for (const Piece& piece : found.pieces) made.push_back(to_python(piece));
    nb::list paths;
    for (const Candidates::Path& path : found.paths)
        paths.append(path_class(picked(made, path.pieces), path.spatial, path.language));
    return paths;
}

nb::list to_python(const WordLattice& lattice) {
    const nb::list words = to_python(lattice.words);
    nb::list arcs;
    size_t at = 0;
    for (const auto& [from, to] : lattice.junctions)
        arcs.append(nb::make_tuple(from, to, words[at++]));
    return arcs;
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
