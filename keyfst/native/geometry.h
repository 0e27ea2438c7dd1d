// Points on the keyboard.
#pragma once

#include <cmath>

namespace keyfst {

struct Point {
    float x = 0, y = 0;

    Point operator+(Point other) const { return {x + other.x, y + other.y}; }
    Point operator-(Point other) const { return {x - other.x, y - other.y}; }
    Point operator*(float factor) const { return {x * factor, y * factor}; }
    float dot(Point other) const { return x * other.x + y * other.y; }
    float cross(Point other) const { return x * other.y - y * other.x; }
    float length() const { return std::sqrt(dot(*this)); }
    // Of length 1, or zero for the zero vector.
    Point direction() const { return *this * (1 / (length() + 1e-6f)); }
};

struct Touch {
    Point at;
    double time;  // milliseconds; a double, since logs often count from 1970
};

}  // namespace keyfst
