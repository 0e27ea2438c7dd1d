#include "native/swipes/min_jerk.h"

namespace keyfst {

void MinimumJerk::fit(View<Point> points, View<float> durations) {
    knots_.assign(points.size(), Knot{});
    for (size_t i = 0; i < points.size(); ++i) {
        knots_[i].position = points[i];
        knots_[i].duration = i < durations.size() ? durations[i] : 1;
    }
    for (size_t i = 1; i + 1 < knots_.size(); ++i) {
        const Knot& before = knots_[i - 1];
        Knot& knot = knots_[i];
        const float l = 1 / before.duration, l2 = l * l, l3 = l2 * l;
        const float r = 1 / knot.duration, r2 = r * r, r3 = r2 * r;
        const Point in = knot.position - before.position, out = points[i + 1] - knot.position;

        // Row 0 makes the snap continuous, and row 1 the jerk.
        const float lower[2][2] = {{168 * l3, 24 * l2}, {-24 * l2, -3 * l}};
        const float upper[2][2] = {{168 * r3, -24 * r2}, {24 * r2, -3 * r}};
        float own[2][2] = {{192 * (l3 + r3), 36 * (r2 - l2)}, {36 * (r2 - l2), 9 * (l + r)}};
        Point target[2] = {(in * (l3 * l) + out * (r3 * r)) * 360, (out * r3 - in * l3) * 60};
        for (int row = 0; row < 2; ++row) {
            target[row] =
                target[row] - before.velocity * lower[row][0] - before.acceleration * lower[row][1];
            for (int column = 0; column < 2; ++column)
                own[row][column] -= lower[row][0] * before.coupling[0][column] +
                                    lower[row][1] * before.coupling[1][column];
        }
        const float scale = 1 / (own[0][0] * own[1][1] - own[0][1] * own[1][0]);
        const float inverse[2][2] = {{own[1][1] * scale, -own[0][1] * scale},
                                     {-own[1][0] * scale, own[0][0] * scale}};
        knot.velocity = target[0] * inverse[0][0] + target[1] * inverse[0][1];
        knot.acceleration = target[0] * inverse[1][0] + target[1] * inverse[1][1];
        for (int row = 0; row < 2; ++row)
            for (int column = 0; column < 2; ++column)
                knot.coupling[row][column] =
                    inverse[row][0] * upper[0][column] + inverse[row][1] * upper[1][column];
    }
    for (size_t i = knots_.size(); i-- > 1;) {
        Knot& knot = knots_[i - 1];
        const Point v = knots_[i].velocity, a = knots_[i].acceleration;
        knot.velocity = knot.velocity - v * knot.coupling[0][0] - a * knot.coupling[0][1];
        knot.acceleration = knot.acceleration - v * knot.coupling[1][0] - a * knot.coupling[1][1];
    }
}

Point MinimumJerk::at(size_t segment, float u) const {
    const Knot &from = knots_[segment], &to = knots_[segment + 1];
    const float time = from.duration;
    const Point move = to.position - from.position;
    const Point v0 = from.velocity * time, a0 = from.acceleration * (time * time / 2);
    const Point v1 = to.velocity * time, a1 = to.acceleration * (time * time / 2);
    const Point c3 = move * 10 - v0 * 6 - v1 * 4 - a0 * 3 + a1;
    const Point c4 = move * -15 + v0 * 8 + v1 * 7 + a0 * 3 - a1 * 2;
    const Point c5 = move * 6 - (v0 + v1) * 3 - a0 + a1;
    return from.position + (v0 + (a0 + (c3 + (c4 + c5 * u) * u) * u) * u) * u;
}

}  // namespace keyfst
