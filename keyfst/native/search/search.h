// The beam search through input ∘ L_w ∘ G.
//
// The input is an acyclic graph of symbols, given one node at a time with the edges into it:
//
//     Node node = search.start(history, vocabulary);
//     search.open(position);
//     search.read(node, cost_of_symbol, 0);
//     node = search.close();
//     ...
//     uint32_t end = search.finish(node);
//
// Nodes never change once closed, so taking input back is `truncate`. All readings that end a unit
// at one node share a single walk through the lexicon, and meet G when the next unit ends.
#pragma once

#include <algorithm>

#include "native/search/lattice.h"
#include "native/sieve.h"

namespace keyfst {

struct Beam {
    float width = kImpossible;
    uint32_t max_tokens = kNone;     // lexicon states kept at a node
    uint32_t max_junctions = kNone;  // histories kept at a node, for each binding class
};

// The symbol costs of an edge that reads one symbol and no other.
struct Only {
    uint32_t wanted;
    float operator()(uint32_t symbol) const { return symbol == wanted ? 0 : kImpossible; }
};

class Search {
public:
    using Node = uint32_t;
    // In place of a language-model token: the sentence ends, and another starts.
    static constexpr uint32_t kRestart = kNone - 1;

    Search(const Model& model, Beam beam);

    // Whatever the beam, the search narrows it where it would outgrow its share of memory.
    Beam beam() const { return wanted_beam_; }
    void set_beam(Beam beam) { wanted_beam_ = beam; }
    // What a unit with a capital costs on top, in the nodes that follow.
    void set_capital_cost(float cost) { capital_cost_ = cost; }
    float capital_cost(const Lexicon& lexicon, const Lexicon::Exit& exit) const {
        return capital_cost_ > 0 && lexicon.is_capitalised(exit.unit) ? capital_cost_ : 0;
    }
    // The vocabulary must be of this search's model, and last until the next start.
    Node start(LmState history, const Vocabulary& vocabulary);
    void truncate(Node last);

    // Begins a node.
    void open(uint32_t position);
    // Begins a node that has read as much input as `rival`, and is pruned against it; but only if
    // an edge from `from` at `least_cost` could survive that.
    bool open_detour(uint32_t position, Node rival, Node from, float least_cost);
    // Nothing dearer than this survives in the open node.
    void cut_off_at(float score) { cutoff_ = std::min(cutoff_, score); }
    // Whether an edge from `from` at this cost could survive in the open node.
    bool affords(Node from, float cost) const { return nodes_[from].best + cost < cutoff_; }
    // An edge for each symbol, at `cost + symbol_cost(symbol)`. Symbol costs are not negative.
    template <typename SymbolCost>
    void read(Node from, SymbolCost symbol_cost, float cost);
    // An edge that reads no symbol.
    void skip(Node from, float cost, bool only_within_units = false);
    // An edge that ends the word in progress at `cost`; where none is, it costs `idle_cost`.
    void end_word(Node from, float cost, float idle_cost, Gap gap);
    // An edge that writes whole units, found by other means, after the words that end at `from`.
    // Its best reading is never pruned, so there is always a path.
    void write(Node from, View<Lexicon::Exit> units, float cost, Kind kind, Gap gap);
    // Such an edge that copies its input, which the language model takes as these tokens.
    void copy(Node from, View<uint32_t> tokens, float cost, Kind kind, Gap gap);
    // What such an edge may cost, with its units, before it is pruned.
    float room_to_write(Node from) const;
    // Edges that finish the words in progress without further input, in their likeliest ways.
    void complete_words(Node from);
    Node close();

    // Adds a final node after `last`, where words must have ended, and returns its junction.
    uint32_t finish(Node last, bool ends_sentence);

    const Vocabulary& vocabulary() const { return *vocabulary_; }
    const Lattice& lattice() const { return lattice_; }
    float best_score(Node node) const { return nodes_[node].best; }
    // The history of the best reading that ends a word at `node`, if any does.
    LmState best_history(Node node) const;
    // The symbol that the best reading at `node` read last; kNone between words.
    uint32_t best_symbol(Node node) const;

private:
    // A place in the lexicon, reached from every junction of one origin.
    struct Token {
        uint32_t state, origin;
        float spatial;  // since the origin
        float score;    // the origin's best cost + spatial + look-ahead
    };
    // The junctions of one node and binding class: a range of `members_`, cheapest first.
    struct Origin {
        uint32_t first, last;
        float cost;
    };
    struct Closed {
        uint32_t tokens, origins, members, junctions, arcs;  // sizes after this node
        uint32_t word_origin;                                // of binding class 0, if any
        float best;
    };
    struct Arrival {
        uint32_t binding_class, junction;
    };

    // A unit that may end after one junction, unless G finds it too dear.
    struct Ending {
        Lexicon::Exit exit;
        uint32_t junction;
        float spatial, estimate;
    };

    Beam affordable_beam() const;
    View<Token> tokens_at(Node node) const;
    View<uint32_t> members(uint32_t origin) const;
    void find_endings(const Token& token, float spatial, bool at_space);
    void score_endings(Gap gap);
    void end_spaceless_units();
    void merge_twins();
    void arrive(Lattice::Arc arc, LmState state, uint32_t binding_class);
    NgramModel::Step score(LmState state, uint32_t token) const;
    uint32_t add_origins();
    void keep_best_tokens();

    const Model& model_;
    const Vocabulary* vocabulary_ = nullptr;
    Beam wanted_beam_;
    float capital_cost_ = 0;
    // By a unit's right class, the least that the rest of its word can cost.
    std::vector<float> sequels_;
    float cheapest_sequel_ = 0;  // of the units that need no space
    Lattice lattice_;
    std::vector<Closed> nodes_;
    std::vector<Token> tokens_;
    std::vector<Origin> origins_;
    std::vector<uint32_t> members_;

    // The open node.
    Beam beam_;
    uint32_t position_ = 0, arcs_until_narrowing_ = 0;
    float cutoff_ = kImpossible;
    Sieve<Token> fresh_, spaceless_;
    uint32_t fruitful_edges_ = 0;  // only two of them can bring the same token
    std::vector<Ending> endings_;
    std::vector<Arrival> arrivals_;
    IndexMap token_index_, junction_index_;
    std::vector<NgramModel::Step> steps_;
};

// Most of the search's time is spent here. Only the end of a loop has to be guessed.
template <typename SymbolCost>
void Search::read(Node from, SymbolCost symbol_cost, float cost) {
    const size_t before = fresh_.size();
    const float width = beam_.width;
    float cutoff = cutoff_;
    for (const Token token : tokens_at(from)) {
        if (token.score + cost >= cutoff) continue;
        const Lexicon& lexicon = vocabulary_->of(token.state);
        const float spatial = token.spatial + cost;
        const float base = origins_[token.origin].cost + spatial;
        Token* next = fresh_.room_for(lexicon.symbol_count());
        float best = kImpossible;
        for (const Lexicon::State child : lexicon.children(lexicon.state(token.state))) {
            const float floor = base + child.lookahead;
            if (floor >= cutoff) break;
            const float reading = symbol_cost(child.symbol), score = floor + reading;
            *next = {child.id, token.origin, spatial + reading, score};
            next += score < cutoff;
            best = std::min(best, score);
        }
        cutoff = std::min(cutoff, best + width);
        fresh_.end_at(next);
    }
    cutoff_ = cutoff;
    fruitful_edges_ += fresh_.size() > before;
}

}  // namespace keyfst
