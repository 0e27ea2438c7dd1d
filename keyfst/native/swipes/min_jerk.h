// The smoothest movement through given points at given times, from rest to rest.
#pragma once

#include "native/basics.h"
#include "native/geometry.h"

namespace keyfst {

// Minimising the integral of squared jerk gives a quintic between each two points, with jerk and
// snap continuous across them. That is a block-tridiagonal system in the points' velocities and
// accelerations.
class MinimumJerk {
public:
    // `durations[i]`, which is positive, is the time from point i to point i + 1.
    void fit(View<Point> points, View<float> durations);
    // The position after `fraction` of the time from point `segment` to the next.
    Point at(size_t segment, float fraction) const;
    float speed(size_t point) const { return knots_[point].velocity.length(); }

private:
    struct Knot {
        Point position, velocity, acceleration;
        float duration;
        float coupling[2][2];  // to the next knot, after elimination
    };
    std::vector<Knot> knots_;
};

// How long a finger takes over `distance` key widths, in arbitrary units: far moves are faster.
inline float travel_time(float distance) { return std::sqrt(distance + 0.5f); }

}  // namespace keyfst
