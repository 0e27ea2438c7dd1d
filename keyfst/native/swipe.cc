#include "swipe.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace keyfst {
namespace {

// How far from a key, in key widths, the finger may be and still mean it.
constexpr float kReachAtEnds = 3.0f, kReach = 2.1f;
// Bounds the work on a scribble that fits nothing, for each nat of beam.

constexpr float kTokensPerNat = 2;
constexpr float kWidestBeam = 60;
constexpr float kMoveBeam = 1.5f;  // the most that one move may cost, in beams

// The first walk's beam; the second's; and how far above the first's best the second looks.
constexpr float kFirstTry = 0.72f, kSecondTry = 2, kRivalMargin = 0.7f;  // in beams
constexpr float kPoorScore = 14, kPoorScorePerKey = 0.5f;  // nats; and per key width swiped

}  // namespace

View<SwipeReader::Reading> SwipeReader::read(View<Touch> touches, const Vocabulary& vocabulary,
                                             const SwipeModel& swipes, float beam, size_t limit) {
    vocabulary_ = &vocabulary;
    swipes_ = &swipes;
    trace_.resample(touches);
    find_visits();
    // Most swipes are easy. Only a poor best reading suggests that a better one was pruned.
    beam = std::min(beam, kWidestBeam);
    walk(kFirstTry * beam, kImpossible);
    const float best = cutoffs_.back() - beam_, length = trace_.spacing * trace_.sites.size();
    if (best > kPoorScore + kPoorScorePerKey * length)
        walk(kSecondTry * beam, best + kRivalMargin * beam);
    rescore(limit);
    return View(readings_).slice(0, reading_count_);
}

template <typename Features>
float SwipeReader::weigh(Features features) const {
    float cost = 0;
    features([&](Coarse feature, float value) { cost += swipes_->weights[feature] * value; });
    return cost;
}

// A key can be meant at any landmark near it, or where the finger passes closest to it.
void SwipeReader::find_visits() {
    const std::vector<Trace::Site>& sites = trace_.sites;
    const uint32_t last = count(sites) - 1, keys = count(swipes_->centres);
    distances_.resize(sites.size() * keys);
    for (uint32_t i = 0; i <= last; ++i) {
        for (uint32_t key = 0; key < keys; ++key) {
            const Point miss = sites[i].at - swipes_->centres[key];
            distances_[i * keys + key] = miss.dot(miss);
        }
    }
    visits_.clear();
    first_visits_.assign(1, 0);
    arrival_costs_.clear();
    for (uint32_t i = 0; i <= last; ++i) {
        const float reach = i == 0 || i == last ? kReachAtEnds : kReach;
        for (uint32_t key = 0, at = i * keys; key < keys; ++key, ++at) {
            if (distances_[at] > reach * reach) continue;
            if (!sites[i].landmark &&
                (distances_[at] >= distances_[at - keys] || distances_[at] > distances_[at + keys]))
                continue;
            visits_.push_back({key, i, swipes_->centres[key], sites[i].at - swipes_->centres[key]});
            arrival_costs_.push_back(
                weigh([&](auto add) { coarse_arrival(trace_, visits_.back(), add); }));
        }
        first_visits_.push_back(count(visits_));
    }
}

// Stops where one move would skip more of the trace than the beam allows.
void SwipeReader::find_ways(uint32_t site) {
    way_costs_.clear();
    for (uint32_t to = site; to < trace_.sites.size(); ++to) {
        const float cost = weigh([&](auto add) { coarse_way(trace_, site, to, add); });
        if (cost > beam_ && to > site) break;
        way_costs_.push_back(cost);
    }
}

// No token at `from` is better than `best_score`, so a move that it cannot afford is dropped.
void SwipeReader::find_moves(uint32_t from, float best_score, Moves& moves) const {
    moves.from = from;
    moves.list.clear();
    moves.by_key.assign(swipes_->centres.size(), {});
    const auto offer = [&](uint32_t to, float cost) {
        if (cost > kMoveBeam * beam_) return;
        Moves::ToKey& to_key = moves.by_key[visits_[to].key];
        moves.list.push_back({to, visits_[to].site, to_key.first, cost});
        to_key = {count(moves.list) - 1, std::min(to_key.best, cost)};
    };
    if (from == kNone) {
        for (uint32_t to = 0; to < visits_.size(); ++to)
            offer(to, weigh([&](auto add) { coarse_start(trace_, visits_[to], add); }));
        return;
    }
    const Visit& source = visits_[from];
    moves.end_cost = weigh([&](auto add) { coarse_end(trace_, source, add); });
    offer(from, swipes_->weights[kDoubled]);
    for (uint32_t to = first_visits_[source.site];
         to < first_visits_[source.site + way_costs_.size()]; ++to) {
        const Visit& target = visits_[to];
        const float cost = way_costs_[target.site - source.site] + arrival_costs_[to];
        if (to != from && best_score + cost < cutoffs_[target.site])
            offer(to, cost + weigh([&](auto add) { coarse_pair(source, target, add); }));
    }
}

// Costs only grow along the trace, so a good score at one site also bounds all earlier sites.
void SwipeReader::tighten(uint32_t site, float score) {
    const float cutoff = score + beam_;
    for (uint32_t at = site + 1; at-- > 0 && cutoff < cutoffs_[at];) cutoffs_[at] = cutoff;
}

void SwipeReader::add_token(const Token& token) {
    uint32_t& index =
        token_index_[mix(pack(token.prefix, token.state), uint64_t{token.visit} << 48)];
    if (index != kNone) {
        if (tokens_[index].score <= token.score) return;
        tokens_[index].score = kImpossible;
    }
    index = count(tokens_);
    const uint32_t site = visits_[token.visit].site;
    waiting_[site].push_back(index);
    tokens_.push_back(token);
    tighten(site, token.score);
}

void SwipeReader::expand(uint32_t parent, uint32_t state, uint32_t prefix, const Moves& moves) {
    const Lexicon& lexicon = vocabulary_->of(state);
    const Token from =
        parent == kNone ? Token{state, prefix, kNone, kNone, 0, 0, true} : tokens_[parent];
    const uint32_t site = parent == kNone ? 0 : visits_[from.visit].site;
    const float base = from.spatial + prefixes_[prefix].language;
    const float left_out = from.left_out ? kImpossible : swipes_->weights[kLeftOut];
    const float& loosest = cutoffs_[site + way_costs_.size() - 1];
    for (const Lexicon::State& child : lexicon.children(lexicon.state(state))) {
        if (base + child.lookahead >= loosest) break;
        const uint32_t key = swipes_->key_of_symbol[child.symbol];
        if (key == kNone) continue;
        const float borrowed = swipes_->symbol_costs[child.symbol];
        const Moves::ToKey to_key = moves.by_key[key];
        const float floor = base + child.lookahead + borrowed;
        const float spatial = from.spatial + borrowed;
        if (to_key.best > left_out && floor + left_out < cutoffs_[site] && child.fanout > 0)
            add_token({lexicon.id(child), prefix, from.visit, parent, spatial + left_out,
                       floor + left_out, true});
        if (floor + to_key.best >= loosest) continue;
        __builtin_prefetch(lexicon.children(child).begin());
        for (uint32_t at = to_key.first; at != kNone; at = moves.list[at].next) {
            const Move& move = moves.list[at];
            if (floor + move.cost < cutoffs_[move.site])
                add_token({lexicon.id(child), prefix, move.visit, parent, spatial + move.cost,
                           floor + move.cost});
        }
    }
}

void SwipeReader::expand_roots(uint32_t parent, uint32_t binding_class, uint32_t prefix,
                               const Moves& moves) {
    for (const Lexicon& lexicon : vocabulary_->lexicons())
        expand(parent, lexicon.root(binding_class), prefix, moves);
}

uint32_t SwipeReader::extend(uint32_t prefix, const Lexicon::Exit& exit) {
    uint32_t& index = prefix_index_[pack(prefix, exit.unit)];
    if (index == kNone) {
        index = count(prefixes_);
        const Prefix before = prefixes_[prefix];
        const NgramModel::Step step = vocabulary_->model().language.score(before.state, exit.token);
        const float word_break = exit.right_class == 0 ? swipes_->word_break : 0;
        prefixes_.push_back(
            {prefix, exit, step.next, before.language + step.cost + exit.cost + word_break});
    }
    return index;
}

void SwipeReader::end_units(uint32_t id, const Moves& moves) {
    const Token token = tokens_[id];
    const Prefix prefix = prefixes_[token.prefix];
    const uint32_t site = visits_[token.visit].site, finished = count(trace_.sites);
    const float base = token.spatial + prefix.language;
    const Lexicon& lexicon = vocabulary_->of(token.state);
    for (Lexicon::Exit exit : lexicon.exits(lexicon.state(token.state))) {
        if (base + exit.estimate >= cutoffs_[site]) break;
        exit.unit = lexicon.unit(exit);
        if (vocabulary_->is_blocked(exit.unit)) continue;
        if (exit.right_class != 0 || base + exit.estimate + swipes_->word_break < cutoffs_[site])
            expand_roots(id, exit.right_class, extend(token.prefix, exit), moves);
        if (exit.right_class != 0 || token.left_out || moves.end_cost > kMoveBeam * beam_) continue;
        const float score = base + moves.end_cost + exit.cost +
                            vocabulary_->model().language.score(prefix.state, exit.token).cost;
        if (score >= cutoffs_[finished]) continue;
        endings_.push_back({id, exit, token.spatial + moves.end_cost, score});
        tighten(finished, score);
    }
}

// No reading may score above `bound`.
void SwipeReader::walk(float beam, float bound) {
    beam_ = beam;
    const uint32_t sites = count(trace_.sites);
    tokens_.clear();
    endings_.clear();
    token_index_.clear();
    prefix_index_.clear();
    prefixes_.assign(1, {kNone, {}, NgramModel::kNoHistory, 0});
    cutoffs_.assign(sites + 1, bound);
    if (waiting_.size() < sites) waiting_.resize(sites);
    for (std::vector<uint32_t>& tokens : waiting_) tokens.clear();
    moves_.resize(swipes_->centres.size());
    if (moves_.empty()) return;
    for (Moves& moves : moves_) moves.from = kNone;

    way_costs_.resize(sites);
    find_moves(kNone, 0, moves_[0]);
    expand_roots(kNone, 0, 0, moves_[0]);
    const size_t most = static_cast<size_t>(kTokensPerNat * beam_) + 1;
    for (uint32_t site = 0; site < sites; ++site) {
        std::vector<uint32_t>& waiting = waiting_[site];
        const auto dead = [&](uint32_t id) { return tokens_[id].score >= cutoffs_[site]; };
        waiting.erase(std::remove_if(waiting.begin(), waiting.end(), dead), waiting.end());
        if (waiting.empty()) continue;
        std::sort(waiting.begin(), waiting.end(), [&](uint32_t a, uint32_t b) {
            return std::pair(tokens_[a].score, a) < std::pair(tokens_[b].score, b);
        });
        if (waiting.size() > most) {
            cutoffs_[site] = tokens_[waiting[most]].score;
            waiting.resize(most);
        }
        find_ways(site);
        const float best_score = tokens_[waiting[0]].score;
        // Letters that share this site join the queue as it is served.
        for (size_t next = 0; next < std::min(waiting.size(), 3 * most); ++next) {
            const uint32_t id = waiting[next];
            if (dead(id)) continue;
            const Token token = tokens_[id];
            Moves& moves = moves_[visits_[token.visit].key];
            if (moves.from != token.visit) find_moves(token.visit, best_score, moves);
            expand(id, token.state, token.prefix, moves);
            end_units(id, moves);
        }
    }
}

void SwipeReader::rescore(size_t limit) {
    std::sort(endings_.begin(), endings_.end(), [](const Ending& a, const Ending& b) {
        return std::tuple(a.score, a.token, a.exit.unit) <
               std::tuple(b.score, b.token, b.exit.unit);
    });
    reading_count_ = 0;
    IndexMap &seen_units = prefix_index_, &seen_visits = token_index_;
    seen_units.clear();
    seen_visits.clear();
    for (const Ending& ending : endings_) {
        if (reading_count_ == limit || ending.score >= cutoffs_.back()) break;
        const uint32_t prefix = tokens_[ending.token].prefix;
        if (std::exchange(seen_units[pack(prefix, ending.exit.unit)], 0) != kNone) continue;
        if (readings_.size() == reading_count_) readings_.emplace_back();
        Reading& reading = readings_[reading_count_];

        reading.units.assign(1, ending.exit);
        for (uint32_t at = prefix; at != 0; at = prefixes_[at].rest)
            reading.units.push_back(prefixes_[at].exit);
        std::reverse(reading.units.begin(), reading.units.end());
        reading.visits.clear();
        reading.left_out = 0;
        uint64_t alignment = 1;
        for (uint32_t at = ending.token; at != kNone; at = tokens_[at].parent) {
            reading.left_out += tokens_[at].left_out;
            if (tokens_[at].left_out) continue;
            reading.visits.push_back(visits_[tokens_[at].visit]);
            alignment = mix(alignment, tokens_[at].visit);
        }
        std::reverse(reading.visits.begin(), reading.visits.end());

        // Words that differ only in case, accents or analysis share one alignment.
        uint32_t& twin = seen_visits[alignment];
        if (twin == kNone) twin = static_cast<uint32_t>(reading_count_);
        reading.fine = twin == reading_count_
                           ? swipes_->rescorer.cost(fine_.of(trace_, reading.visits))
                           : readings_[twin].fine;
        reading.cost = swipes_->scale * (ending.spatial + reading.fine);
        for (size_t at = 0; at + 1 < reading.units.size(); ++at)
            if (reading.units[at].right_class == 0) reading.cost += swipes_->word_break;
        ++reading_count_;
    }
}

}  // namespace keyfst
