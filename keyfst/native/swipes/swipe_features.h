// How well a swipe fits a sequence of keys. Every feature is relative geometry or timing: none
// can tell which word or key it is looking at.
#pragma once

#include <array>

#include "native/swipes/min_jerk.h"
#include "native/swipes/trace.h"

namespace keyfst {

// A key, and the site of the trace at which the finger meant it.
struct Visit {
    uint32_t key, site;
    Point centre, miss;  // of the key, and from there to the site
};

// The coarse model: features that are never negative, weighted and summed along the word, and
// cheap enough for the walk through the lexicon.
enum Coarse {
    kFirstMissX,
    kFirstMissY,
    kLeadIn,
    kLetter,
    kMissX,
    kMissY,
    kHurried,
    kStraight,
    kWobble,
    kDetour,
    kSkippedCorners,
    kSkippedPauses,
    kSharedSite,
    kDoubled,
    kLeftOut,
    kLastMissX,
    kLastMissY,
    kTail,
    kCoarseCount,
};
using CoarseVector = std::array<float, kCoarseCount>;

// Quadratic near zero and linear far out, so that one sloppy letter is not fatal.
inline float soft(float error) { return std::sqrt(error * error + 0.25f) - 0.5f; }

// These call `add(feature, value)`, so one definition serves both scoring and fitting.
template <typename Add>
void coarse_start(const Trace& trace, const Visit& first, Add add) {
    add(kFirstMissX, soft(first.miss.x));
    add(kFirstMissY, soft(first.miss.y));
    add(kLeadIn, soft(first.site * trace.spacing));
}

template <typename Add>
void coarse_way(const Trace& trace, uint32_t from_site, uint32_t to_site, Add add) {
    if (from_site == to_site) return add(kSharedSite, 1);
    const Trace::Site &a = trace.sites[from_site], &b = trace.sites[to_site];
    add(kDetour, soft((to_site - from_site) * trace.spacing - (b.at - a.at).length()));
    add(kSkippedCorners, b.corners_before - a.corners_before - a.corner);
    add(kSkippedPauses, b.pauses_before - a.pauses_before - a.pause);
}

template <typename Add>
void coarse_arrival(const Trace& trace, const Visit& visit, Add add) {
    const Trace::Site& site = trace.sites[visit.site];
    add(kLetter, 1);
    add(kMissX, soft(visit.miss.x));
    add(kMissY, soft(visit.miss.y));
    if (visit.site + 1 == trace.sites.size()) return;
    add(kHurried, site.slowness < 1 ? 1 - site.slowness : 0);
    add(kStraight, site.turn < 0.5f ? 1 - 2 * site.turn : 0);
}

// A move that is no doubled letter costs its way, its arrival, and this change in the miss.
inline float coarse_wobble(Point from, Point to) {
    return std::sqrt((to - from).dot(to - from) + 0.25f) - 0.5f;
}

template <typename Add>
void coarse_end(const Trace& trace, const Visit& last, Add add) {
    const Point miss = trace.sites.back().at - last.centre;
    add(kLastMissX, soft(miss.x));
    add(kLastMissY, soft(miss.y));
    add(kTail, soft((count(trace.sites) - 1 - last.site) * trace.spacing));
}

CoarseVector coarse_features(const Trace& trace, View<Visit> visits, uint32_t left_out);

// The fine model's input: one row for each letter, which compares the trace around it with the
// minimum-jerk trajectory through the word's keys.
constexpr size_t kFineCount = 36;
using FineVector = std::array<float, kFineCount>;

class FineFeatures {
public:
    View<FineVector> of(const Trace& trace, View<Visit> visits);

private:
    MinimumJerk ideal_;
    std::vector<Point> knots_;
    std::vector<float> durations_;
    std::vector<FineVector> rows_;
};

// The fine model: a perceptron with two hidden layers, whose outputs are summed over the letters.
struct Rescorer {
    static constexpr size_t kWide = 32, kNarrow = 16;
    // In each layer the last row is the bias.
    std::array<std::array<float, kWide>, kFineCount + 1> input{};
    std::array<std::array<float, kNarrow>, kWide + 1> hidden{};
    std::array<std::array<float, 1>, kNarrow + 1> output{};

    float cost(View<FineVector> letters) const;
};

}  // namespace keyfst
