// A swipe, resampled at even distances so that the sampling rate of the device does not matter.
#pragma once

#include "native/basics.h"
#include "native/geometry.h"

namespace keyfst {

float path_length(View<Touch> touches);

class Trace {
public:
    struct Site {
        Point at;
        float time;         // since the finger came down
        float slowness;     // log of the time spent here, relative to the stroke's median
        float turn;         // 0 on a straight line, 2 at a reversal
        float sample_step;  // how far apart the device's samples lie here
        float winding;      // the signed turning so far, in radians roughly; loops show in it
        // The sums of the peaks of `turn` and `slowness` before this site, and its own peaks.
        float corners_before, pauses_before, corner, pause;
        bool landmark;  // an end, a corner or a pause: any key nearby may be meant
    };

    // `touches` are in key widths, and not empty.
    void resample(View<Touch> touches);

    std::vector<Site> sites;
    float spacing = 0;
    float sampling_interval = 0;  // the device's, in milliseconds

private:
    void fill_gaps(View<Touch> touches);
    void place_sites();
    void measure_sites();
    void find_landmarks();

    std::vector<Touch> dense_;
    std::vector<float> sample_steps_;  // for each of `dense_`, of the samples around it
    std::vector<float> dwell_, scratch_;
};

}  // namespace keyfst
