#include "native/taps/taps.h"

#include <algorithm>
#include <cstring>

namespace keyfst {
namespace {

constexpr float kTau = 6.2831853f;

template <typename To, typename From>
inline To reinterpret(From from) {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

// Makes a float's bits compare as the float does, and back. Unlike floats' their minimum
// vectorises.
inline int32_t in_order(int32_t bits) { return bits < 0 ? bits ^ 0x7FFFFFFF : bits; }

// The natural logarithm of a positive x, within 1e-5. Unlike std::log it vectorises.
inline float quick_log(float x) {
    const uint32_t bits = reinterpret<uint32_t>(x);
    const float exponent = static_cast<float>(static_cast<int32_t>(bits >> 23) - 127);
    x = reinterpret<float>((bits & 0x007FFFFFu) | 0x3F800000u);
    const float z = (x - 1) / (x + 1), z2 = z * z;
    return exponent * 0.69314718f + 2 * z * (1 + z2 * (1 / 3.f + z2 * (1 / 5.f + z2 * 0.154f)));
}

KEYFST_VECTORISED float fill_key_costs(const TapModel& taps, Point at, float* __restrict costs) {
    const size_t keys = taps.key_count();
    const float power = taps.degrees_of_freedom / 2 + 1, shrink = 1 / taps.degrees_of_freedom;
    int32_t least = std::numeric_limits<int32_t>::max();
    for (size_t key = 0; key < keys; ++key) {
        const float dx = at.x - taps.mean_x[key], dy = at.y - taps.mean_y[key];
        const float distance = taps.precision_xx[key] * dx * dx +
                               2 * taps.precision_xy[key] * dx * dy +
                               taps.precision_yy[key] * dy * dy;
        costs[key] =
            taps.scale * (taps.log_normaliser[key] + power * quick_log(1 + distance * shrink));
        least = std::min(least, in_order(reinterpret<int32_t>(costs[key])));
    }
    const float best = reinterpret<float>(in_order(least));
    for (size_t key = 0; key < keys; ++key) costs[key] -= best;
    return best;
}

// Distances order as their bits do, so the key's number can ride in the lowest of those.
KEYFST_VECTORISED uint32_t find_nearest_key(const TapModel& taps, Point at) {
    constexpr uint32_t kKeyBits = TapModel::kMaxKeys - 1;
    uint32_t nearest = kNone;
    for (uint32_t key = 0, keys = count(taps.x); key < keys; ++key) {
        const float dx = std::max(std::abs(at.x - taps.x[key]) - taps.half_width[key], 0.f);
        const float dy = std::max(std::abs(at.y - taps.y[key]) - taps.half_height[key], 0.f);
        nearest = std::min(nearest, (reinterpret<uint32_t>(dx * dx + dy * dy) & ~kKeyBits) | key);
    }
    return nearest & kKeyBits;
}

}  // namespace

TapModel TapModel::padded() const {
    TapModel copy = *this;
    for (const auto values : kByKey)
        (copy.*values).resize((key_count() + 7) / 8 * 8, (this->*values).back());
    return copy;
}

float TapModel::key_costs(Point at, float* costs) const { return fill_key_costs(*this, at, costs); }

uint32_t TapModel::nearest_key(Point at) const { return find_nearest_key(*this, at); }

bool TapModel::is_just_above(Point at, uint32_t key) const {
    const float rise = y[key] - half_height[key] - at.y;
    return std::abs(at.x - x[key]) < half_width[key] + 0.5f && rise > 0 && rise < 1;
}

// The log ratio of two Gaussians of equal spread, clipped because people also just pause.
float TapModel::slip_cost(Slip slip, float log_gap) const {
    if (std::isnan(log_gap)) return scale * slip.cost;
    const float evidence = slip.log_gap * (log_gap - slip.log_gap / 2) / (gap_spread * gap_spread);
    return scale * std::max(slip.cost - std::clamp(evidence, -3.f, 3.f), 0.f);
}

float TapModel::stray_cost(float distance) const {
    const float variance = bounce_spread * bounce_spread;
    const float exponent = std::min(distance * distance / (2 * variance), 50.f);
    const float bounce = std::exp(-exponent) / (kTau * variance);
    return -scale * std::log(bounce_share * bounce + (1 - bounce_share) / keyboard_area);
}

void Typist::observe_miss(Point miss, const TapModel& taps) {
    // A wild tap says little about the bias.
    const float noise = std::max(taps.tap_variance, miss.dot(miss) / 4);
    const float gain = variance_ / (variance_ + noise);
    bias_ = bias_ + miss * gain;
    variance_ = (1 - gain) * variance_ + taps.bias_drift;
}

float Typist::observe_interval(double interval) {
    if (!(interval > 0)) return NAN;
    const float log_interval = quick_log(static_cast<float>(std::clamp(interval, 1.0, 1e4)));
    const float log_gap = intervals_ >= 3 ? log_interval - usual_log_interval_ : NAN;
    intervals_ = std::min(intervals_ + 1, 30.f);
    usual_log_interval_ += (log_interval - usual_log_interval_) / intervals_;
    return log_gap;
}

}  // namespace keyfst
