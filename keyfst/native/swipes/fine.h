// What the rescorer sees of a reading: for each letter, how the trace around it compares with the
// minimum-jerk trajectory through the word's keys. Like the coarse features, these are geometry and
// timing alone.
#pragma once

#include "native/swipes/coarse.h"
#include "native/swipes/min_jerk.h"

namespace keyfst {

// Distances are in key widths, and an agreement of two directions is their cosine.
// A saved rescorer has a row for each field, in this order: new fields go at the end.
struct Letter {
    // Its place in the word.
    float is_first, is_last, is_doubled;
    float shares_site;  // with the letter before
    float sparseness;   // of the device's samples

    // Where the finger was.
    float miss_x, miss_y, distance_x, distance_y;  // from the key, with a sign and without
    float overshoot, head_start;  // the miss along the word's way to the key, and away from it
    float miss_off_mean, wobble;  // how far it is from the word's mean miss, and from the last one

    // What the finger did there, and what the word asks for.
    float slowness, pause, turn, corner;     // the site's own
    float dwell, loop;                       // time and turning, around the site
    float straightness, ideal_straightness;  // the way in against the way out
    float heading_in, heading_out;           // the finger's against the word's

    // The way from the letter before.
    float ideal_length, detour, heading;
    float delay;  // against the trajectory, at this swipe's pace
    float skipped_corners, skipped_pauses;
    float off_shape, off_timing;  // from the trajectory: to the nearest site, and the timely one
    float bulge, top_speed;

    // What the word leaves unexplained at either end, and how slow the finger was there.
    float lead_in, tail, end_slowness;

    // The letters after it that the finger never went to.
    float left_out, left_out_distance;  // from that letter's key to the trace
    float lifted, unreached_length;
    float lift_heading;  // the finger's last direction, against the way to the next key

    // More of where the finger was.
    float end_distance_x, end_distance_y;  // from a first or last letter to the trace's end
    float nearest_key;                     // how near it was to any key
    float closest_pass;                    // how near it came to this one, between its neighbours
    float outward;                         // the miss, away from the middle of the word
    float sideways;                        // the word's way here is along the rows
    float next_ideal_length, next_wobble;
    float local_speed, ideal_speed;

    // The worst of the way from the letter before.
    float slowest, sharpest, longest_sample_step;

    // The whole word.
    float pace, mean_distance, mean_wobble, stretch, length;
};

class FineFeatures {
public:
    // Valid until the next call.
    View<Letter> of(const Trace& trace, View<Aligned> aligned);

private:
    void plan(View<Visit> visits);

    std::vector<Visit> visits_;
    MinimumJerk ideal_;
    std::vector<Point> knots_;  // a doubled letter has one
    std::vector<float> durations_;
    float ideal_time_ = 0;
    std::vector<Letter> letters_;
};

}  // namespace keyfst
