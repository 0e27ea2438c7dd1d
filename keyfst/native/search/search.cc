#include "native/search/search.h"

#include <algorithm>
#include <tuple>

namespace keyfst {

// A detour's readings have yet to pay for the input that follows, so its beam is narrower.
constexpr float kRivalShare = 0.9f;
// A node's beam shrinks by this factor each time that it has taken this many arcs.
constexpr uint32_t kArcsPerNarrowing = 1000;
constexpr float kNarrowing = 0.75f;
// The search's share of memory, and its beams when it has used that, and half as much again.
constexpr size_t kBytesAtFirst = 60'000'000, kBytesPerPosition = 2000;
constexpr Beam kThriftyBeam{9, 100, 8}, kFrugalBeam{3, 10, 2};

Search::Search(const Model& model, Beam beam) : model_(model), wanted_beam_(beam) {
    // Enough for a short input, which would otherwise spend much of its time growing these.
    tokens_.reserve(512);
    lattice_.arcs.reserve(512);
    lattice_.junctions.reserve(256);
    members_.reserve(128);
    arrivals_.reserve(64);
    sequels_.assign(model.lexicon.class_count(), 0);
    for (uint32_t root = 1; root < sequels_.size(); ++root)
        sequels_[root] = model.lexicon.state(root).lookahead;
    if (model.lexicon.is_spaced() && sequels_.size() > 1)
        cheapest_sequel_ = *std::min_element(sequels_.begin() + 1, sequels_.end());
}

Search::Node Search::start(LmState history, const Vocabulary& vocabulary) {
    require(&vocabulary.model() == &model_ && history < model_.language.state_count(),
            "the vocabulary or the history belongs to another model");
    vocabulary_ = &vocabulary;
    nodes_.clear();
    tokens_.clear();
    origins_.clear();
    members_.clear();
    lattice_.junctions.clear();
    lattice_.arcs.clear();
    open(0);
    arrivals_.push_back({0, lattice_.add_junction(history, 0)});
    return close();
}

void Search::truncate(Node last) {
    const Closed kept = nodes_[last];
    nodes_.resize(last + 1);
    tokens_.resize(kept.tokens);
    origins_.resize(kept.origins);
    members_.resize(kept.members);
    lattice_.junctions.resize(kept.junctions);
    lattice_.arcs.resize(kept.arcs);
}

Beam Search::affordable_beam() const {
    const size_t used = tokens_.size() * sizeof(Token) +
                        lattice_.arcs.size() * sizeof(Lattice::Arc) +
                        lattice_.junctions.size() * sizeof(Lattice::Junction);
    const size_t share = kBytesAtFirst + kBytesPerPosition * position_;
    if (used <= share) return wanted_beam_;
    const Beam most = used <= share + share / 2 ? kThriftyBeam : kFrugalBeam;
    return {std::min(wanted_beam_.width, most.width),
            std::min(wanted_beam_.max_tokens, most.max_tokens),
            std::min(wanted_beam_.max_junctions, most.max_junctions)};
}

void Search::open(uint32_t position) {
    position_ = position;
    beam_ = affordable_beam();
    arcs_until_narrowing_ = kArcsPerNarrowing;
    cutoff_ = kImpossible;
    fresh_.clear();
    arrivals_.clear();
    fruitful_edges_ = 0;
    junction_index_.clear();
}

bool Search::open_detour(uint32_t position, Node rival, Node from, float least_cost) {
    const float cutoff = nodes_[rival].best + kRivalShare * wanted_beam_.width;
    if (nodes_[from].best + least_cost >= cutoff) return false;
    open(position);
    cutoff_ = cutoff;
    return true;
}

View<Search::Token> Search::tokens_at(Node node) const {
    return View(tokens_).slice(node == 0 ? 0 : nodes_[node - 1].tokens, nodes_[node].tokens);
}

View<uint32_t> Search::members(uint32_t origin) const {
    return View(members_).slice(origins_[origin].first, origins_[origin].last);
}

void Search::skip(Node from, float cost, bool only_within_units) {
    ++fruitful_edges_;
    for (const Token& token : tokens_at(from)) {
        if (only_within_units && vocabulary_->of(token.state).root(0) == token.state) continue;
        const float score = token.score + cost;
        fresh_.add_if(score < cutoff_, {token.state, token.origin, token.spatial + cost, score});
        cutoff_ = std::min(cutoff_, score + beam_.width);
    }
}

NgramModel::Step Search::score(LmState state, uint32_t token) const {
    const NgramModel& language = model_.language;
    if (token != kRestart) return language.score(state, token);
    return {state == language.start() ? 0 : language.finish(state), language.start()};
}

void Search::write(Node from, View<Lexicon::Exit> units, float cost, Kind kind, Gap gap) {
    const uint32_t origin = nodes_[from].word_origin;
    if (origin == kNone || cost == kImpossible) return;
    for (const uint32_t member : members(origin)) {
        const bool prunable = !arrivals_.empty();
        float total = lattice_.junctions[member].cost + cost;
        if (prunable && total >= cutoff_) break;
        LmState state = lattice_.junctions[member].state;
        steps_.clear();
        for (const Lexicon::Exit& unit : units) {
            const NgramModel::Step step = score(state, unit.token);
            steps_.push_back({step.cost + unit.cost, step.next});
            total += steps_.back().cost;
            state = step.next;
        }
        if (prunable && total >= cutoff_) continue;

        Lattice::Arc arc{member, kNone, kNone, cost, 0, kind, gap};
        for (size_t at = 0; at + 1 < units.size(); ++at) {
            const uint32_t inner = lattice_.add_junction(steps_[at].next, position_);
            lattice_.add_arc({arc.from, inner, units[at].unit, arc.spatial, steps_[at].cost, kind,
                              units[at].right_class == 0 ? Gap::kNothing : Gap::kSeam});
            arc.from = inner;
            arc.spatial = 0;
        }
        arc.unit = units.back().unit;
        arc.language = steps_.back().cost;
        arrive(arc, state, 0);
    }
}

void Search::copy(Node from, View<uint32_t> tokens, float cost, Kind kind, Gap gap) {
    const uint32_t origin = nodes_[from].word_origin;
    if (origin == kNone || cost == kImpossible) return;
    for (const uint32_t member : members(origin)) {
        NgramModel::Step total{0, lattice_.junctions[member].state};
        for (const uint32_t token : tokens) {
            const NgramModel::Step step = score(total.next, token);
            total = {total.cost + step.cost, step.next};
        }
        if (arrivals_.empty() || lattice_.junctions[member].cost + cost + total.cost < cutoff_)
            arrive({member, kNone, kNone, cost, total.cost, kind, gap}, total.next, 0);
    }
}

float Search::room_to_write(Node from) const {
    const uint32_t origin = nodes_[from].word_origin;
    return origin == kNone || arrivals_.empty() ? kImpossible : cutoff_ - origins_[origin].cost;
}

void Search::arrive(Lattice::Arc arc, LmState state, uint32_t binding_class) {
    uint32_t& junction = junction_index_[pack(binding_class, state)];
    if (junction == kNone) {
        junction = lattice_.add_junction(state, position_);
        arrivals_.push_back({binding_class, junction});
        model_.language.prefetch(state);
    }
    arc.to = junction;
    lattice_.add_arc(arc);
    if (--arcs_until_narrowing_ == 0) {
        arcs_until_narrowing_ = kArcsPerNarrowing;
        cutoff_ -= (1 - kNarrowing) * beam_.width;
        beam_.width *= kNarrowing;
    }
    const float ahead = model_.lexicon.state(binding_class).lookahead;
    cutoff_ = std::min(cutoff_, lattice_.junctions[junction].cost + ahead + beam_.width);
}

// Groups the open node's junctions by binding class, and starts a token at each class's root.
uint32_t Search::add_origins() {
    const auto cost = [&](Arrival arrival) { return lattice_.junctions[arrival.junction].cost; };
    std::sort(arrivals_.begin(), arrivals_.end(), [&](Arrival a, Arrival b) {
        return std::tuple(a.binding_class, cost(a), a.junction) <
               std::tuple(b.binding_class, cost(b), b.junction);
    });
    uint32_t word_origin = kNone;
    for (auto arrival = arrivals_.begin(); arrival != arrivals_.end();) {
        const uint32_t root = arrival->binding_class, first = count(members_);
        const float best = cost(*arrival), ahead = model_.lexicon.state(root).lookahead;
        for (; arrival != arrivals_.end() && arrival->binding_class == root; ++arrival) {
            const uint32_t kept = count(members_) - first;
            if (kept == 0 || (kept < beam_.max_junctions && cost(*arrival) + ahead < cutoff_))
                members_.push_back(arrival->junction);
        }
        if (root == 0) word_origin = count(origins_);
        for (const Lexicon& lexicon : vocabulary_->lexicons()) {
            const uint32_t state = lexicon.root(root);
            fresh_.add_if(true, {state, count(origins_), 0, best + lexicon.state(state).lookahead});
        }
        origins_.push_back({first, count(members_), best});
    }
    return word_origin;
}

// Of the open node's tokens with one origin and state, only the best stays.
void Search::merge_twins() {
    token_index_.clear();
    uint32_t kept = 0;
    for (const Token token : fresh_.view()) {
        uint32_t& twin = token_index_[pack(token.origin, token.state)];
        if (twin == kNone)
            fresh_[twin = kept++] = token;
        else if (token.score < fresh_[twin].score)
            fresh_[twin] = token;
    }
    fresh_.end_at(fresh_.view().begin() + kept);
}

void Search::keep_best_tokens() {
    fresh_.keep([cutoff = cutoff_](const Token& token) { return token.score <= cutoff; });
    if (fresh_.empty()) return;
    Token *const first = &fresh_[0], *last = first + fresh_.size();
    if (fresh_.size() > beam_.max_tokens) {
        const auto better = [](const Token& a, const Token& b) { return a.score < b.score; };
        std::nth_element(first, first + beam_.max_tokens, last, better);
        last = first + beam_.max_tokens;
    }
    // With the best token first, the next node's cutoff is tight from the start.
    Token* best = first;
    float least = kImpossible;
    for (Token* token = first; token != last; ++token) {
        best = token->score < least ? token : best;
        least = std::min(least, token->score);
    }
    std::swap(*first, *best);
    tokens_.insert(tokens_.end(), first, last);
}

Search::Node Search::close() {
    fresh_.keep([cutoff = cutoff_](const Token& token) { return token.score < cutoff; });
    if (fruitful_edges_ > 1) merge_twins();
    end_spaceless_units();
    const uint32_t word_origin = arrivals_.empty() ? kNone : add_origins();
    const size_t first = tokens_.size();
    keep_best_tokens();
    nodes_.push_back({count(tokens_), count(origins_), count(members_), count(lattice_.junctions),
                      count(lattice_.arcs), word_origin,
                      first < tokens_.size() ? tokens_[first].score : kImpossible});
    return count(nodes_) - 1;
}

uint32_t Search::finish(Node last, bool ends_sentence) {
    const uint32_t end = lattice_.add_junction(NgramModel::kNoHistory, position_);
    if (const uint32_t origin = nodes_[last].word_origin; origin != kNone) {
        for (const uint32_t member : members(origin)) {
            const LmState state = lattice_.junctions[member].state;
            const float cost = ends_sentence ? score(state, kRestart).cost : 0;
            lattice_.add_arc({member, end, kNone, 0, cost, Kind::kBlank, Gap::kNothing});
        }
    }
    return end;
}

LmState Search::best_history(Node node) const {
    const uint32_t origin = nodes_[node].word_origin;
    return origin == kNone ? NgramModel::kNoHistory : lattice_.junctions[members(origin)[0]].state;
}

uint32_t Search::best_symbol(Node node) const {
    const View<Token> tokens = tokens_at(node);
    if (tokens.empty()) return kNone;
    const Lexicon& lexicon = vocabulary_->of(tokens[0].state);
    return lexicon.is_root(tokens[0].state) ? kNone : lexicon.state(tokens[0].state).symbol;
}

}  // namespace keyfst
