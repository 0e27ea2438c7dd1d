// The words that a graph's stretches may spell, and its readings by their unigrams alone.
#pragma once

#include <functional>

#include "native/search/graph.h"
#include "native/search/lattice.h"

namespace keyfst {

// Where each symbol leads from a lexicon's root, and from the root's children. With hundreds of
// symbols these states have hundreds of children, of which an edge reads a few.
class FirstSteps {
public:
    struct Step {
        uint32_t state = kNone;
        float lookahead = kImpossible;
    };

    explicit FirstSteps(const Lexicon& lexicon);
    // A step for each symbol; null for any other state.
    const Step* from(uint32_t state) const {
        if (state == 0) return steps_.data();
        const size_t child = state - first_child_;
        return child < children_ ? &steps_[(child + 1) * symbols_] : nullptr;
    }

private:
    uint32_t first_child_ = 0;
    size_t children_ = 0, symbols_;
    std::vector<Step> steps_;
};

class Spans {
public:
    struct Span {
        uint32_t from;
        Kind kind;       // kWord, kVerbatim or kBlank
        uint32_t label;  // the state whose exits are its words, or the token that it copies as
        float spatial;
        float estimate;  // the unigram cost of its cheapest word
    };

    // `first_steps` are those of the model's own lexicon.
    Spans(const Vocabulary& vocabulary, const FirstSteps& first_steps);

    // Edges that look dearer than the best way round them by `longest_detour` are left out.
    // `pause` is called before each node, and may throw.
    void find(View<Edge> edges, uint32_t length, float beam, float longest_detour,
              const std::function<void()>& pause);

    View<Span> into(uint32_t node) const {
        return View(spans_).slice(nodes_[node - 1].spans, nodes_[node].spans);
    }
    // How much dearer the best reading is that ends a word here, than the best of all.
    float detour(uint32_t node) const {
        return nodes_[node].forward + nodes_[node].backward - nodes_[0].backward;
    }

private:
    // A word in progress.
    struct Token {
        uint32_t state, from;
        float spatial;
        float score;  // the best cost up to `from` + spatial + look-ahead
        bool has_just_read;
    };
    struct Node {
        uint32_t tokens = 0, spans = 0;                                   // sizes after this node
        float forward = kImpossible, backward = kImpossible;              // by unigrams
        float rough_forward = kImpossible, rough_backward = kImpossible;  // without the lexicon
    };

    void weigh_edges(View<Edge> edges, float longest_detour);
    void open(uint32_t node, float beam);
    void pass(const Edge& edge);
    void read(const Edge& edge);
    void read_from(const Token& token, const Edge& edge);
    void add_token(Token token);
    void close(uint32_t node);
    float cheapest_word(uint32_t state) const;
    float copying_cost(const Edge& edge) const;
    View<Token> tokens_at(uint32_t node) const;

    const Vocabulary& vocabulary_;
    const FirstSteps& first_steps_;
    std::vector<float> edge_costs_;  // rough ones; impossible for those that are left out
    std::vector<Node> nodes_;
    std::vector<Token> tokens_;
    std::vector<Span> spans_;

    // The open node.
    float width_ = 0, cutoff_ = 0;
    std::vector<Token> fresh_;
    IndexMap token_index_;
    std::vector<float> readings_;  // the cost of each symbol on the edge that is being read
};

}  // namespace keyfst
