// From a lattice of tapped spellings to the edges of a graph of syllables.
#pragma once

#include "native/search/graph.h"
#include "native/search/lattice.h"

namespace keyfst {

// The syllables that one unit of that lattice may stand for. Either may be null.
struct TappedSyllables {
    std::shared_ptr<const SymbolCosts> within, at_end;  // of the input
};

// An edge for each pair of nodes between which the paths within `beam` spell something, and one
// that reads nothing for each space. A node is twice its position, and one more if it lies within
// a swap of two taps. With `closes`, the last tap ends the input.
std::vector<Edge> tapped_edges(const Lattice& lattice, uint32_t end, View<TappedSyllables> units,
                               float beam, bool closes);

}  // namespace keyfst
