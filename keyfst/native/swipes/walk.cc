#include "native/swipes/walk.h"

#include <algorithm>

namespace keyfst {
namespace {

// A stop far ahead has no cutoff yet. A move to it may fall this far behind the beam here.
constexpr float kMoveSlack = 4;
// After a crowded stop, the beam is what fitted there, and this much more.
constexpr float kCrowdedSlack = 1;
// Letters may share a stop, so in all it serves this many times its limit of tokens.
constexpr float kSharingRoom = 1.5f;
// A confused vowel and a second word cost about a whole beam, and the letters that bear them out
// come later. So until a reading ends, it pays a deposit, and is let off this much more at most.
constexpr float kDeposit = 5, kMostCredit = 3;
// A user's word as a compound's later part is rare, and pays for that at its first letter, before
// the trace can speak for it. There are few of them, so they are let off this much until they end.
constexpr float kCreditForOwnPart = 6;

float credit_on(float price) { return std::clamp(price - kDeposit, 0.f, kMostCredit); }

}  // namespace

void Walk::run(const VisitGraph& graph, const Vocabulary& vocabulary, const SwipeModel& swipes,
               LmState history, Limits limits) {
    graph_ = &graph;
    vocabulary_ = &vocabulary;
    swipes_ = &swipes;
    limits_ = limits;
    start(history);
    for (uint32_t stop = 0; stop < graph.stops().size(); ++stop) serve(stop);
    find_endings();
}

// Token 0 stands before the first letter, at no visit.
void Walk::start(LmState history) {
    const size_t stops = graph_->stops().size();
    beam_ = limits_.beam;
    tokens_.assign(1, {0, 0, kNone, kNone, 0, 0, 0, Fate::kLeftOut});
    prefixes_.assign(1, {kNone, {}, history, 0, 0, 0, false});
    endings_.clear();
    prefix_index_.clear();
    cutoffs_.assign(stops + 1, limits_.bound);
    if (waiting_.size() < stops) waiting_.resize(stops);
    for (size_t stop = 0; stop < stops; ++stop) waiting_[stop].clear();
    if (stops == 0) return;

    float best = kImpossible;
    for (uint32_t to = 0; to < graph_->size(); ++to)
        best = std::min(best, graph_->prices(to).start + graph_->prices(to).rest);
    ceiling_ = best + vocabulary_->of(0).state(0).lookahead + beam_ + kMoveSlack;
    moves_.clear();
    for (uint32_t to = 0; to < graph_->size(); ++to) {
        const VisitGraph::Prices& prices = graph_->prices(to);
        offer(prices.start + prices.rest < ceiling_, to, prices.start);
    }
    index_moves();
    expand_roots(0, 0, 0);
    make_attempts();
}

void Walk::serve(uint32_t stop) {
    const uint32_t before = count(tokens_);
    const size_t limit = before + kSharingRoom * limits_.most_tokens;
    beam_ = limits_.beam;
    while (!waiting_[stop].empty() && tokens_.size() < limit) {
        const uint32_t first = count(tokens_);
        select(stop, before, std::min(limits_.most_tokens, limit - first));
        if (first == before && first < tokens_.size())
            find_moves(stop, View(tokens_).slice(first, tokens_.size()));
        for (uint32_t id = first; id < tokens_.size(); ++id) {
            if (tokens_[id].score > cutoffs_[stop]) continue;
            expand(id, tokens_[id].state, tokens_[id].prefix);
            expand_next_units(id);
            if (id == before) make_attempts();  // These lower the cutoffs for the rest.
        }
        make_attempts();
    }
}

// Moves the best of the waiting tokens to `tokens_`, the very best first. Those from
// `first_served` on were expanded at this stop already.
void Walk::select(uint32_t stop, uint32_t first_served, size_t most) {
    Sieve<Token>& waiting = waiting_[stop];
    size_t alive = 0;
    for (const Token token : waiting.view()) {
        waiting[alive] = token;
        alive += token.score < cutoffs_[stop];
    }
    const View<Token> survivors = waiting.view().slice(0, alive);
    waiting.clear();
    if (survivors.empty()) return;

    const auto twin_of = [&](const Token& token) -> uint32_t& {
        // After a letter that was left out, less may follow.
        const uint32_t place = token.visit << 1 | is_visited(token.fate);
        return token_index_[mix(mix(0, pack(token.prefix, token.state)), place)];
    };
    const uint32_t first = count(tokens_);
    token_index_.clear();
    for (uint32_t id = first_served; id < first; ++id) twin_of(tokens_[id]) = id;
    for (const Token& token : survivors) {
        uint32_t& twin = twin_of(token);
        if (twin != kNone && tokens_[twin].spatial <= token.spatial) continue;
        if (twin == kNone || twin < first) {
            twin = count(tokens_);
            tokens_.push_back(token);
            const Lexicon& lexicon = vocabulary_->of(token.state);
            lexicon.prefetch_family(lexicon.state(token.state));
        } else {
            tokens_[twin] = token;
        }
    }
    if (tokens_.size() == first) return;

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

inline void Walk::offer(bool affordable, uint32_t to, float cost) {
    const Visit& visit = graph_->visit(to);
    const VisitGraph::Prices& prices = graph_->prices(to);
    moves_.add_if(affordable, {to, prices.stop, visit.key, kNone, cost, prices.rest, visit.miss});
}

// Only those that one of the tokens can afford.
void Walk::find_moves(uint32_t from, View<Token> tokens) {
    float least = kImpossible;
    for (const Token& token : tokens)
        least = std::min(least, token.score - graph_->prices(token.visit).rest);
    ceiling_ = tokens[0].score + beam_ + kMoveSlack;
    const View<float> ways = graph_->ways(from);
    const View<VisitGraph::Stop> stops = graph_->stops();
    uint32_t last = 0;
    for (uint32_t to = from; to < from + ways.size(); ++to) {
        const bool affordable = least + ways[to - from] + stops[to].onward < cutoff(to);
        last = affordable ? stops[to].last_visit : last;
    }
    moves_.clear();
    for (uint32_t to = stops[from].first_visit; to < last; ++to) {
        const VisitGraph::Prices& prices = graph_->prices(to);
        const float cost = ways[prices.stop - from] + prices.arrival;
        offer(least + cost + prices.rest < cutoff(prices.stop), to, cost);
    }
    index_moves();
}

void Walk::index_moves() {
    moves_by_key_.assign(swipes_->centres.size() + 1, {});
    confused_moves_ = {};
    float most_room = -kImpossible;
    const auto link = [&](Moves& moves, uint32_t id) {
        Move& move = moves_[id];
        const float room = cutoff(move.stop) - move.cost - move.rest;
        move.next = moves.first;
        moves = {id, std::min(moves.cheapest, move.cost), std::max(moves.room, room)};
        most_room = std::max(most_room, room);
    };
    // Backwards, so that each key's earliest visit is tried first.
    first_confused_ = count(moves_);
    for (uint32_t id = first_confused_; id-- > 0;) link(moves_by_key_[moves_[id].key], id);
    for (uint32_t id = first_confused_; id-- > 0;) {
        if (!graph_->prices(moves_[id].visit).is_clear_vowel) continue;
        Move move = moves_[id];
        move.cost += swipes_->weights.confused;
        move.rest -= credit_on(swipes_->weights.confused);
        moves_.add_if(true, move);
        link(confused_moves_, count(moves_) - 1);
    }
    room_ = most_room;
}

inline void Walk::tighten(uint32_t stop, float limit) {
    for (uint32_t at = stop + 1; at-- > 0 && limit < cutoffs_[at];) cutoffs_[at] = limit;
}

// Adds an attempt for each next letter that may afford a move.
void Walk::expand(uint32_t parent, uint32_t state, uint32_t prefix) {
    const Lexicon& lexicon = vocabulary_->of(state);
    const Token from = tokens_[parent];
    const Prefix& before = prefixes_[prefix];
    const bool own_part =
        before.exit.right_class != 0 && &lexicon != vocabulary_->lexicons().begin();
    const float credit = from.credit + before.credit + (own_part ? kCreditForOwnPart : 0);
    const float base = from.spatial + before.language - credit;
    // The finger stays where it is for a doubled letter, and for one that it leaves out. The
    // first letter cannot be left out, and nor can two in a row.
    const bool first = parent == 0;
    const uint32_t at_visit = first ? 0 : from.visit;
    const Visit visit_here = graph_->visit(at_visit);
    const VisitGraph::Prices here = graph_->prices(at_visit);
    const uint32_t key_here = first ? kNone : visit_here.key, no_key = count(swipes_->centres);
    const float doubled = swipes_->weights.doubled;
    const float left_out = is_visited(from.fate) ? swipes_->weights.left_out : kImpossible;
    const float room_here = cutoffs_[here.stop] - here.rest;
    const float room = std::min(std::max(room_, room_here - doubled),
                                before.needs_common_word ? base + kCommonWord : kImpossible);
    for (const Lexicon::State child : lexicon.children(lexicon.state(state))) {
        if (base + child.lookahead >= room) break;
        const uint32_t key = std::min(swipes_->key_of_symbol[child.symbol], no_key);
        const float borrowed = swipes_->symbol_costs[child.symbol];
        const float floor = base + child.lookahead + borrowed, spatial = from.spatial + borrowed;
        const auto attempt = [&](const Moves& moves) {
            attempts_.add_if(floor < moves.room, {child.id, prefix, parent, moves.first, spatial,
                                                  floor, visit_here.miss});
        };
        const auto stay = [&](float cost, Fate fate) {
            const float score = floor + cost + here.rest;
            waiting_[here.stop].add_if(
                floor + cost < room_here,
                {child.id, prefix, from.visit, parent, spatial + cost, score, from.credit, fate});
        };
        const Moves& moves = moves_by_key_[key];
        attempt(moves);
        if (floor < confused_moves_.room && graph_->is_vowel(key)) attempt(confused_moves_);
        if (key == key_here)
            stay(doubled, Fate::kSwiped);
        else if (floor + left_out < room_here && moves.cheapest > left_out && key != no_key)
            stay(left_out, Fate::kLeftOut);
    }
}

// An attempt queues the next one for its letter. So all are made in one loop, whose only
// unpredictable branch is the rare one that lowers a cutoff.
void Walk::make_attempts() {
    const float wobble = tokens_.size() == 1 ? 0 : swipes_->weights.wobble;
    const float credit_for_confusion = credit_on(swipes_->weights.confused);
    for (size_t at = 0; at < attempts_.size(); ++at) {
        const Attempt attempt = attempts_[at];
        const Move& move = moves_[attempt.move];
        const float cost = move.cost + wobble * coarse_wobble(attempt.miss, move.miss);
        const float score = attempt.floor + cost + move.rest;
        const Token& parent = tokens_[attempt.parent];
        const bool wanted = (score < cutoff(move.stop)) & (move.visit != parent.visit);
        const bool confused = attempt.move >= first_confused_;
        const Fate fate = confused ? Fate::kConfused : Fate::kSwiped;
        const float credit = parent.credit + confused * credit_for_confusion;
        waiting_[move.stop].add_if(wanted,
                                   {attempt.state, attempt.prefix, move.visit, attempt.parent,
                                    attempt.spatial + cost, score, credit, fate});
        if (score + beam_ < cutoffs_[move.stop] && wanted) tighten(move.stop, score + beam_);
        attempts_.add_if(move.next != kNone,
                         {attempt.state, attempt.prefix, attempt.parent, move.next, attempt.spatial,
                          attempt.floor, attempt.miss});
    }
    attempts_.clear();
}

void Walk::expand_roots(uint32_t parent, uint32_t binding_class, uint32_t prefix) {
    for (const Lexicon& lexicon : vocabulary_->lexicons())
        expand(parent, lexicon.root(binding_class), prefix);
}

// The price of going on within the stroke, after this unit.
float Walk::word_break(uint32_t prefix, const Lexicon::Exit& exit) const {
    if (prefixes_[prefix].needs_common_word) return kImpossible;
    if (exit.right_class != 0) return 0;
    if (swipes_->word_break != kImpossible) return swipes_->word_break;
    return prefix == 0 && exit.estimate < kCommonWord ? swipes_->common_word_break : kImpossible;
}

uint32_t Walk::extend(uint32_t prefix, const Lexicon::Exit& exit) {
    uint32_t& index = prefix_index_[pack(prefix, exit.unit)];
    if (index == kNone) {
        index = count(prefixes_);
        const auto [cost, state] = step(prefix, exit);
        const Prefix before = prefixes_[prefix];
        const float price = word_break(prefix, exit);
        const bool common = exit.right_class == 0 && swipes_->word_break == kImpossible;
        prefixes_.push_back({prefix, exit, state, before.language + cost + price,
                             before.word_breaks + price, common ? credit_on(price) : 0, common});
    }
    return index;
}

void Walk::expand_next_units(uint32_t id) {
    const Token token = tokens_[id];
    const Lexicon& lexicon = vocabulary_->of(token.state);
    const Lexicon::State state = lexicon.state(token.state);
    const VisitGraph::Prices& here = graph_->prices(token.visit);
    const float least_break = std::min(
        swipes_->word_break, swipes_->common_word_break - credit_on(swipes_->common_word_break));
    if (token.score + least_break >= cutoffs_[here.stop] && !state.has_spaceless_exit()) return;

    const float base = token.spatial + prefixes_[token.prefix].language - token.credit;
    for (const Lexicon::Exit exit : lexicon.exits(state)) {
        const float room = cutoffs_[here.stop] - (base + exit.estimate + here.rest);
        if (room <= 0) break;
        const float price = word_break(token.prefix, exit);
        if (price - credit_on(price) < room && !vocabulary_->is_blocked(exit.unit))
            expand_roots(id, exit.right_class, extend(token.prefix, exit));
    }
}

}  // namespace keyfst
