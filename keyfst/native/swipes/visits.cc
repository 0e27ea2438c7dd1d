#include "native/swipes/visits.h"

#include <algorithm>
#include <cstring>

namespace keyfst {
namespace {

// How far from a key, in key widths, the finger may be and still mean it.
constexpr float kReachAtEnds = 3.0f, kReach = 2.1f;
// One move skips at most this many stops, and none whose skipping costs more than this.
constexpr uint32_t kMostSkipped = 64;
constexpr float kDearestWay = 28;

KEYFST_VECTORISED void square_distances(View<Trace::Site> sites, View<Point> centres,
                                        float* __restrict distances) {
    for (const Trace::Site& site : sites)
        for (const Point centre : centres) *distances++ = (site.at - centre).dot(site.at - centre);
}

}  // namespace

void VisitGraph::build(const Trace& trace, const SwipeModel& swipes) {
    trace_ = &trace;
    swipes_ = &swipes;
    find_visits();
    price_rests();
}

// A key can be meant at any landmark near it, or where the finger passes closest to it.
void VisitGraph::find_visits() {
    const std::vector<Trace::Site>& sites = trace_->sites;
    const std::vector<Point>& centres = swipes_->centres;
    const uint32_t last = count(sites) - 1, keys = count(centres);
    distances_.resize(sites.size() * keys);
    meant_.resize(keys);
    is_letter_.assign(keys, 0);
    for (const uint32_t key : swipes_->key_of_symbol)
        if (key != kNone) is_letter_[key] = 1;
    is_vowel_.assign(keys + 1, 0);
    for (const uint32_t key : swipes_->vowels) is_vowel_[key] = 1;
    square_distances(sites, centres, distances_.data());
    stops_.clear();
    visits_.clear();
    prices_.clear();
    for (uint32_t site = 0; site <= last; ++site) {
        const float reach = site == 0 || site == last ? kReachAtEnds : kReach;
        const bool landmark = sites[site].landmark;
        const float* here = &distances_[site * keys];
        const float *before = landmark ? here : here - keys, *after = landmark ? here : here + keys;
        const uint8_t* is_letter = is_letter_.data();
        uint8_t* __restrict meant = meant_.data();
        for (uint32_t key = 0; key < keys; ++key)
            meant[key] = is_letter[key] & (here[key] <= reach * reach) &
                         (landmark | ((here[key] < before[key]) & (here[key] <= after[key])));

        const uint32_t first = size();
        for (uint32_t key = 0; key < keys; ++key) {
            const void* next = std::memchr(meant + key, 1, keys - key);
            if (next == nullptr) break;
            key = static_cast<uint32_t>(static_cast<const uint8_t*>(next) - meant);
            visits_.push_back({key, site, centres[key], sites[site].at - centres[key]});
            const auto arrival = [&](auto add) { coarse_arrival(*trace_, visits_.back(), add); };
            prices_.push_back({count(stops_), weigh(arrival)});
        }
        if (size() == first) continue;
        stops_.push_back({site, first, size()});
        float nearest = kImpossible;
        for (uint32_t key = 0; key < keys; ++key)
            nearest = std::min(nearest, is_letter[key] ? here[key] : kImpossible);
        for (uint32_t id = first; id < size(); ++id) {
            const uint32_t key = visits_[id].key;
            visits_[id].nearest = std::sqrt(nearest);
            prices_[id].is_clear_vowel = landmark & is_vowel_[key] & (here[key] == nearest);
        }
    }
}

// Backwards from the end. Leaving out the wobble makes this quick, and keeps it optimistic.
void VisitGraph::price_rests() {
    ways_.clear();
    for (uint32_t from = count(stops_); from-- > 0;) {
        Stop& stop = stops_[from];
        float going_on = kImpossible;
        stop.first_way = count(ways_);
        for (uint32_t to = from; to < std::min(count(stops_), from + kMostSkipped); ++to) {
            const float way =
                weigh([&](auto add) { coarse_way(*trace_, stop.site, stops_[to].site, add); });
            if (way > kDearestWay && to > from + 1) break;
            ways_.push_back(way);
            going_on = std::min(going_on, way + stops_[to].onward);
        }
        stop.last_way = count(ways_);
        const float lift = weigh([&](auto add) { coarse_lift(*trace_, stop.site, add); });
        for (uint32_t id = stop.first_visit; id < stop.last_visit; ++id) {
            Prices& prices = prices_[id];
            prices.start = weigh([&](auto add) { coarse_start(*trace_, visits_[id], add); });
            prices.end = weigh([&](auto add) { coarse_end(*trace_, visits_[id], add); });
            prices.lift = lift;
            prices.rest = std::min({prices.end, lift, going_on});
            stop.onward = std::min(stop.onward, prices.arrival + prices.rest);
        }
    }
}

}  // namespace keyfst
