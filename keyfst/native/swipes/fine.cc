#include "native/swipes/fine.h"

#include <algorithm>

namespace keyfst {
namespace {

// `in` and `out` are the directions in which the word reaches the key, and leaves it.
void describe_visit(const Trace& trace, const Visit& visit, Point in, Point out, Letter& letter) {
    const int last_site = static_cast<int>(trace.sites.size()) - 1;
    const auto near = [&](int offset) -> const Trace::Site& {
        return trace.sites[std::clamp(static_cast<int>(visit.site) + offset, 0, last_site)];
    };
    const Trace::Site& here = near(0);
    const Point real_in = (here.at - near(-4).at).direction();
    const Point real_out = (near(4).at - here.at).direction();
    letter.miss_x = visit.miss.x;
    letter.miss_y = visit.miss.y;
    letter.distance_x = std::abs(visit.miss.x);
    letter.distance_y = std::abs(visit.miss.y);
    letter.overshoot = visit.miss.dot(in);
    letter.head_start = visit.miss.dot(out);
    letter.slowness = here.slowness;
    letter.pause = here.pause;
    letter.turn = here.turn;
    letter.corner = here.corner;
    letter.dwell = std::log(1 + (near(2).time - near(-2).time) / 100);
    letter.loop = std::abs(near(4).winding - near(-4).winding) / 2;
    letter.straightness = real_in.dot(real_out);
    letter.ideal_straightness = in.dot(out);
    letter.heading_in = real_in.dot(in);
    letter.heading_out = real_out.dot(out);
    letter.nearest_key = visit.nearest;
    letter.sideways = std::abs(in.x);
    letter.local_speed = std::log((near(1).time - near(-1).time + 2) / 50);
}

void describe_way(const Trace& trace, const Visit& from, const Visit& to, float expected_time,
                  Letter& letter) {
    const Trace::Site &a = trace.sites[from.site], &b = trace.sites[to.site];
    const Point approach = to.centre - from.centre;
    letter.wobble = (to.miss - from.miss).length();
    letter.ideal_length = approach.length() / 3;
    letter.detour = (to.site - from.site) * trace.spacing - (b.at - a.at).length();
    letter.heading = from.key == to.key ? 1 : (b.at - a.at).direction().dot(approach.direction());
    letter.delay = std::log((b.time - a.time + 30) / (expected_time + 30));
    if (from.site == to.site) return;
    letter.skipped_corners = b.corners_before - a.corners_before - a.corner;
    letter.skipped_pauses = b.pauses_before - a.pauses_before - a.pause;
    for (uint32_t at = from.site + 1; at <= to.site; ++at) {
        const Trace::Site& site = trace.sites[at];
        letter.longest_sample_step = std::max(letter.longest_sample_step, site.sample_step);
        if (at < from.site + 2 || at + 2 > to.site) continue;
        letter.slowest = std::max(letter.slowest, site.slowness);
        letter.sharpest = std::max(letter.sharpest, site.turn);
    }
}

// How the trace between two visits departs from one segment of the ideal trajectory.
void describe_departure(const Trace& trace, const Visit& from, const Visit& to,
                        const MinimumJerk& ideal, size_t segment, Letter& letter) {
    const Trace::Site &a = trace.sites[from.site], &b = trace.sites[to.site];
    const View<Trace::Site> between = View(trace.sites).slice(from.site, to.site + 1);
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
        letter.off_shape += 2 * std::sqrt(nearest) / 3;
        letter.off_timing += (then - expected).length() / 3;
    }
    const Point along = (b.at - a.at).direction();
    for (const Trace::Site& site : between) {
        letter.bulge = std::max(letter.bulge, std::abs(along.cross(site.at - a.at)));
        letter.top_speed = std::max(letter.top_speed, -site.slowness);
    }
}

void describe_ends(const Trace& trace, View<Visit> visits, Letter& first, Letter& last) {
    first.is_first = last.is_last = 1;
    first.lead_in = visits[0].site * trace.spacing;
    last.tail = (count(trace.sites) - 1 - visits.back().site) * trace.spacing;
    first.end_slowness = trace.sites.front().slowness;
    last.end_slowness = trace.sites.back().slowness;
    const Point start = trace.sites.front().at - visits[0].centre;
    const Point end = trace.sites.back().at - visits.back().centre;
    first.end_distance_x = std::abs(start.x);
    first.end_distance_y = std::abs(start.y);
    last.end_distance_x = std::abs(end.x);
    last.end_distance_y = std::abs(end.y);
}

float closest_pass(const Trace& trace, uint32_t first, uint32_t last, Point key) {
    float closest = kImpossible;
    for (const Trace::Site& site : View(trace.sites).slice(first, last + 1))
        closest = std::min(closest, (site.at - key).dot(site.at - key));
    return std::sqrt(closest);
}

// A letter that was not visited has no row: the last one visited before it tells of it.
void describe_unvisited(const Trace& trace, View<Aligned> aligned, std::vector<Letter>& letters) {
    const uint32_t last_site = count(trace.sites) - 1;
    size_t row = 0;
    for (size_t i = 1; i < aligned.size(); ++i) {
        const auto& [visit, fate] = aligned[i];
        row += is_visited(fate);
        Letter& letter = letters[row];
        if (fate == Fate::kLeftOut) {
            letter.left_out = 1;
            letter.left_out_distance =
                closest_pass(trace, visit.site, aligned[i + 1].visit.site, visit.centre);
        } else if (fate == Fate::kUnreached && letter.lifted) {
            letter.unreached_length += (visit.centre - aligned[i - 1].visit.centre).length() / 4;
        } else if (fate == Fate::kUnreached) {
            const Point end = trace.sites.back().at;
            const Point heading = (end - trace.sites[std::max(last_site, 2u) - 2].at).direction();
            letter.lifted = 1;
            letter.unreached_length = (visit.centre - end).length() / 4;
            letter.lift_heading = heading.dot((visit.centre - end).direction());
        }
    }
}

// What each letter is told of its neighbours, and of the whole word.
void describe_word(const Trace& trace, View<Visit> visits, std::vector<Letter>& letters) {
    const float share = 1.f / visits.size();
    Point middle, mean_miss;
    float distance = 0, wobble = 0, spread = 1, stretch = 0;
    for (size_t i = 0; i < visits.size(); ++i) {
        middle = middle + visits[i].centre * share;
        mean_miss = mean_miss + visits[i].miss * share;
        distance += visits[i].miss.length() * share;
        wobble += letters[i].wobble * share;
    }
    for (const Visit& visit : visits) {
        spread += (visit.centre - middle).dot(visit.centre - middle);
        stretch += (visit.centre - middle).dot(visit.miss);
    }
    const float sparseness = std::log(1 + trace.sampling_interval / 50);
    const float length = std::log(1 + trace.spacing * trace.sites.size() / 10);
    for (size_t i = 0; i < visits.size(); ++i) {
        Letter& letter = letters[i];
        const bool last = i + 1 == visits.size();
        const uint32_t from = i == 0 ? 0 : visits[i - 1].site;
        const uint32_t to = last ? count(trace.sites) - 1 : visits[i + 1].site;
        letter.closest_pass = closest_pass(trace, from, to, visits[i].centre);
        letter.miss_off_mean = (visits[i].miss - mean_miss).length();
        letter.outward = visits[i].miss.dot((visits[i].centre - middle).direction());
        letter.next_ideal_length = last ? 0 : letters[i + 1].ideal_length;
        letter.next_wobble = last ? 0 : letters[i + 1].wobble;
        letter.sparseness = sparseness;
        letter.mean_distance = distance;
        letter.mean_wobble = wobble;
        letter.stretch = 4 * stretch / spread;
        letter.length = length;
    }
}

}  // namespace

View<Letter> FineFeatures::of(const Trace& trace, View<Aligned> aligned) {
    visits_.clear();
    for (const auto& [visit, fate] : aligned)
        if (is_visited(fate)) visits_.push_back(visit);
    const View<Visit> visits = visits_;
    plan(visits);
    const Trace::Site &start = trace.sites[visits[0].site], &end = trace.sites[visits.back().site];
    const float pace = (end.time - start.time) / ideal_time_;
    const float log_pace = std::log((pace + 20) / 150);

    letters_.assign(visits.size(), Letter{});
    size_t knot = 0;
    for (size_t i = 0; i < visits.size(); ++i) {
        Letter& letter = letters_[i];
        const Visit &visit = visits[i], &before = visits[i == 0 ? 0 : i - 1];
        const bool moved = visit.key != before.key;
        knot += moved;
        const Point approach = visit.centre - knots_[knot == 0 ? 0 : knot - 1];
        const Point leaving = knots_[std::min(knot + 1, knots_.size() - 1)] - visit.centre;

        letter.is_doubled = i > 0 && !moved;
        letter.shares_site = i > 0 && visit.site == before.site;
        letter.pace = log_pace;
        letter.ideal_speed = ideal_.speed(knot);
        describe_visit(trace, visit, approach.direction(), leaving.direction(), letter);
        describe_way(trace, before, visit, moved ? pace * durations_[knot - 1] : 0, letter);
        if (moved) describe_departure(trace, before, visit, ideal_, knot - 1, letter);
    }
    describe_ends(trace, visits, letters_.front(), letters_.back());
    describe_unvisited(trace, aligned, letters_);
    describe_word(trace, visits, letters_);
    return letters_;
}

void FineFeatures::plan(View<Visit> visits) {
    knots_.assign(1, visits[0].centre);
    durations_.clear();
    ideal_time_ = 1e-3f;
    for (size_t i = 1; i < visits.size(); ++i) {
        if (visits[i].key == visits[i - 1].key) continue;
        durations_.push_back(travel_time((visits[i].centre - knots_.back()).length()));
        ideal_time_ += durations_.back();
        knots_.push_back(visits[i].centre);
    }
    ideal_.fit(knots_, durations_);
}

}  // namespace keyfst
