// The Python face of the search. Nothing outside this folder knows about Python.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>

#include "native/geometry.h"
#include "native/search/candidates.h"

namespace keyfst {

namespace nb = nanobind;
using namespace nb::literals;

template <typename T, typename... Shape>
using Array = nb::ndarray<const T, nb::c_contig, nb::device::cpu, Shape...>;

// Work that runs without the interpreter lock pauses when this is over, to heed Ctrl-C.
class Slice {
public:
    bool is_over() const { return std::chrono::steady_clock::now() > end_; }

private:
    std::chrono::steady_clock::time_point end_ =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
};

inline void heed_signals() {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

// Copies records into a numpy array of `Scalar`, one row for each.
template <typename Scalar, typename Record>
nb::ndarray<nb::numpy, Scalar> to_numpy(View<Record> records) {
    auto* copy = new std::vector<Record>(records.begin(), records.end());
    nb::capsule owner(copy,
                      [](void* data) noexcept { delete static_cast<std::vector<Record>*>(data); });
    return {reinterpret_cast<Scalar*>(copy->data()),
            {copy->size(), sizeof(Record) / sizeof(Scalar)},
            owner};
}

nb::object picked(View<nb::object> objects, View<uint32_t> numbers);  // a list of those
nb::object to_python(const Piece& piece);
nb::list to_python(const Candidates& found);
nb::list to_python(const WordLattice& lattice);
nb::tuple to_python(const Lattice& lattice, uint32_t end);

// The lattice of a bound `Typing`, and its last junction.
std::pair<Lattice, uint32_t> lattice_of(nb::handle typing);

void bind_results(nb::module_& module);
void bind_model(nb::module_& module);
void bind_graph(nb::module_& module);
void bind_pinyin(nb::module_& module);
void bind_swipes(nb::module_& module);
void bind_keyboard(nb::module_& module);
void bind_strokes(nb::module_& module);
void bind_typing(nb::module_& module);

}  // namespace keyfst
