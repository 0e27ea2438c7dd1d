#include "native/swipes/coarse.h"

namespace keyfst {

Coarse coarse_features(const Trace& trace, View<Visit> visits, uint32_t left_out) {
    Coarse sums;
    sums.left_out = static_cast<float>(left_out);
    const auto add = [&](Coarse::Feature feature, float value) { sums.*feature += value; };
    coarse_start(trace, visits[0], add);
    for (size_t i = 1; i < visits.size(); ++i) {
        const Visit &from = visits[i - 1], &to = visits[i];
        if (from.key == to.key && from.site == to.site) {
            add(&Coarse::doubled, 1);
            continue;
        }
        coarse_way(trace, from.site, to.site, add);
        coarse_arrival(trace, to, add);
        add(&Coarse::wobble, coarse_wobble(from.miss, to.miss));
    }
    coarse_end(trace, visits.back(), add);
    return sums;
}

}  // namespace keyfst
