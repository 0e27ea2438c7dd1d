#include "native/swipes/swipe.h"

#include <algorithm>
#include <utility>

namespace keyfst {
namespace {

constexpr float kWidestBeam = 1000;  // as good as none, but it keeps the limits below finite
// The first walk's beam, the second's, and how far behind the best a reading is kept: in beams.
constexpr float kFirstTry = 0.57f, kSecondTry = 1.5f, kRivalMargin = 0.5f;
// Bounds the work on a scribble that fits nothing: tokens at a stop, for each nat of beam.
constexpr float kTokensPerNat = 3.5f;
// A score is poor above this many nats, and this many for each key width swiped.
constexpr float kPoorScore = 15, kPoorScorePerKey = 0.45f;

}  // namespace

View<SwipeReader::Reading> SwipeReader::read(View<Touch> touches, const Vocabulary& vocabulary,
                                             const SwipeModel& swipes, LmState history, float beam,
                                             size_t limit) {
    trace_.resample(touches);
    if (limit == 0) return {};
    graph_.build(trace_, swipes);
    beam = std::min(beam * swipes.beam, kWidestBeam);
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
        walk_.letters_of(ending, reading.letters);

        // Words that differ only in case, accents or analysis share one alignment.
        uint64_t alignment = 1;
        for (const auto& [visit, fate] : reading.letters)
            alignment = mix(alignment, pack(visit.key, visit.site << 2 | uint32_t(fate)));
        uint32_t& twin = seen_visits_[alignment];
        if (twin == kNone) twin = found;
        reading.fine = twin == found ? swipes.rescorer.cost(fine_.of(trace_, reading.letters))
                                     : readings_[twin].fine;
        reading.word_breaks = ending.word_breaks;
        reading.cost = swipes.scale * (ending.spatial + reading.fine) + ending.word_breaks;
        ++found;
    }
    return View(readings_).slice(0, found);
}

}  // namespace keyfst
