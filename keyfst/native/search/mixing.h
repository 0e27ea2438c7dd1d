// Mixing a model's `Neighbours` into the costs of a lattice that was searched without them.
#pragma once

#include <string>

#include "native/search/graph.h"
#include "native/search/lattice.h"

namespace keyfst {

struct Mixture {
    float words, characters, classes;  // the weights of a word's three costs
    float each_word;                   // added
    float echoes;                      // the weight of what a word gains by having been said
};

// The text before the input.
struct Preceding {
    uint32_t token;          // the last
    std::string characters;  // the Chinese ones that end it
    std::string said;        // as much of it as is likely to be said again
};

// Of the paths to `end` that a search of `edges` found, those within `beam` of the best, with their
// new costs. Words that the language model lacks, such as a user's own, keep theirs.
Lattice mixed(const Lattice& lattice, uint32_t end, View<Edge> edges, const Vocabulary& vocabulary,
              const Preceding& preceding, Mixture mixture, float beam);

}  // namespace keyfst
