#include "native/typing/keyboard.h"

#include <algorithm>

namespace keyfst {

Keyboard::Hit Keyboard::hit(View<Touch> touches) const {
    const Point first = in_key_widths(touches[0].at);
    float farthest = 0;
    for (const Touch& touch : touches.slice(1, touches.size())) {
        const Point way = in_key_widths(touch.at) - first;
        farthest = std::max(farthest, way.dot(way));
    }
    const Point middle = (first + in_key_widths(touches.back().at)) * 0.5f;
    const float reach = std::sqrt(farthest);
    const uint32_t key = taps.nearest_key(middle);
    const bool is_swipe = reach > kSwipeLength && keys[key].role != Role::kSpace;
    return {{middle, touches[0].time}, reach, is_swipe ? kNone : key};
}

bool Keyboard::is_shared(uint32_t key) const {
    const std::vector<uint32_t>& used = swipes.key_of_symbol;
    return keys[key].symbol == kNone && std::count(used.begin(), used.end(), key) > 1;
}

void Keyboard::check(const Model& model) const {
    const uint32_t symbols = model.lexicon.symbol_count();
    bool valid = !keys.empty() && keys.size() <= TapModel::kMaxKeys &&
                 swipes.centres.size() == keys.size() &&
                 model.spelling.vocabulary_size() == Model::kFirstLetter + symbols;
    for (const auto values : TapModel::kByKey) valid &= (taps.*values).size() == keys.size();
    for (const Character& key : keys) valid &= key.symbol == kNone || key.symbol < symbols;
    require(valid, "the keyboard does not belong to this model");
    swipes.check(model);
}

}  // namespace keyfst
