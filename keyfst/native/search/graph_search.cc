#include "native/search/graph_search.h"

#include <tuple>

namespace keyfst {

// With more offers than this at a node, they are gathered again in a beam narrowed by this factor.
constexpr size_t kMostOffers = 20'000;
constexpr float kNarrowing = 0.75f, kNarrowestBeam = 0.5f, kWidestBeam = 100;
// Past so many arcs, and so many more for each node, the beams are no wider than this.
constexpr size_t kArcsAtFirst = 1'000'000, kArcsPerNode = 100;
constexpr float kThriftyBeam = 3;
// Unigrams judge a detour only roughly, so the beams at its node lose this share of it.
constexpr float kDetourShare = 0.7f;
// The last node's rivals need no following up, and are all that a short input has.
constexpr float kLastWidening = 1.5f;

uint32_t GraphSearch::run(const Graph& graph, uint32_t length, LmState history,
                          const GraphBeam& beam) {
    require(history < vocabulary_.model().language.state_count(), "no such language-model state");
    spans_.find(graph.edges(), length, beam.spans, beam.longest_detour, pause_);
    lattice_.junctions.clear();
    lattice_.arcs.clear();
    lattice_.add_junction(history, 0);
    first_junctions_.assign({0, 1});
    for (uint32_t node = 1; node <= length; ++node) {
        pause_();
        const bool thrifty = lattice_.arcs.size() > kArcsAtFirst + kArcsPerNode * node;
        const float widest = thrifty ? kThriftyBeam : kWidestBeam;
        const float widening = node == length ? kLastWidening : -kDetourShare * spans_.detour(node);
        if (const float width = std::min(beam.width + widening, widest); width > 0) {
            const float least = least_estimate(node);
            float reach = std::clamp(beam.lookups + widening, kNarrowestBeam, widest);
            while (!gather(node, least + reach) && reach > kNarrowestBeam) reach *= kNarrowing;
            settle(node, score() + width, node == length ? kNone : beam.junctions);
        }
        first_junctions_.push_back(count(lattice_.junctions));
    }
    const uint32_t end = lattice_.add_junction(NgramModel::kNoHistory, length);
    for (uint32_t last = first_junctions_[length]; last < end; ++last)
        lattice_.add_arc({last, end, kNone, 0, 0, Kind::kBlank, Gap::kNothing});
    return end;
}

float GraphSearch::least_estimate(uint32_t node) const {
    float least = kImpossible;
    for (const Spans::Span& span : spans_.into(node))
        if (const uint32_t best = first_junctions_[span.from];
            best < first_junctions_[span.from + 1])
            lower(least, lattice_.junctions[best].cost + span.spatial + span.estimate);
    return least;
}

// False if there are too many.
bool GraphSearch::gather(uint32_t node, float cutoff) {
    offers_.clear();
    for (const Spans::Span& span : spans_.into(node)) {
        const uint32_t best = first_junctions_[span.from];
        if (best == first_junctions_[span.from + 1]) continue;
        const float before = lattice_.junctions[best].cost + span.spatial;
        if (before + span.estimate > cutoff) continue;
        if (span.kind != Kind::kWord) {
            offer(span, {kNone, span.label, 0, 0, span.estimate}, cutoff);
            continue;
        }
        const Lexicon& lexicon = vocabulary_.of(span.label);
        for (const Lexicon::Exit word : lexicon.exits(lexicon.state(span.label))) {
            if (before + word.estimate > cutoff) break;
            if (!vocabulary_.is_blocked(word.unit)) offer(span, word, cutoff);
            if (offers_.size() > kMostOffers) return false;
        }
    }
    return true;
}

// Each lookup in G misses the cache, so all are started before any is waited for.
inline void GraphSearch::offer(const Spans::Span& span, const Lexicon::Exit& word, float cutoff) {
    for (uint32_t from = first_junctions_[span.from]; from < first_junctions_[span.from + 1];
         ++from) {
        const Lattice::Junction& junction = lattice_.junctions[from];
        const float before = junction.cost + span.spatial;
        if (before + word.estimate > cutoff) break;
        if (word.token != kNone) vocabulary_.model().language.prefetch(junction.state, word.token);
        offers_.push_back(
            {{from, kNone, word.unit, span.spatial, word.cost, span.kind, Gap::kNothing},
             word.token,
             junction.state,
             before});
    }
}

// Gives the least cost.
float GraphSearch::score() {
    const NgramModel& language = vocabulary_.model().language;
    float least = kImpossible;
    for (Offer& offer : offers_) {
        if (offer.token != kNone) {
            const NgramModel::Step step = language.score(offer.state, offer.token);
            offer.arc.language += step.cost;
            offer.state = step.next;
        }
        lower(least, offer.cost += offer.arc.language);
    }
    return least;
}

void GraphSearch::settle(uint32_t node, float cutoff, uint32_t most_junctions) {
    const auto pruned = [&](const Offer& offer) { return offer.cost > cutoff; };
    offers_.erase(std::remove_if(offers_.begin(), offers_.end(), pruned), offers_.end());
    arrivals_.clear();
    index_.clear();
    for (const Offer& offer : offers_) {
        uint32_t& arrival = index_[offer.state];
        if (arrival == kNone) {
            arrival = count(arrivals_);
            arrivals_.push_back({offer.cost, offer.state});
        }
        lower(arrivals_[arrival].cost, offer.cost);
    }
    std::sort(arrivals_.begin(), arrivals_.end(), [](Arrival a, Arrival b) {
        return std::tie(a.cost, a.state) < std::tie(b.cost, b.state);
    });
    arrivals_.resize(std::min<size_t>(arrivals_.size(), most_junctions));
    index_.clear();
    for (const Arrival& arrival : arrivals_) {
        index_[arrival.state] = lattice_.add_junction(arrival.state, node);
        vocabulary_.model().language.prefetch(arrival.state);
    }
    for (Offer& offer : offers_)
        if ((offer.arc.to = index_[offer.state]) != kNone) lattice_.add_arc(offer.arc);
}

}  // namespace keyfst
