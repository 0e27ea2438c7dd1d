#include "native/model/neighbours.h"

namespace keyfst {

Neighbours::Neighbours(Prepared prepared, size_t token_count)
    : characters_(prepared, Prepared::kCharacters),
      traits_(prepared.section<Traits>(Prepared::kTraits)),
      pairs_(prepared.section<int8_t>(Prepared::kClassPairs)) {
    require(characters_.vocabulary_size() == kFirstToken + kCharacterCount &&
                traits_.size() == token_count && pairs_.size() == kClassCount * kClassCount,
            "the tables of characters and classes do not fit the model");
}

NgramModel::Step Neighbours::read(LmState state, std::string_view utf8) const {
    NgramModel::Step total{0, state};
    for (size_t at = 0; at < utf8.size(); ++at) {
        const auto byte = [&](size_t ahead) { return static_cast<uint8_t>(utf8[at + ahead]); };
        if (byte(0) >> 6 == 0b10) continue;
        uint32_t number = kNone;
        if (byte(0) >> 4 == 0b1110 && at + 2 < utf8.size())  // Ours all take three bytes.
            number =
                ((byte(0) & 15) << 12 | (byte(1) & 63) << 6 | (byte(2) & 63)) - kFirstCharacter;
        const bool known = number < kCharacterCount;
        const NgramModel::Step step =
            characters_.score(total.next, known ? kFirstToken + number : NgramModel::kUnknown);
        total = {total.cost + step.cost, known ? step.next : start()};
    }
    return total;
}

}  // namespace keyfst
