// The beam search through input ∘ L_w ∘ G.
//
// The input is an acyclic graph of symbols, given one node at a time with the edges into it:
//
//     Node node = search.start(history, vocabulary);
//     search.open(position);
//     search.read(node, costs_by_symbol, 0);
//     node = search.close();
//     ...
//     uint32_t end = search.finish(node);
//
// Nodes never change once closed, so taking input back is `truncate`. All readings that end a unit
// at one node share a single walk through the lexicon, and meet G when the next unit ends.
#pragma once

#include "lattice.h"

namespace keyfst {

struct Beam {
    float width = kImpossible;
    uint32_t max_tokens = kNone;     // lexicon states kept at a node
    uint32_t max_junctions = kNone;  // histories kept at a node, for each binding class
};

class Search {
public:
    using Node = uint32_t;
    // In place of a language-model token: leave the history alone, or end the sentence.
    static constexpr uint32_t kTransparent = kNone, kRestart = kNone - 1;

    Search(const Model& model, Beam beam);

    void set_beam(Beam beam) { beam_ = beam; }
    // The vocabulary must be of this search's model, and last until the next start.
    Node start(LmState history, const Vocabulary& vocabulary);
    void truncate(Node last);

    // Begins a node. A `rival` that has read as much input lends its pruning threshold.
    void open(uint32_t position, Node rival = kNone);
    // An edge for each symbol, at `cost + symbol_costs[symbol]`. Symbol costs are not negative.
    void read(Node from, const float* symbol_costs, float cost);
    // An edge that reads no symbol.
    void skip(Node from, float cost);
    // An edge that ends the word in progress at `cost`; where none is, it costs `idle_cost`.
    void end_word(Node from, float cost, float idle_cost, Gap gap);
    // An edge that writes whole units, found by other means, after the words that end at `from`.
    // Its best reading is never pruned, so there is always a path.
    void write(Node from, View<Lexicon::Exit> units, float cost, Kind kind, Gap gap);
    // Edges that finish the words in progress without further input, in their likeliest ways.
    void complete_words(Node from);
    Node close();

    // Adds a final node after `last`, where words must have ended, and returns its junction.
    uint32_t finish(Node last, bool ends_sentence);

    const Vocabulary& vocabulary() const { return *vocabulary_; }
    const Lattice& lattice() const { return lattice_; }
    float best_score(Node node) const { return nodes_[node].best; }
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

    View<Token> tokens_at(Node node) const;
    View<uint32_t> members(uint32_t origin) const;
    void add_token(Token token);
    void end_units(const Token& token, float spatial, bool at_space, Gap gap);
    void arrive(Lattice::Arc arc, LmState state, uint32_t binding_class);
    NgramModel::Step score(LmState state, uint32_t token) const;
    uint32_t add_origins();
    void keep_best_tokens();

    const Model& model_;
    const Vocabulary* vocabulary_ = nullptr;
    Beam beam_;
    Lattice lattice_;
    std::vector<Closed> nodes_;
    std::vector<Token> tokens_;
    std::vector<Origin> origins_;
    std::vector<uint32_t> members_;

    // The open node.
    uint32_t position_ = 0;
    float cutoff_ = kImpossible;
    std::vector<Token> fresh_;
    std::vector<Arrival> arrivals_;
    IndexMap token_index_, junction_index_;
    std::vector<NgramModel::Step> steps_;
};

}  // namespace keyfst
