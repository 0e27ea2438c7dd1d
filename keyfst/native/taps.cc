#include "taps.h"

#include <algorithm>
#include <cstring>

namespace keyfst {
namespace {

constexpr float kTau = 6.2831853f;

// The natural logarithm of x >= 1, within 1e-5. Unlike std::log it vectorises.
inline float quick_log(float x) {
    uint32_t bits;
    std::memcpy(&bits, &x, sizeof bits);
    const float exponent = static_cast<float>(static_cast<int32_t>(bits >> 23) - 127);
    bits = (bits & 0x007FFFFFu) | 0x3F800000u;
    std::memcpy(&x, &bits, sizeof x);
    const float z = (x - 1) / (x + 1), z2 = z * z;
    return exponent * 0.69314718f + 2 * z * (1 + z2 * (1 / 3.f + z2 * (1 / 5.f + z2 * 0.154f)));
}

}  // namespace

KEYFST_VECTORISED float TapModel::key_costs(Point at, float* __restrict costs) const {
    const size_t keys = key_count();
    const float power = degrees_of_freedom / 2 + 1, shrink = 1 / degrees_of_freedom;
    for (size_t key = 0; key < keys; ++key) {
        const float dx = at.x - mean_x[key], dy = at.y - mean_y[key];
        const float distance = precision_xx[key] * dx * dx + 2 * precision_xy[key] * dx * dy +
                               precision_yy[key] * dy * dy;
        costs[key] = scale * (log_normaliser[key] + power * quick_log(1 + distance * shrink));
    }
    float best = kImpossible;
    for (size_t key = 0; key < keys; ++key) best = std::min(best, costs[key]);
    for (size_t key = 0; key < keys; ++key) costs[key] -= best;
    return best;
}

uint32_t TapModel::nearest_key(Point at) const {
    uint32_t nearest = 0;
    float least = kImpossible;
    for (uint32_t key = 0; key < key_count() && least > 0; ++key) {
        const float dx = std::max(std::abs(at.x - x[key]), half_width[key]) - half_width[key];
        const float dy = std::max(std::abs(at.y - y[key]), half_height[key]) - half_height[key];
        const float distance = dx * dx + dy * dy;
        nearest = distance < least ? key : nearest;
        least = std::min(least, distance);
    }
    return nearest;
}

bool TapModel::is_just_above(Point at, uint32_t key) const {
    const float rise = y[key] - half_height[key] - at.y;
    return std::abs(at.x - x[key]) < half_width[key] + 0.5f && rise > 0 && rise < 1;
}

bool TapModel::is_centred(Point at, uint32_t key) const {
    return std::abs(at.x - x[key]) < half_width[key] / 2 &&
           std::abs(at.y - y[key]) < half_height[key] / 2;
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
    const float log_interval = std::log(static_cast<float>(std::clamp(interval, 1.0, 1e4)));
    const float log_gap = intervals_ >= 3 ? log_interval - usual_log_interval_ : NAN;
    intervals_ = std::min(intervals_ + 1, 30.f);
    usual_log_interval_ += (log_interval - usual_log_interval_) / intervals_;
    return log_gap;
}

}  // namespace keyfst
