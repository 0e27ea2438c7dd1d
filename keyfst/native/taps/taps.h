// What a tap says about the key that was meant.
#pragma once

#include "native/basics.h"
#include "native/geometry.h"

namespace keyfst {

// A slip's price, and how it stretches the time since the tap before.
struct Slip {
    float cost = kImpossible;
    float log_gap = 0;
};

// What holds for all keys.
struct TapHabits {
    float degrees_of_freedom = 0;
    float scale = 1;  // of all tap costs, against the language model's

    Slip omitted, omitted_double, omitted_space, extra, swapped;
    float gap_spread = 1;
    // An extra tap is a bounce near the tap before, or lands anywhere.
    float bounce_share = 0, bounce_spread = 1, keyboard_area = 1;
    // A typist's bias: its variance at first, its drift with each tap, and a tap's own variance.
    float bias_variance = 0, bias_drift = 0, tap_variance = 1;
};

struct TapModel : TapHabits {
    static constexpr uint32_t kMaxKeys = 256;

    // One value for each key, in key widths, kept apart so that the loops over keys vectorise.
    std::vector<float> x, y, half_width, half_height;
    // A Student-t around each key: the Gaussian, with room for the odd wild tap.
    std::vector<float> mean_x, mean_y, precision_xx, precision_xy, precision_yy, log_normaliser;
    static constexpr std::vector<float> TapModel::* kByKey[] = {&TapModel::x,
                                                                &TapModel::y,
                                                                &TapModel::half_width,
                                                                &TapModel::half_height,
                                                                &TapModel::mean_x,
                                                                &TapModel::mean_y,
                                                                &TapModel::precision_xx,
                                                                &TapModel::precision_xy,
                                                                &TapModel::precision_yy,
                                                                &TapModel::log_normaliser};

    size_t key_count() const { return x.size(); }
    Point centre(uint32_t key) const { return {x[key], y[key]}; }
    Point mean(uint32_t key) const { return {mean_x[key], mean_y[key]}; }
    // Whether `at` lies within the key, or within this share of its size.
    bool covers(uint32_t key, Point at, float share = 1) const {
        return std::abs(at.x - x[key]) < share * half_width[key] &&
               std::abs(at.y - y[key]) < share * half_height[key];
    }
    // The same model, with its last key repeated to fill the processor's vectors.
    TapModel padded() const;
    // Fills in the cost of each key above the cheapest, and returns that of the cheapest.
    float key_costs(Point at, float* costs) const;
    uint32_t nearest_key(Point at) const;
    bool is_just_above(Point at, uint32_t key) const;
    bool is_centred(Point at, uint32_t key) const { return covers(key, at, 0.5f); }
    // `log_gap` is the log of the time since the tap before, over the usual time; NaN if unknown.
    float slip_cost(Slip slip, float log_gap) const;
    // The cost of an extra tap's position.
    float stray_cost(float distance_from_last) const;
};

// What a stream has learned about its typist so far.
class Typist {
public:
    Typist() = default;
    explicit Typist(const TapModel& taps) : variance_(taps.bias_variance) {}

    Point bias() const { return bias_; }
    // A Kalman step, from a tap that missed its key by `miss` after the bias was taken out.
    void observe_miss(Point miss, const TapModel& taps);
    // Returns the `log_gap` of a tap that follows another after `interval` milliseconds.
    float observe_interval(double interval);

private:
    Point bias_;
    float variance_ = 0;
    float usual_log_interval_ = 0, intervals_ = 0;
};

}  // namespace keyfst
