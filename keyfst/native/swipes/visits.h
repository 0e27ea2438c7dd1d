// A swipe as a graph: the places at which each key may have been meant, and the moves between them.
#pragma once

#include "native/swipes/swipe_model.h"

namespace keyfst {

class VisitGraph {
public:
    // A site of the trace that has visits.
    struct Stop {
        uint32_t site, first_visit, last_visit;
        uint32_t first_way = 0, last_way = 0;
        float onward = kImpossible;  // the least `arrival + rest` of its visits
    };
    struct Prices {
        uint32_t stop;
        float arrival;
        float start = 0, end = 0;  // of a word that starts here, or ends here
        float lift = 0;            // of a word whose other letters are not reached
        float rest = 0;  // the cheapest way from here to the trace's end, whatever it spells
        bool is_clear_vowel = false;  // the nearest key at a landmark: another vowel may be meant
    };

    // The trace and the model must last until the next call.
    void build(const Trace& trace, const SwipeModel& swipes);

    View<Stop> stops() const { return stops_; }
    const Visit& visit(uint32_t id) const { return visits_[id]; }
    const Prices& prices(uint32_t id) const { return prices_[id]; }
    // One past the last key is none.
    bool is_vowel(uint32_t key) const { return is_vowel_[key]; }
    uint32_t size() const { return count(visits_); }
    // The cost of the way from a stop to itself, and to each following one that is in reach.
    View<float> ways(uint32_t stop) const {
        return View(ways_).slice(stops_[stop].first_way, stops_[stop].last_way);
    }

private:
    template <typename Features>
    float weigh(Features features) const {
        float cost = 0;
        features([&](Coarse::Feature feature, float value) {
            cost += swipes_->weights.*feature * value;
        });
        return cost;
    }
    void find_visits();
    void price_rests();

    const Trace* trace_ = nullptr;
    const SwipeModel* swipes_ = nullptr;
    std::vector<Stop> stops_;
    std::vector<Visit> visits_;  // by stop
    std::vector<Prices> prices_;
    std::vector<float> ways_, distances_;
    std::vector<uint8_t> meant_, is_letter_, is_vowel_;  // by key
};

}  // namespace keyfst
