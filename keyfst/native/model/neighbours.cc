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

static uint32_t first_token(std::string_view utf8) {
    const auto byte = [&](size_t at) { return static_cast<uint8_t>(utf8[at]); };
    if (byte(0) >> 4 != 0b1110 || utf8.size() < 3) return NgramModel::kUnknown;  // Ours take three.
    const uint32_t number =
        ((byte(0) & 15) << 12 | (byte(1) & 63) << 6 | (byte(2) & 63)) - Neighbours::kFirstCharacter;
    return number < Neighbours::kCharacterCount ? Neighbours::kFirstToken + number
                                                : NgramModel::kUnknown;
}

uint32_t Neighbours::take_character(std::string_view& utf8) {
    const uint32_t token = first_token(utf8);
    do utf8.remove_prefix(1);
    while (!utf8.empty() && static_cast<uint8_t>(utf8[0]) >> 6 == 0b10);
    return token;
}

void Neighbours::read(std::vector<Reading>& readings) const {
    for (bool more = true; std::exchange(more, false);) {
        for (const auto& [state, text, cost] : readings)
            if (!text.empty()) characters_.prefetch(state, first_token(text));
        for (auto& [state, text, cost] : readings) {
            if (text.empty()) continue;
            const uint32_t token = take_character(text);
            const NgramModel::Step step = characters_.score(state, token);
            state = token == NgramModel::kUnknown ? start() : step.next;
            cost += step.cost;
            characters_.prefetch(state);
            more |= !text.empty();
        }
    }
}

}  // namespace keyfst
