#include "native/swipes/walk.h"

#include <algorithm>
#include <tuple>

namespace keyfst {
namespace {

// A stop far ahead has no cutoff yet. A move to it may fall this far behind the beam here.
constexpr float kMoveSlack = 7;
// After a crowded stop, the beam is what fitted there, and this much more.
constexpr float kCrowdedSlack = 1;
// Letters may share a stop, so in all it serves this many times its limit of tokens.
constexpr float kSharingRoom = 1.5f;
// The text before is only a best guess, so it counts this much against no context at all.
constexpr float kTrustInHistory = 0.9f;

}  // namespace

void Walk::run(const VisitGraph& graph, const Vocabulary& vocabulary, const SwipeModel& swipes,
               LmState history, Limits limits) {
    graph_ = &graph;
    vocabulary_ = &vocabulary;
    swipes_ = &swipes;
    limits_ = limits;
    start(history);
    for (uint32_t stop = 0; stop < graph.stops().size(); ++stop) serve(stop);

    const auto pruned = [&](const Ending& ending) { return ending.score >= cutoffs_.back(); };
    endings_.erase(std::remove_if(endings_.begin(), endings_.end(), pruned), endings_.end());
    std::sort(endings_.begin(), endings_.end(), [](const Ending& a, const Ending& b) {
        return std::tuple(a.score, a.token, a.exit.unit) <
               std::tuple(b.score, b.token, b.exit.unit);
    });
}

// Token 0 stands before the first letter, at no visit.
void Walk::start(LmState history) {
    const size_t stops = graph_->stops().size();
    beam_ = limits_.beam;
    tokens_.assign(1, {0, 0, kNone, kNone, 0, 0, true});
    prefixes_.assign(1, {kNone, {}, history, 0});
    endings_.clear();
    prefix_index_.clear();
    cutoffs_.assign(stops + 1, limits_.bound);
    if (waiting_.size() < stops) waiting_.resize(stops);
    for (size_t stop = 0; stop < stops; ++stop) waiting_[stop].clear();
    if (stops == 0) return;

    float best = kImpossible;
    for (uint32_t to = 0; to < graph_->size(); ++to)
        best = std::min(best, graph_->prices(to).start + graph_->prices(to).rest);
    forget_moves(best + vocabulary_->of(0).state(0).lookahead);
    // Backwards, so that each key's earliest visit is tried first.
    for (uint32_t to = graph_->size(); to-- > 0;)
        if (const auto& prices = graph_->prices(to); prices.start + prices.rest < ceiling_)
            offer(to, prices.start);
    expand_roots(0, 0, 0);
}

void Walk::serve(uint32_t stop) {
    const size_t before = tokens_.size(), limit = before + kSharingRoom * limits_.most_tokens;
    beam_ = limits_.beam;
    while (!waiting_[stop].empty() && tokens_.size() < limit) {
        const uint32_t first = count(tokens_);
        select(stop, std::min(limits_.most_tokens, limit - first));
        if (first == before && first < tokens_.size())
            find_moves(stop, View(tokens_).slice(first, tokens_.size()));
        for (uint32_t id = first; id < tokens_.size(); ++id) {
            if (tokens_[id].score > cutoffs_[stop]) continue;
            expand(id, tokens_[id].state, tokens_[id].prefix);
            end_units(id);
        }
    }
}

// Moves the best of the waiting tokens to `tokens_`, the very best first.
void Walk::select(uint32_t stop, size_t most) {
    std::vector<Token>& waiting = waiting_[stop];
    size_t alive = 0;
    for (const Token& token : waiting) {
        waiting[alive] = token;
        alive += token.score < cutoffs_[stop];
    }
    const uint32_t first = count(tokens_);
    token_index_.clear();
    for (const Token& token : View(waiting).slice(0, alive)) {
        uint32_t& twin =
            token_index_[mix(pack(token.prefix, token.state), uint64_t{token.visit} << 40)];
        if (twin == kNone) {
            twin = count(tokens_);
            tokens_.push_back(token);
        } else if (token.score < tokens_[twin].score) {
            tokens_[twin] = token;
        }
    }
    waiting.clear();
    if (alive == 0) return;

    const auto better = [](const Token& a, const Token& b) { return a.score < b.score; };
    const auto begin = tokens_.begin() + first;
    std::iter_swap(begin, std::min_element(begin, tokens_.end(), better));
    if (tokens_.size() > first + most) {
        std::nth_element(begin + 1, begin + most, tokens_.end(), better);
        cutoffs_[stop] = begin[most].score;
        beam_ = std::min(beam_, begin[most].score - begin[0].score + kCrowdedSlack);
        tokens_.resize(first + most);
    }
}

void Walk::forget_moves(float best_score) {
    ceiling_ = best_score + beam_ + kMoveSlack;
    moves_.clear();
    moves_by_key_.assign(swipes_->centres.size(), {});
    room_ = -kImpossible;
}

inline void Walk::offer(uint32_t to, float cost) {
    const VisitGraph::Prices& prices = graph_->prices(to);
    const float room = cutoff(prices.stop) - cost - prices.rest;
    Moves& moves = moves_by_key_[graph_->visit(to).key];
    moves_.push_back({to, prices.stop, moves.first, cost, prices.rest, graph_->visit(to).miss});
    moves = {count(moves_) - 1, std::min(moves.cheapest, cost), std::max(moves.room, room)};
    room_ = std::max(room_, room);
}

// Only those that one of the tokens can afford.
void Walk::find_moves(uint32_t from, View<Token> tokens) {
    float least = kImpossible;
    for (const Token& token : tokens)
        least = std::min(least, token.score - graph_->prices(token.visit).rest);
    forget_moves(tokens[0].score);
    const View<float> ways = graph_->ways(from);
    for (uint32_t skipped = count(ways); skipped-- > 0;) {
        const VisitGraph::Stop& stop = graph_->stops()[from + skipped];
        const float room = cutoff(from + skipped) - least - ways[skipped];
        if (stop.onward >= room) continue;
        for (uint32_t to = stop.first_visit; to < stop.last_visit; ++to)
            if (const auto& prices = graph_->prices(to); prices.arrival + prices.rest < room)
                offer(to, ways[skipped] + prices.arrival);
    }
}

inline void Walk::tighten(uint32_t stop, float limit) {
    for (uint32_t at = stop + 1; at-- > 0 && limit < cutoffs_[at];) cutoffs_[at] = limit;
}

inline void Walk::add_token(uint32_t stop, const Token& token) {
    waiting_[stop].push_back(token);
    tighten(stop, token.score + beam_);
}

void Walk::expand(uint32_t parent, uint32_t state, uint32_t prefix) {
    const Lexicon& lexicon = vocabulary_->of(state);
    const View<Lexicon::State> children = lexicon.children(lexicon.state(state));
    if (children.empty()) return;
    const Token from = tokens_[parent];
    const float base = from.spatial + prefixes_[prefix].language;
    // The finger stays where it is for a doubled letter, and for one that it leaves out. The
    // first letter cannot be left out, and nor can two in a row.
    const bool first = parent == 0;
    const uint32_t at_visit = first ? 0 : from.visit;
    const Visit visit_here = graph_->visit(at_visit);
    const VisitGraph::Prices here = graph_->prices(at_visit);
    const uint32_t key_here = first ? kNone : visit_here.key;
    const float wobble = first ? 0 : swipes_->weights.wobble;
    const float doubled = swipes_->weights.doubled;
    const float left_out = from.left_out ? kImpossible : swipes_->weights.left_out;
    const float room_here = cutoffs_[here.stop] - here.rest;
    const float room = std::max(room_, room_here - doubled);
    for (const Lexicon::State& child : children) {
        if (base + child.lookahead >= room) break;
        const uint32_t key = swipes_->key_of_symbol[child.symbol];
        if (key == kNone) continue;
        const float borrowed = swipes_->symbol_costs[child.symbol];
        const float floor = base + child.lookahead + borrowed;
        const auto go = [&](uint32_t visit, uint32_t stop, float cost, float rest, bool omitted) {
            __builtin_prefetch(lexicon.children(child).begin());
            add_token(stop, {lexicon.id(child), prefix, visit, parent,
                             from.spatial + borrowed + cost, floor + cost + rest, omitted});
        };
        Moves& moves = moves_by_key_[key];
        const float staying = key == key_here             ? doubled
                              : moves.cheapest > left_out ? left_out
                                                          : kImpossible;
        if (floor + staying < room_here)
            go(from.visit, here.stop, staying, here.rest, key != key_here);
        if (floor >= moves.room) continue;
        moves.room = -kImpossible;  // Cutoffs have fallen since it was last worked out.
        for (uint32_t at = moves.first; at != kNone; at = moves_[at].next) {
            const Move& move = moves_[at];
            const float cost = move.cost + wobble * coarse_wobble(visit_here.miss, move.miss);
            if ((floor + cost + move.rest < cutoff(move.stop)) & (move.visit != from.visit))
                go(move.visit, move.stop, cost, move.rest, false);
            moves.room = std::max(moves.room, cutoff(move.stop) - move.cost - move.rest);
        }
    }
}

void Walk::expand_roots(uint32_t parent, uint32_t binding_class, uint32_t prefix) {
    for (const Lexicon& lexicon : vocabulary_->lexicons())
        expand(parent, lexicon.root(binding_class), prefix);
}

NgramModel::Step Walk::step(uint32_t prefix, const Lexicon::Exit& exit) const {
    NgramModel::Step step =
        vocabulary_->model().language.score(prefixes_[prefix].state, exit.token);
    step.cost += exit.cost;
    if (prefix == 0) step.cost += (1 - kTrustInHistory) * (exit.estimate - step.cost);
    return step;
}

uint32_t Walk::extend(uint32_t prefix, const Lexicon::Exit& exit) {
    uint32_t& index = prefix_index_[pack(prefix, exit.unit)];
    if (index == kNone) {
        index = count(prefixes_);
        const auto [cost, state] = step(prefix, exit);
        const float word_break = exit.right_class == 0 ? swipes_->word_break : 0;
        prefixes_.push_back({prefix, exit, state, prefixes_[prefix].language + cost + word_break});
    }
    return index;
}

void Walk::end_units(uint32_t id) {
    const Token token = tokens_[id];
    const Lexicon& lexicon = vocabulary_->of(token.state);
    const Lexicon::State& state = lexicon.state(token.state);
    const VisitGraph::Prices& here = graph_->prices(token.visit);
    const uint32_t finished = count(graph_->stops());
    const bool can_end = !token.left_out && token.score - here.rest + here.end < cutoff(finished);
    if (!can_end && !Lexicon::has_spaceless_exit(state) && swipes_->word_break == kImpossible)
        return;

    const float base = token.spatial + prefixes_[token.prefix].language;
    for (Lexicon::Exit exit : lexicon.exits(state)) {
        const float room = cutoffs_[here.stop] - (base + exit.estimate + here.rest);
        if (room <= 0) break;
        exit.unit = lexicon.unit(exit);
        if (vocabulary_->is_blocked(exit.unit)) continue;
        if (exit.right_class != 0 || swipes_->word_break < room)
            expand_roots(id, exit.right_class, extend(token.prefix, exit));
        if (exit.right_class != 0 || !can_end) continue;
        const float score = base + here.end + step(token.prefix, exit).cost;
        if (score >= cutoffs_[finished]) continue;
        endings_.push_back({id, token.prefix, exit, token.spatial + here.end, score});
        tighten(finished, score + limits_.margin);
    }
}

void Walk::units_of(const Ending& ending, std::vector<Lexicon::Exit>& units) const {
    units.assign(1, ending.exit);
    for (uint32_t at = ending.prefix; at != 0; at = prefixes_[at].rest)
        units.push_back(prefixes_[at].exit);
    std::reverse(units.begin(), units.end());
}

uint32_t Walk::visits_of(const Ending& ending, std::vector<Visit>& visits) const {
    uint32_t left_out = 0;
    visits.clear();
    for (uint32_t at = ending.token; at != 0; at = tokens_[at].parent) {
        left_out += tokens_[at].left_out;
        if (!tokens_[at].left_out) visits.push_back(graph_->visit(tokens_[at].visit));
    }
    std::reverse(visits.begin(), visits.end());
    return left_out;
}

}  // namespace keyfst
