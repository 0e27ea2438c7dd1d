// The coarse model of how well a swipe fits a sequence of keys: features that are never negative,
// weighted and summed along the word, and cheap enough for the walk through the lexicon.
// Every feature is relative geometry or timing: none can tell which word or key it is looking at.
#pragma once

#include "native/swipes/trace.h"

namespace keyfst {

// A key, and the site of the trace at which the finger meant it.
struct Visit {
    uint32_t key, site;
    Point centre, miss;  // of the key, and from there to the site
    float nearest = 0;   // the distance from the site to the nearest letter's key
};

// How a reading accounts for one of its letters.
enum class Fate : uint8_t {
    kSwiped,
    kConfused,   // the finger went to another vowel
    kLeftOut,    // it went on to the next letter
    kUnreached,  // it was lifted before
};
inline bool is_visited(Fate fate) { return fate == Fate::kSwiped || fate == Fate::kConfused; }

// A letter that was not visited has its own key, and the site of the letter before.
struct Aligned {
    Visit visit;
    Fate fate;
};

// A number for each feature: its weight, or its sum over a word.
struct Coarse {
    using Feature = float Coarse::*;

    float first_miss_x = 0, first_miss_y = 0;  // from the first letter's key to its site
    float lead_in = 0;                         // the way swiped before that site

    float letter = 0;                 // each later letter that the finger went to
    float miss_x = 0, miss_y = 0;     // from its key to its site
    float hurried = 0, straight = 0;  // the finger did not slow down there, or turn
    float wobble = 0;                 // how the miss differs from the letter before's

    float detour = 0;                               // between two letters, beyond the direct way
    float skipped_corners = 0, skipped_pauses = 0;  // on that way
    // Detours and pauses again, levelling off: a finger that has gone astray may go far, and wait
    // long.
    float strayed = 0, hesitated = 0;

    float shared_site = 0;                            // two keys are meant at one site
    float doubled = 0;                                // one key stands for two letters
    float left_out = 0, confused = 0, unreached = 0;  // the letters of each such fate

    float last_miss_x = 0, last_miss_y = 0;  // from the last letter's key to the trace's end
    float tail = 0;                          // the way swiped after the last letter's site
    float lifted = 0;                        // the word is unfinished
    float flight = 0;                        // the way swiped after the last letter reached
};

// What files of parameters call the features.
struct NamedFeature {
    const char* name;
    Coarse::Feature feature;
};
inline constexpr NamedFeature kCoarseFeatures[] = {
    {"first_miss_x", &Coarse::first_miss_x},
    {"first_miss_y", &Coarse::first_miss_y},
    {"lead_in", &Coarse::lead_in},
    {"letter", &Coarse::letter},
    {"miss_x", &Coarse::miss_x},
    {"miss_y", &Coarse::miss_y},
    {"hurried", &Coarse::hurried},
    {"straight", &Coarse::straight},
    {"wobble", &Coarse::wobble},
    {"detour", &Coarse::detour},
    {"skipped_corners", &Coarse::skipped_corners},
    {"skipped_pauses", &Coarse::skipped_pauses},
    {"shared_site", &Coarse::shared_site},
    {"doubled", &Coarse::doubled},
    {"left_out", &Coarse::left_out},
    {"last_miss_x", &Coarse::last_miss_x},
    {"last_miss_y", &Coarse::last_miss_y},
    {"tail", &Coarse::tail},
    {"strayed", &Coarse::strayed},
    {"hesitated", &Coarse::hesitated},
    {"confused", &Coarse::confused},
    {"unreached", &Coarse::unreached},
    {"lifted", &Coarse::lifted},
    {"flight", &Coarse::flight},
};
static_assert(std::size(kCoarseFeatures) * sizeof(float) == sizeof(Coarse), "a name is missing");

// Quadratic near zero and linear far out, so that one sloppy letter is not fatal.
inline float soft(float error) { return std::sqrt(error * error + 0.25f) - 0.5f; }

// Linear near zero, and never above 1.
inline float levelled(float value) { return value / (1 + value); }

// These call `add(feature, value)`, so one definition serves both scoring and fitting.
template <typename Add>
void coarse_start(const Trace& trace, const Visit& first, Add add) {
    add(&Coarse::first_miss_x, soft(first.miss.x));
    add(&Coarse::first_miss_y, soft(first.miss.y));
    add(&Coarse::lead_in, soft(first.site * trace.spacing));
}

template <typename Add>
void coarse_way(const Trace& trace, uint32_t from_site, uint32_t to_site, Add add) {
    if (from_site == to_site) return add(&Coarse::shared_site, 1);
    const Trace::Site &a = trace.sites[from_site], &b = trace.sites[to_site];
    const float detour = soft((to_site - from_site) * trace.spacing - (b.at - a.at).length());
    const float corners = b.corners_before - a.corners_before - a.corner;
    const float pauses = b.pauses_before - a.pauses_before - a.pause;
    add(&Coarse::detour, detour);
    add(&Coarse::skipped_corners, corners);
    add(&Coarse::skipped_pauses, pauses);
    add(&Coarse::strayed, levelled(detour));
    add(&Coarse::hesitated, levelled(pauses));
}

template <typename Add>
void coarse_arrival(const Trace& trace, const Visit& visit, Add add) {
    const Trace::Site& site = trace.sites[visit.site];
    add(&Coarse::letter, 1);
    add(&Coarse::miss_x, soft(visit.miss.x));
    add(&Coarse::miss_y, soft(visit.miss.y));
    if (visit.site + 1 == trace.sites.size()) return;
    add(&Coarse::hurried, site.slowness < 1 ? 1 - site.slowness : 0);
    add(&Coarse::straight, site.turn < 0.5f ? 1 - 2 * site.turn : 0);
}

// A move that is no doubled letter costs its way, its arrival, and this change in the miss.
inline float coarse_wobble(Point from, Point to) {
    return std::sqrt((to - from).dot(to - from) + 0.25f) - 0.5f;
}

template <typename Add>
void coarse_end(const Trace& trace, const Visit& last, Add add) {
    const Point miss = trace.sites.back().at - last.centre;
    add(&Coarse::last_miss_x, soft(miss.x));
    add(&Coarse::last_miss_y, soft(miss.y));
    add(&Coarse::tail, soft((count(trace.sites) - 1 - last.site) * trace.spacing));
}

// The end of a word whose last letters were never reached.
template <typename Add>
void coarse_lift(const Trace& trace, uint32_t site, Add add) {
    const uint32_t last = count(trace.sites) - 1;
    add(&Coarse::lifted, 1);
    add(&Coarse::flight, soft((last - site) * trace.spacing));
    if (site != last) coarse_way(trace, site, last, add);
}

Coarse coarse_features(const Trace& trace, View<Aligned> letters);

}  // namespace keyfst
