// Paths of the lattice, gathered into words.
#pragma once

#include <string>

#include "native/search/lattice.h"

namespace keyfst {

// A word, or a stretch of copied input.
struct Piece {
    static constexpr char kSeam = '\x1f';

    std::string text;        // its units, with kSeam between them; or else what it copies
    Kind kind;               // kWord for a swiped word too
    uint32_t first, last;    // the input that it covers
    bool spaced, swiped;     // a space follows, and is part of what it covers; it was swiped
    std::string typed = "";  // what that input writes without any correction
    bool careful = false;    // it hit the centres of its keys
    bool kept = false;       // it was plainly meant, and must keep its letters
};

struct Candidates {
    struct Path {
        std::vector<uint32_t> pieces;
        float spatial = 0, language = 0;  // the latter includes all that precedes the pieces
    };
    std::vector<Piece> pieces;  // rivals have most of theirs in common
    std::vector<Path> paths;    // best first
};

Candidates best_candidates(const Lattice& lattice, uint32_t end, size_t limit, uint32_t since,
                           const Vocabulary& vocabulary, Casings casings = Casings::kApart);

// A lattice whose arcs are whole words, in topological order.
struct WordLattice {
    Candidates words;  // a path for each arc, with one piece, or none if the arc writes nothing
    std::vector<std::pair<uint32_t, uint32_t>> junctions;  // that each arc leaves and enters
};

// The words on the paths to `end` that cost at most `beam` more than the best.
WordLattice word_lattice(const Lattice& lattice, uint32_t end, float beam,
                         const Vocabulary& vocabulary);

}  // namespace keyfst
