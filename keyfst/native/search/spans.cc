#include "native/search/spans.h"

#include <algorithm>

namespace keyfst {

// Roughly what the language model charges for one more symbol.
constexpr float kSymbolCost = 5;
constexpr float kNarrowestBeam = 3;
// Past so many tokens and spans, and so many more for each node, the beam is no wider than this.
constexpr size_t kRecordsAtFirst = 1'000'000, kRecordsPerNode = 200;
constexpr float kThriftyBeam = 6;
constexpr size_t kMostIndexedChildren = 1024;

FirstSteps::FirstSteps(const Lexicon& lexicon) : symbols_(lexicon.symbol_count()) {
    std::vector<Lexicon::State> parents{lexicon.state(0)};
    for (const Lexicon::State child : lexicon.children(parents[0]))
        if (parents.size() <= kMostIndexedChildren) parents.push_back(child);
    children_ = parents.size() - 1;
    if (children_ > 0) first_child_ = parents[1].id;
    steps_.resize(parents.size() * symbols_);
    for (size_t row = 0; row < parents.size(); ++row)
        for (const Lexicon::State child : lexicon.children(parents[row]))
            steps_[row * symbols_ + child.symbol] = {child.id, child.lookahead};
}

Spans::Spans(const Vocabulary& vocabulary, const FirstSteps& first_steps)
    : vocabulary_(vocabulary),
      first_steps_(first_steps),
      readings_(vocabulary.model().lexicon.symbol_count(), kImpossible) {}

void Spans::find(View<Edge> edges, uint32_t length, float beam, float longest_detour,
                 const std::function<void()>& pause) {
    nodes_.assign(size_t{length} + 1, {});
    tokens_.clear();
    spans_.clear();
    weigh_edges(edges, longest_detour);
    nodes_[0].forward = nodes_[length].backward = 0;
    for (uint32_t node = 1, at = 0; node <= length; ++node) {
        pause();
        open(node, beam);
        for (; at < edges.size() && edges[at].to == node; ++at)
            if (edge_costs_[at] < kImpossible)
                edges[at].symbols ? read(edges[at]) : pass(edges[at]);
        close(node);
    }
    for (uint32_t node = length; node > 0; --node)
        for (const Span& span : into(node))
            lower(nodes_[span.from].backward, span.spatial + span.estimate + nodes_[node].backward);
}

void Spans::weigh_edges(View<Edge> edges, float longest_detour) {
    const size_t token_count = vocabulary_.model().language.vocabulary_size();
    nodes_.front().rough_forward = nodes_.back().rough_backward = 0;
    edge_costs_.clear();
    for (const Edge& edge : edges) {
        require(edge.to < nodes_.size() && (edge.token == kNone || edge.token < token_count) &&
                    (!edge.symbols || edge.symbols->highest_symbol() < readings_.size()),
                "an edge does not belong to this input or this model");
        const float own = edge.symbols ? edge.symbols->least() + kSymbolCost : copying_cost(edge);
        edge_costs_.push_back(edge.cost + own);
        lower(nodes_[edge.to].rough_forward, nodes_[edge.from].rough_forward + edge_costs_.back());
    }
    const float dearest = nodes_.back().rough_forward + longest_detour;
    for (size_t at = edges.size(); at-- > 0;) {
        Node& source = nodes_[edges[at].from];
        const float onward = edge_costs_[at] + nodes_[edges[at].to].rough_backward;
        lower(source.rough_backward, onward);
        if (!(source.rough_forward + onward < dearest)) edge_costs_[at] = kImpossible;
    }
}

float Spans::copying_cost(const Edge& edge) const {
    return edge.copies() ? vocabulary_.model().language.unigram_cost(edge.token) : 0;
}

// Tokens are only compared within a node, which cannot see that others have skipped it. So its beam
// is narrower by as much as the best way through it looks dearer than the best way of all.
void Spans::open(uint32_t node, float beam) {
    if (tokens_.size() + spans_.size() > kRecordsAtFirst + kRecordsPerNode * node)
        lower(beam, kThriftyBeam);
    const float detour =
        nodes_[node].rough_forward + nodes_[node].rough_backward - nodes_[0].rough_backward;
    width_ = std::fmax(beam - detour, std::min(beam, kNarrowestBeam));
    cutoff_ = kImpossible;
    fresh_.clear();
    token_index_.clear();
}

View<Spans::Token> Spans::tokens_at(uint32_t node) const {
    return View(tokens_).slice(node == 0 ? 0 : nodes_[node - 1].tokens, nodes_[node].tokens);
}

void Spans::pass(const Edge& edge) {
    const Kind kind = edge.copies() ? Kind::kVerbatim : Kind::kBlank;
    spans_.push_back({edge.from, kind, edge.token, edge.cost, copying_cost(edge)});
    if (edge.copies()) return;
    for (const Token& token : tokens_at(edge.from))
        add_token(
            {token.state, token.from, token.spatial + edge.cost, token.score + edge.cost, false});
}

void Spans::read(const Edge& edge) {
    const View<SymbolCosts::Choice> choices = edge.symbols->choices();
    for (const auto [symbol, cost] : choices) readings_[symbol] = cost;
    const float least = edge.cost + edge.symbols->least();
    for (const Token& token : tokens_at(edge.from))
        if (token.score + least < cutoff_) read_from(token, edge);
    if (const float before = nodes_[edge.from].forward; before < kImpossible)
        for (const Lexicon& lexicon : vocabulary_.lexicons())
            read_from({lexicon.root(0), edge.from, 0, before, false}, edge);
    for (const SymbolCosts::Choice& choice : choices) readings_[choice.symbol] = kImpossible;
}

void Spans::read_from(const Token& token, const Edge& edge) {
    const float spatial = token.spatial + edge.cost, base = nodes_[token.from].forward + spatial;
    const auto step = [&](uint32_t child, float lookahead, float reading) {
        add_token({child, token.from, spatial + reading, base + lookahead + reading, true});
    };
    if (const FirstSteps::Step* steps = first_steps_.from(token.state)) {
        for (const auto [symbol, cost] : edge.symbols->choices()) {
            if (token.score + edge.cost + cost >= cutoff_) break;
            step(steps[symbol].state, steps[symbol].lookahead, cost);
        }
        return;
    }
    const Lexicon& lexicon = vocabulary_.of(token.state);
    for (const Lexicon::State child : lexicon.children(lexicon.state(token.state))) {
        if (base + child.lookahead >= cutoff_) break;
        step(child.id, child.lookahead, readings_[child.symbol]);
    }
}

inline void Spans::add_token(Token token) {
    if (!(token.score < cutoff_)) return;
    lower(cutoff_, token.score + width_);
    uint32_t& index = token_index_[pack(token.from, token.state)];
    if (index == kNone) {
        index = count(fresh_);
        fresh_.push_back(token);
    } else if (token.score < fresh_[index].score) {
        fresh_[index] = token;
    }
}

void Spans::close(uint32_t node) {
    const auto pruned = [&](const Token& token) { return token.score >= cutoff_; };
    fresh_.erase(std::remove_if(fresh_.begin(), fresh_.end(), pruned), fresh_.end());
    for (const Token& token : fresh_) {
        const Lexicon& lexicon = vocabulary_.of(token.state);
        lexicon.prefetch_family(lexicon.state(token.state));
    }
    for (const Token& token : fresh_) {
        if (vocabulary_.of(token.state).state(token.state).has_children()) tokens_.push_back(token);
        if (!token.has_just_read) continue;
        if (const float estimate = cheapest_word(token.state); estimate < kImpossible)
            spans_.push_back({token.from, Kind::kWord, token.state, token.spatial, estimate});
    }
    nodes_[node].tokens = count(tokens_);
    nodes_[node].spans = count(spans_);
    for (const Span& span : into(node))
        lower(nodes_[node].forward, nodes_[span.from].forward + span.spatial + span.estimate);
}

float Spans::cheapest_word(uint32_t state) const {
    const Lexicon& lexicon = vocabulary_.of(state);
    for (const Lexicon::Exit exit : lexicon.exits(lexicon.state(state)))
        if (!vocabulary_.is_blocked(exit.unit)) return exit.estimate;
    return kImpossible;
}

}  // namespace keyfst
