#include "native/swipes/trace.h"

#include <algorithm>

namespace keyfst {
namespace {

constexpr float kSpacing = 0.25f;  // key widths
constexpr float kMaxSites = 1000;
constexpr float kSparseInterval = 30;  // milliseconds; longer gaps are bridged by a curve
constexpr float kUsualInterval = 16;   // for a stroke without times
constexpr double kLongestPause = 1e4;
// A last sample is stray if it lies this far off, and was reached this many times faster than any.
constexpr float kStrayDistance = 1, kStraySpeed = 2;
constexpr size_t kSamplesToJudgeBy = 5;

float median(std::vector<float>& values) {
    const auto middle = values.begin() + values.size() / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

// Devices sometimes report where another finger is as the end of a stroke.
View<Touch> without_stray_end(View<Touch> touches) {
    const auto step = [&](size_t i) { return (touches[i].at - touches[i - 1].at).length(); };
    const auto speed = [&](size_t i) {
        return step(i) / std::max<double>(touches[i].time - touches[i - 1].time, kUsualInterval);
    };
    size_t last = touches.size() - 1;
    while (last > 0 && step(last) == 0) --last;
    if (last < kSamplesToJudgeBy || step(last) < kStrayDistance) return touches;
    if (const double took = touches[last].time - touches[last - 1].time; took > kSparseInterval)
        return touches;  // The device missed the way there.
    for (size_t i = 1; i < last; ++i)
        if (kStraySpeed * speed(i) > speed(last)) return touches;
    return touches.slice(0, last);
}

}  // namespace

float path_length(View<Touch> touches) {
    float length = 0;
    for (size_t i = 1; i < touches.size(); ++i)
        length += (touches[i].at - touches[i - 1].at).length();
    return length;
}

void Trace::resample(View<Touch> touches) {
    fill_gaps(without_stray_end(touches));
    place_sites();
    measure_sites();
    find_landmarks();
}

// Sparse samples are joined by Catmull-Rom curves, which restore rounded corners and slowing.
void Trace::fill_gaps(View<Touch> touches) {
    const auto interval_before = [&](size_t i) {
        return static_cast<float>(std::min(touches[i].time - touches[i - 1].time, kLongestPause));
    };
    scratch_.clear();
    for (size_t i = 1; i < touches.size(); ++i) scratch_.push_back(interval_before(i));
    sampling_interval = scratch_.empty() ? 0 : median(scratch_);
    const int pieces = sampling_interval > kSparseInterval ? 4 : 1;
    const bool timed = touches.back().time > touches[0].time;

    dense_.assign(1, {touches[0].at, 0});
    sample_steps_.assign(1, 0);
    for (size_t i = 1; i < touches.size(); ++i) {
        const Point from = touches[i - 1].at, to = touches[i].at;
        const Point leave = (to - touches[i < 2 ? 0 : i - 2].at) * 0.5f;
        const Point reach = (touches[std::min(i + 1, touches.size() - 1)].at - from) * 0.5f;
        const float interval = timed ? interval_before(i) : kUsualInterval;
        for (int piece = 1; piece <= pieces; ++piece) {
            const float u = static_cast<float>(piece) / pieces, v = 1 - u;
            const Point bend = (leave * v - reach * u) * (u * v);
            dense_.push_back({from + (to - from) * (u * u * (3 - 2 * u)) + bend,
                              dense_.back().time + interval / pieces});
            sample_steps_.push_back((to - from).length());
        }
    }
}

void Trace::place_sites() {
    const float length = path_length(dense_);
    const int steps = static_cast<int>(std::clamp(std::round(length / kSpacing), 1.f, kMaxSites));
    spacing = length / steps;

    size_t next = std::min<size_t>(1, dense_.size() - 1);
    float covered = 0;
    const auto advance_to = [&](float distance) {
        while (true) {
            const Touch &from = dense_[next == 0 ? 0 : next - 1], &to = dense_[next];
            const float step = (to.at - from.at).length();
            if (covered + step >= distance || next + 1 == dense_.size()) {
                const float part = std::clamp((distance - covered) / (step + 1e-9f), 0.f, 1.f);
                return Touch{from.at + (to.at - from.at) * part,
                             from.time + (to.time - from.time) * part};
            }
            covered += step;
            ++next;
        }
    };

    sites.assign(steps + 1, Site{});
    dwell_.resize(sites.size());
    double entered = 0;
    for (int i = 0; i <= steps; ++i) {
        sites[i].at = advance_to(i * spacing).at;
        sites[i].sample_step = sample_steps_[next];
        const double left = i == steps ? dense_.back().time : advance_to((i + 0.5f) * spacing).time;
        sites[i].time = static_cast<float>(entered + left) / 2;
        dwell_[i] = static_cast<float>(left - entered) + 0.5f;
        entered = left;
    }
}

void Trace::measure_sites() {
    const int last = static_cast<int>(sites.size()) - 1;
    const auto clamp = [&](int i) { return std::clamp(i, 0, last); };
    scratch_ = dwell_;
    const float usual = median(scratch_);
    float winding = 0;
    for (int i = 0; i <= last; ++i) {
        Site& site = sites[i];
        site.slowness =
            std::log((dwell_[clamp(i - 1)] + 2 * dwell_[i] + dwell_[clamp(i + 1)]) / (4 * usual));
        if (i > 0 && i < last) {
            const Point in = (site.at - sites[clamp(i - 2)].at).direction();
            site.turn = 1 - in.dot((sites[clamp(i + 2)].at - site.at).direction());
            winding += (site.at - sites[i - 1].at)
                           .direction()
                           .cross((sites[i + 1].at - site.at).direction());
        }
        site.winding = winding;
    }
}

void Trace::find_landmarks() {
    const int last = static_cast<int>(sites.size()) - 1;
    const auto is_peak = [&](int i, float Site::* measure) {
        return sites[i].*measure > sites[i - 1].*measure &&
               sites[i].*measure >= sites[i + 1].*measure;
    };
    float corners = 0, pauses = 0;
    for (int i = 0; i <= last; ++i) {
        Site& site = sites[i];
        if (i > 0 && i < last) {
            if (is_peak(i, &Site::turn) && site.turn > 0.06f) site.corner = site.turn;
            if (is_peak(i, &Site::slowness) && site.slowness > 0.1f) site.pause = site.slowness;
        }
        site.landmark = i == 0 || i == last || site.corner > 0 || site.pause > 0;
    }
    // A corner and a pause side by side are one event, placed at the corner.
    for (int i = 1; i < last; ++i) {
        if (sites[i].corner == 0) continue;
        for (Site* neighbour : {&sites[i - 1], &sites[i + 1]}) {
            if (neighbour->pause == 0 || neighbour->corner > 0) continue;
            sites[i].pause = std::max(sites[i].pause, neighbour->pause);
            neighbour->pause = 0;
            neighbour->landmark = false;
        }
    }
    for (Site& site : sites) {
        site.corners_before = corners;
        site.pauses_before = pauses;
        corners += site.corner;
        pauses += site.pause;
    }
}

}  // namespace keyfst
