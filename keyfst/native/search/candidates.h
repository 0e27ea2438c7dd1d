// Paths of the lattice, gathered into words.
#pragma once

#include <string>

#include "native/search/lattice.h"

namespace keyfst {

// A word, or a mark.
struct Piece {
    static constexpr char kSeam = '\x1f';

    std::string text;  // its units, with kSeam between them; empty if it copies the input
    Kind kind;
    bool spaced, swiped;     // a space follows; it was swiped
    uint32_t first, last;    // the input that it covers, with that space
    std::string typed = "";  // what that input writes without any correction, if it was typed
};

struct Candidate {
    std::vector<Piece> pieces;
    float spatial = 0, language = 0;  // the latter includes all that precedes the pieces
};

std::vector<Candidate> best_candidates(const Lattice& lattice, uint32_t end, size_t limit,
                                       uint32_t since, const Vocabulary& vocabulary);

}  // namespace keyfst
