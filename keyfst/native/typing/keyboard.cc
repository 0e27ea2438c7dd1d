#include "native/typing/keyboard.h"

namespace keyfst {

void check(const Character& character, const Model& model) {
    require((character.symbol == kNone || character.symbol < model.lexicon.symbol_count()) &&
                (character.token == kNone || character.token < model.language.vocabulary_size()),
            "the character does not belong to this model");
}

void Keyboard::check(const Model& model) const {
    bool valid =
        !keys.empty() && keys.size() <= TapModel::kMaxKeys && swipes.centres.size() == keys.size();
    for (const auto values : TapModel::kByKey) valid &= (taps.*values).size() == keys.size();
    valid &= model.spelling.vocabulary_size() == Model::kFirstLetter + model.lexicon.symbol_count();
    require(valid, "the keyboard does not belong to this model");
    swipes.check(model);
    for (const Character& key : keys) keyfst::check(key, model);
}

}  // namespace keyfst
