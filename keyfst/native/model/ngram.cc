#include "native/model/ngram.h"

#include <algorithm>

namespace keyfst {

NgramModel::NgramModel(Prepared prepared, int first)
    : costs_(prepared.section<float>(first)),
      unigrams_{prepared.column(first + 1, 0), prepared.column(first + 1, 1)},
      arcs_{prepared.column(first + 2, 0), prepared.column(first + 2, 1),
            prepared.column(first + 2, 2)},
      histories_{prepared.column(first + 3, 0), prepared.column(first + 3, 1),
                 prepared.column(first + 3, 2)} {
    require(vocabulary_size() > kUnknown && histories_.shorter.size() >= 2,
            "the n-gram model is empty");
    const size_t states = state_count();
    bool valid = std::all_of(costs_.begin(), costs_.end(), is_cost) &&
                 unigrams_.cost.is_below(costs_.size()) && unigrams_.next.is_below(states) &&
                 arcs_.token.is_below(vocabulary_size()) && arcs_.cost.is_below(costs_.size()) &&
                 arcs_.next.is_below(states) && histories_.backoff.is_below(costs_.size()) &&
                 histories_.first_slot.is_sorted() &&
                 histories_.first_slot[states] <= arcs_.token.size();
    for (LmState state = 1; state < states; ++state) valid &= shorter(state) < state;
    require(valid, "the n-gram model holds an index or a cost that is out of range");
}

}  // namespace keyfst
