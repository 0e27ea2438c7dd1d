#include "native/model/ngram.h"

namespace keyfst {

NgramModel::NgramModel(Prepared prepared, int first_section)
    : unigrams_(prepared.section<Step>(first_section)),
      histories_(prepared.section<History>(first_section + 1)),
      arcs_(prepared.section<Arc>(first_section + 2)) {
    require(unigrams_.size() > kUnknown && histories_.size() >= 2, "the n-gram model is empty");
    const size_t states = state_count();
    const auto sound = [&](Step step) { return (step.next < states) & is_cost(step.cost); };
    bool valid = true;
    for (const Step& step : unigrams_) valid &= sound(step);
    for (const Arc& arc : arcs_) valid &= sound(arc.step);
    for (size_t state = 1; state < states; ++state) {
        const History& history = histories_[state];
        const uint32_t end = histories_[state + 1].first_arc;
        valid &= (history.shorter < state) & is_cost(history.backoff_cost) &
                 (history.first_arc <= end) & (end <= arcs_.size());
    }
    require(valid, "the n-gram model holds an index or a cost that is out of range");
}

}  // namespace keyfst
