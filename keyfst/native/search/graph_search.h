// The search of a graph that is known to its end, in a script without spaces or bound units.
//
// `Spans` first finds the words, and by their unigrams where the good readings break between them.
// G is then asked about histories only there, and about all of a node's at once. `Search` cannot
// see ahead, and so needs a far wider beam for the same accuracy.
#pragma once

#include "native/search/spans.h"

namespace keyfst {

// All but `junctions` are in nats.
struct GraphBeam {
    float longest_detour, spans;  // as for `Spans::find`
    float lookups;                // by unigrams, for the words that G is asked about
    float width;                  // by G, for those that stay
    uint32_t junctions;           // histories kept at a node
    float mixing;                 // for the whole paths that are mixed
};

// Searches one graph after another, on one thread.
class GraphSearch {
public:
    // `pause` is called before each node, and may throw.
    GraphSearch(const Vocabulary& vocabulary, const FirstSteps& first_steps,
                std::function<void()> pause)
        : vocabulary_(vocabulary), pause_(std::move(pause)), spans_(vocabulary, first_steps) {}

    // Reads from node 0 to node `length`, and returns the lattice's last junction.
    uint32_t run(const Graph& graph, uint32_t length, LmState history, const GraphBeam& beam);
    const Lattice& lattice() const { return lattice_; }

private:
    // An arc that may be added at the open node.
    struct Offer {
        Lattice::Arc arc;
        uint32_t token;  // kNone if G is not asked
        LmState state;   // before the token, and once G has answered, after it
        float cost;      // of the best path that ends so
    };
    struct Arrival {
        float cost;
        LmState state;
    };

    float least_estimate(uint32_t node) const;
    bool gather(uint32_t node, float cutoff);
    void offer(const Spans::Span& span, const Lexicon::Exit& word, float cutoff);
    float score();
    void settle(uint32_t node, float cutoff, uint32_t most_junctions);

    const Vocabulary& vocabulary_;
    std::function<void()> pause_;
    Spans spans_;
    Lattice lattice_;
    // For each node, and one more. A node's junctions are adjacent, cheapest first.
    std::vector<uint32_t> first_junctions_;
    std::vector<Offer> offers_;
    std::vector<Arrival> arrivals_;
    IndexMap index_;  // by state
};

}  // namespace keyfst
