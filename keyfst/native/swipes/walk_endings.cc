// The words that a finished walk has read.
#include <algorithm>
#include <tuple>

#include "native/swipes/walk.h"

namespace keyfst {
namespace {

// The text before is only a best guess, so it counts this much against no context at all.
constexpr float kTrustInHistory = 0.9f;

}  // namespace

NgramModel::Step Walk::step(uint32_t prefix, const Lexicon::Exit& exit) const {
    const NgramModel& language = vocabulary_->model().language;
    NgramModel::Step step = language.score(prefixes_[prefix].state, exit.token);
    if (prefix == 0)
        step.cost += (1 - kTrustInHistory) * (language.unigram_cost(exit.token) - step.cost);
    step.cost += exit.cost;
    return step;
}

// From the last stop backwards, and finished words first: a low cutoff soon saves most of the work.
void Walk::find_endings() {
    const uint32_t walked = count(tokens_);
    const auto end_all = [&](float VisitGraph::Prices::* price, auto end) {
        for (uint32_t id = walked; id-- > 1;) {
            const Token& token = tokens_[id];
            const VisitGraph::Prices& prices = graph_->prices(token.visit);
            if (token.score - prices.rest + prices.*price < cutoffs_.back() &&
                is_visited(token.fate))
                (this->*end)(id, prices.*price);
        }
    };
    end_all(&VisitGraph::Prices::end, &Walk::end_words);
    end_all(&VisitGraph::Prices::lift, &Walk::end_unreached);

    const auto pruned = [&](const Ending& ending) { return ending.score >= cutoffs_.back(); };
    endings_.erase(std::remove_if(endings_.begin(), endings_.end(), pruned), endings_.end());
    std::sort(endings_.begin(), endings_.end(), [](const Ending& a, const Ending& b) {
        return std::tuple(a.score, a.token, a.exit.unit) <
               std::tuple(b.score, b.token, b.exit.unit);
    });
}

// `cost` is that of the rest of the trace.
void Walk::end_words(uint32_t id, float cost) {
    const Token& token = tokens_[id];
    const Prefix& prefix = prefixes_[token.prefix];
    const Lexicon& lexicon = vocabulary_->of(token.state);
    const float spatial = token.spatial + cost;
    for (const Lexicon::Exit exit : lexicon.exits(lexicon.state(token.state))) {
        if (spatial + prefix.language + exit.estimate >= cutoffs_.back()) break;
        if (prefix.needs_common_word && exit.estimate >= kCommonWord) break;
        if (exit.right_class != 0 || vocabulary_->is_blocked(exit.unit)) continue;
        const float score = spatial + prefix.language + step(token.prefix, exit).cost;
        if (score >= cutoffs_.back()) continue;
        endings_.push_back({id, token.prefix, exit, spatial, prefix.word_breaks, score});
        cutoffs_.back() = std::min(cutoffs_.back(), score + limits_.margin);
    }
}

// Ends the words that this token begins, without another visit.
void Walk::end_unreached(uint32_t id, float cost) {
    const Token from = tokens_[id];
    const Lexicon& lexicon = vocabulary_->of(from.state);
    const float spatial = from.spatial + swipes_->weights.unreached;
    const float base = spatial + cost + prefixes_[from.prefix].language;
    for (const Lexicon::State child : lexicon.children(lexicon.state(from.state))) {
        if (base + child.lookahead >= cutoffs_.back()) break;
        if (swipes_->key_of_symbol[child.symbol] == kNone) continue;
        const uint32_t next = count(tokens_);
        tokens_.push_back({child.id, from.prefix, from.visit, id, spatial, 0, 0, Fate::kUnreached});
        end_words(next, cost);
        end_unreached(next, cost);
    }
}

void Walk::units_of(const Ending& ending, std::vector<Lexicon::Exit>& units) const {
    units.assign(1, ending.exit);
    for (uint32_t at = ending.prefix; at != 0; at = prefixes_[at].rest)
        units.push_back(prefixes_[at].exit);
    std::reverse(units.begin(), units.end());
}

void Walk::letters_of(const Ending& ending, std::vector<Aligned>& letters) const {
    letters.clear();
    for (uint32_t at = ending.token; at != 0; at = tokens_[at].parent) {
        const Token& token = tokens_[at];
        Visit visit = graph_->visit(token.visit);
        if (!is_visited(token.fate)) {
            const Point site = visit.centre + visit.miss;
            visit.key =
                swipes_->key_of_symbol[vocabulary_->of(token.state).state(token.state).symbol];
            visit.centre = swipes_->centres[visit.key];
            visit.miss = site - visit.centre;
        }
        letters.push_back({visit, token.fate});
    }
    std::reverse(letters.begin(), letters.end());
}

}  // namespace keyfst
