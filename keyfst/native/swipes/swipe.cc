#include "native/swipes/swipe.h"

#include <algorithm>
#include <utility>

namespace keyfst {
namespace {

constexpr float kWidestBeam = 300;  // as good as none, but it keeps the limits below finite
// The first walk's beam, the second's, and how far behind the best a reading is kept: in beams.
constexpr float kFirstTry = 0.7f, kSecondTry = 2, kRivalMargin = 0.75f;
// Bounds the work on a scribble that fits nothing: tokens at a stop, for each nat of beam.
constexpr float kTokensPerNat = 2.5f;
// A score is poor above this many nats, and this many for each key width swiped.
constexpr float kPoorScore = 14, kPoorScorePerKey = 0.6f;

}  // namespace

View<SwipeReader::Reading> SwipeReader::read(View<Touch> touches, const Vocabulary& vocabulary,
                                             const SwipeModel& swipes, LmState history, float beam,
                                             size_t limit) {
    trace_.resample(touches);
    if (limit == 0) return {};
    graph_.build(trace_, swipes);
    beam = std::min(beam, kWidestBeam);
    const float margin = kRivalMargin * beam;
    const auto walk = [&](float width, float bound) {
        const size_t most_tokens = static_cast<size_t>(kTokensPerNat * width) + 1;
        walk_.run(graph_, vocabulary, swipes, history, {width, margin, bound, most_tokens});
        return walk_.endings().empty() ? kImpossible : walk_.endings()[0].score;
    };
    // Most swipes are easy. Only a poor best reading suggests that a better one was pruned.
    const float best = walk(kFirstTry * beam, kImpossible);
    if (best > kPoorScore + kPoorScorePerKey * trace_.spacing * trace_.sites.size())
        walk(kSecondTry * beam, best + margin);
    return rescore(swipes, limit);
}

View<SwipeReader::Reading> SwipeReader::rescore(const SwipeModel& swipes, size_t limit) {
    seen_units_.clear();
    seen_visits_.clear();
    uint32_t found = 0;
    for (const Walk::Ending& ending : walk_.endings()) {
        if (found == limit) break;
        if (std::exchange(seen_units_[pack(ending.prefix, ending.exit.unit)], 0) != kNone) continue;
        if (readings_.size() == found) readings_.emplace_back();
        Reading& reading = readings_[found];
        walk_.units_of(ending, reading.units);
        reading.left_out = walk_.visits_of(ending, reading.visits);

        // Words that differ only in case, accents or analysis share one alignment.
        uint64_t alignment = 1;
        for (const Visit& visit : reading.visits)
            alignment = mix(alignment, pack(visit.key, visit.site));
        uint32_t& twin = seen_visits_[alignment];
        if (twin == kNone) twin = found;
        reading.fine = twin == found ? swipes.rescorer.cost(fine_.of(trace_, reading.visits))
                                     : readings_[twin].fine;
        reading.cost = swipes.scale * (ending.spatial + reading.fine);
        for (size_t at = 0; at + 1 < reading.units.size(); ++at)
            if (reading.units[at].right_class == 0) reading.cost += swipes.word_break;
        ++found;
    }
    return View(readings_).slice(0, found);
}

}  // namespace keyfst
