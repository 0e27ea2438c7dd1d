// Finishing the word in progress, or guessing the next one.
#include <queue>
#include <utility>

#include "native/search/search.h"

namespace keyfst {
namespace {

constexpr size_t kTokens = 6;    // readings of the typed part that are completed
constexpr float kTokenBeam = 5;  // and how far behind the best they may be
constexpr size_t kWords = 12;    // from each source, for each of them

struct Ending {
    float cost;
    uint32_t state;
    bool operator<(const Ending& other) const {
        return cost != other.cost ? cost < other.cost : state < other.state;
    }
};

// The states below `top` at which its commonest words end.
void add_common(const Lexicon& lexicon, uint32_t top, std::vector<uint32_t>& states) {
    std::priority_queue<Ending> open;  // by negated cost
    open.push({0, top});
    for (size_t found = 0; !open.empty() && found < kWords;) {
        const Lexicon::State state = lexicon.state(open.top().state);
        const uint32_t id = open.top().state;
        open.pop();
        if (!lexicon.exits(state).empty()) {
            states.push_back(id);
            found += (*lexicon.exits(state)).estimate <= state.lookahead;
        }
        for (const Lexicon::State child : lexicon.children(state))
            open.push({-child.lookahead, child.id});
    }
}

// The states below `top` at which the words end that most often follow `history`.
void add_expected(const Model& model, LmState history, uint32_t top,
                  std::vector<uint32_t>& states) {
    const auto [first, last] = model.lexicon.descendants(top);
    for (; history != NgramModel::kNoHistory; history = model.language.shorter(history)) {
        std::priority_queue<Ending> best;
        model.language.for_each_arc(history,
                                    [&, first = first, last = last](uint32_t token, float cost) {
                                        if (best.size() == kWords && cost >= best.top().cost)
                                            return;
                                        const uint32_t state = model.lexicon.state_of(token);
                                        if (state < first || state >= last) return;
                                        best.push({cost, state});
                                        if (best.size() > kWords) best.pop();
                                    });
        for (; !best.empty(); best.pop()) states.push_back(best.top().state);
    }
}

}  // namespace

void Search::complete_words(Node from) {
    std::vector<Token> tokens(tokens_at(from).begin(), tokens_at(from).end());
    std::sort(tokens.begin(), tokens.end(),
              [](const Token& a, const Token& b) { return a.score < b.score; });
    tokens.resize(std::min(tokens.size(), kTokens));
    std::vector<uint32_t> states;
    for (const Token& token : tokens) {
        if (token.score > tokens[0].score + kTokenBeam) break;
        states.clear();
        add_common(vocabulary_->of(token.state), token.state, states);
        if (token.state >> Lexicon::kIdBits == 0)
            add_expected(model_, lattice_.junctions[members(token.origin)[0]].state, token.state,
                         states);
        std::sort(states.begin(), states.end());
        states.erase(std::unique(states.begin(), states.end()), states.end());
        for (const uint32_t state : states)
            find_endings({state, token.origin, 0, 0}, token.spatial, model_.lexicon.is_spaced());
        score_endings(Gap::kNothing);
    }
}

}  // namespace keyfst
