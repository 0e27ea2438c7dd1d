#include "native/swipes/coarse.h"

namespace keyfst {

Coarse coarse_features(const Trace& trace, View<Aligned> letters) {
    Coarse sums;
    const auto add = [&](Coarse::Feature feature, float value) { sums.*feature += value; };
    const Visit* from = nullptr;
    for (const auto& [to, fate] : letters) {
        sums.confused += fate == Fate::kConfused;
        sums.left_out += fate == Fate::kLeftOut;
        sums.unreached += fate == Fate::kUnreached;
        if (!is_visited(fate)) continue;
        if (from == nullptr) {
            coarse_start(trace, to, add);
        } else if (from->key == to.key && from->site == to.site) {
            sums.doubled += 1;
        } else {
            coarse_way(trace, from->site, to.site, add);
            coarse_arrival(trace, to, add);
            sums.wobble += coarse_wobble(from->miss, to.miss);
        }
        from = &to;
    }
    if (sums.unreached > 0)
        coarse_lift(trace, from->site, add);
    else
        coarse_end(trace, *from, add);
    return sums;
}

}  // namespace keyfst
