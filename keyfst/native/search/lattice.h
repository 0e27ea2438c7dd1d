// The search's output: every surviving reading of the input, as an acyclic graph of units.
#pragma once

#include "native/model/vocabulary.h"

namespace keyfst {

// What an arc writes. Only the first two carry a unit; the rest copy what was typed.
enum class Kind : uint8_t {
    kWord,
    kSwipedWord,
    kLiteral,
    kCapitalLiteral,
    kVerbatim,  // whatever is no word
    kBlank,
};
constexpr size_t kKindCount = static_cast<size_t>(Kind::kBlank) + 1;

inline bool has_unit(Kind kind) { return kind <= Kind::kSwipedWord; }

// What stands between an arc and the next.
enum class Gap : uint8_t { kSeam, kNothing, kSpace };

// Whether paths that differ only in the case of ASCII letters count as one.
enum class Casings : uint8_t { kApart, kAlike };

class Lattice {
public:
    // Readings that reach one input position in one language-model state meet in a junction.
    struct Junction {
        float cost;  // of the best path from the start
        LmState state;
        uint32_t position;
        uint32_t last_arc;
    };
    struct Arc {
        uint32_t from, to, unit;
        float spatial, language;
        Kind kind;
        Gap gap;
        uint32_t previous_arc = kNone;  // into the same junction
    };
    using Path = std::vector<uint32_t>;  // arcs, first to last

    std::vector<Junction> junctions;  // the first is the start
    std::vector<Arc> arcs;            // in topological order

    uint32_t add_junction(LmState state, uint32_t position);
    void add_arc(Arc arc);

    // The cheapest paths to `end`, best first. Of paths that spell the same, only the best counts.
    // They go back to the start, or to the last word boundary at or before position `since`.
    // Very long paths are fewer than `limit`, so that all of them fit in memory.
    std::vector<Path> best_paths(uint32_t end, size_t limit, uint32_t since,
                                 const Vocabulary& vocabulary, Casings casings) const;
    // The cheapest way from each junction to `end`.
    std::vector<float> backward_costs(uint32_t end) const;

private:
    bool is_start(uint32_t junction, uint32_t since) const;
    Path best_path(uint32_t end, uint32_t since) const;
    float cost_through(uint32_t arc) const {
        return junctions[arcs[arc].from].cost + arcs[arc].spatial + arcs[arc].language;
    }
    uint32_t next_best_arc(uint32_t junction, uint32_t after) const;
    uint64_t prepend(const Arc& arc, uint64_t suffix, const Vocabulary& vocabulary,
                     Casings casings) const;
};

}  // namespace keyfst
