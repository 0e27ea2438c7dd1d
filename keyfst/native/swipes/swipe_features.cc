#include "native/swipes/swipe_features.h"

#include <algorithm>

namespace keyfst {
namespace {

// Keeps an outlier from reaching where the rescorer has seen no data.
float squash(float value) { return value / std::sqrt(1 + value * value / 9); }

// How the trace between two visits departs from one segment of the ideal trajectory.
struct Departure {
    float shape = 0, timing = 0, bulge = 0, top_speed = 0;
};

Departure departure(const Trace& trace, const Visit& from, const Visit& to,
                    const MinimumJerk& ideal, size_t segment) {
    const Trace::Site &a = trace.sites[from.site], &b = trace.sites[to.site];
    const View<Trace::Site> between = View(trace.sites).slice(from.site, to.site + 1);
    Departure result;
    for (const float fraction : {0.25f, 0.5f, 0.75f}) {
        // The misses at both ends are priced elsewhere; take them out.
        const Point expected =
            ideal.at(segment, fraction) + from.miss * (1 - fraction) + to.miss * fraction;
        const float time = a.time + (b.time - a.time) * fraction;
        float nearest = kImpossible;
        Point then = a.at;
        for (const Trace::Site& site : between) {
            nearest = std::min(nearest, (site.at - expected).dot(site.at - expected));
            if (site.time <= time) then = site.at;
        }
        result.shape += std::sqrt(nearest) / 3;
        result.timing += (then - expected).length() / 3;
    }
    const Point along = (b.at - a.at).direction();
    for (const Trace::Site& site : between) {
        result.bulge = std::max(result.bulge, std::abs(along.cross(site.at - a.at)));
        result.top_speed = std::max(result.top_speed, -site.slowness);
    }
    return result;
}

template <size_t Inputs, size_t Outputs>
[[gnu::always_inline]] inline std::array<float, Outputs> apply(
    const std::array<std::array<float, Outputs>, Inputs + 1>& weights,
    const std::array<float, Inputs>& values, float floor) {
    std::array<float, Outputs> sums = weights[Inputs];
    for (size_t in = 0; in < Inputs; ++in)
#pragma GCC unroll 1  // so that this loop, not the outer one, is vectorised
        for (size_t out = 0; out < Outputs; ++out) sums[out] += values[in] * weights[in][out];
    for (float& sum : sums) sum = std::max(sum, floor);
    return sums;
}

}  // namespace

CoarseVector coarse_features(const Trace& trace, View<Visit> visits, uint32_t left_out) {
    CoarseVector sums{};
    sums[kLeftOut] = static_cast<float>(left_out);
    const auto add = [&](Coarse feature, float value) { sums[feature] += value; };
    coarse_start(trace, visits[0], add);
    for (size_t i = 1; i < visits.size(); ++i) {
        const Visit &from = visits[i - 1], &to = visits[i];
        if (from.key == to.key && from.site == to.site) {
            add(kDoubled, 1);
            continue;
        }
        coarse_way(trace, from.site, to.site, add);
        coarse_arrival(trace, to, add);
        add(kWobble, coarse_wobble(from.miss, to.miss));
    }
    coarse_end(trace, visits.back(), add);
    return sums;
}

View<FineVector> FineFeatures::of(const Trace& trace, View<Visit> visits) {
    const std::vector<Trace::Site>& sites = trace.sites;
    const int last_site = static_cast<int>(sites.size()) - 1;
    knots_.clear();
    durations_.clear();
    Point mean_miss;
    float ideal_time = 1e-3f;
    for (size_t i = 0; i < visits.size(); ++i) {
        mean_miss = mean_miss + visits[i].miss * (1.f / visits.size());
        if (i > 0 && visits[i].key == visits[i - 1].key) continue;
        if (i > 0) {
            durations_.push_back(travel_time((visits[i].centre - knots_.back()).length()));
            ideal_time += durations_.back();
        }
        knots_.push_back(visits[i].centre);
    }
    ideal_.fit(knots_, durations_);
    const float pace = (sites[visits.back().site].time - sites[visits[0].site].time) / ideal_time;
    const float sparseness = std::log(1 + trace.sampling_interval / 50);

    rows_.clear();
    size_t knot = 0;
    for (size_t i = 0; i < visits.size(); ++i) {
        const bool first = i == 0, last = i + 1 == visits.size();
        const Visit &visit = visits[i], &before = visits[first ? i : i - 1];
        const bool moved = visit.key != before.key;
        knot += moved;
        const auto near = [&](int offset) -> const Trace::Site& {
            return sites[std::clamp(static_cast<int>(visit.site) + offset, 0, last_site)];
        };
        const Trace::Site &here = near(0), &there = sites[before.site];
        const Point miss = visit.miss, slip = miss - before.miss;
        const Point approach = visit.centre - knots_[knot == 0 ? 0 : knot - 1];
        const Point in = approach.direction();
        const Point out =
            (knots_[std::min(knot + 1, knots_.size() - 1)] - visit.centre).direction();
        const Point real_in = (here.at - near(-4).at).direction();
        const Point real_out = (near(4).at - here.at).direction();
        const float walked = (visit.site - before.site) * trace.spacing;
        const float expected_time = moved ? pace * durations_[knot - 1] : 0;
        const Departure off =
            moved ? departure(trace, before, visit, ideal_, knot - 1) : Departure{};
        const bool apart = visit.site != before.site;

        FineVector& row = rows_.emplace_back(FineVector{
            // The letter's place in the word.
            float(first), float(last), float(!first && !moved), float(!first && !apart), sparseness,
            // Where the finger was.
            miss.x, miss.y, std::abs(miss.x), std::abs(miss.y), miss.dot(in), miss.dot(out),
            (miss - mean_miss).length(), slip.length(),
            // What it did there, and what the word asks for.
            here.slowness, here.pause, here.turn, here.corner,
            std::log(1 + (near(2).time - near(-2).time) / 100),
            std::abs(near(4).winding - near(-4).winding) / 2, real_in.dot(real_out), in.dot(out),
            real_in.dot(in), real_out.dot(out),
            // The way from the letter before.
            moved ? approach.length() / 3 : 0, walked - (here.at - there.at).length(),
            moved ? (here.at - there.at).direction().dot(in) : 1,
            std::log((here.time - there.time + 30) / (expected_time + 30)),
            apart ? here.corners_before - there.corners_before - there.corner : 0,
            apart ? here.pauses_before - there.pauses_before - there.pause : 0, 2 * off.shape,
            off.timing, off.bulge, off.top_speed,
            // What the word leaves unexplained at either end.
            first ? visit.site * trace.spacing : 0,
            last ? (last_site - visit.site) * trace.spacing : 0,
            last    ? sites.back().slowness
            : first ? sites[0].slowness
                    : 0});
        for (float& value : row) value = squash(value);
    }
    return rows_;
}

KEYFST_VECTORISED static float sum_of_costs(const Rescorer& net, View<FineVector> letters) {
    float total = 0;
    for (const FineVector& letter : letters)
        total +=
            apply(net.output, apply(net.hidden, apply(net.input, letter, 0), 0), -kImpossible)[0];
    return total;
}

float Rescorer::cost(View<FineVector> letters) const { return sum_of_costs(*this, letters); }

}  // namespace keyfst
