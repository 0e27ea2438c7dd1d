// The word as it was typed: always a reading, and sometimes the only one.
#include <algorithm>

#include "native/typing/typing.h"

namespace keyfst {

constexpr float kNameCost = 4, kNameOrNounCost = 2;

bool Typing::is_careful(const Literal& literal) {
    return literal.squared_misses < kCarefulMiss * kCarefulMiss * literal.length;
}

// For changing a word with a capital within a sentence, since names are spelled in many ways.
float Typing::name_cost(const Literal& literal) const {
    if (!literal.capital || search_.best_history(literal.from) == model_.language.start()) return 0;
    const bool capitals_are_rare = keyboard_.capital_cost > 0;
    return capitals_are_rare ? kNameCost : kNameOrNounCost;
}

// Exact text, a lone letter that was plainly meant, and a user's own word are never corrected.
bool Typing::keeps_letters(const Cursor& cursor) const {
    const Literal& literal = cursor.literal;
    return cursor.ends_letters() &&
           (literal.taps == 0 || (literal.length == 1 && cursor.dead_centre) ||
            search_.vocabulary().is_trusted(literal.hash)) &&
           !(cursor.is_tap() && keyboard_.is_shared(cursor.key));
}

// Reads the last word again, with no slips. The lexicon still gives its units and their case.
Typing::Node Typing::end_kept_word(uint32_t position, float cost, Gap gap) {
    const Cursor& last = cursors_.back();
    Node node = last.literal.from;
    for (size_t at = size() - last.literal.length + 1; at <= size(); ++at) {
        search_.open(at);
        search_.read(node, Only{cursors_[at].symbol}, 0);
        node = search_.close();
    }
    search_.open(position);
    if (!options_.literal_only)
        search_.end_word(node, last.literal.spatial + cost, kImpossible, gap);
    write_literal(last, cost, gap);
    return search_.close();
}

void Typing::write_literal(const Cursor& cursor, float cost, Gap gap) {
    Literal literal = cursor.literal;
    cost += literal.spatial;
    if (literal.length == 0) return search_.copy(literal.from, {}, cost, Kind::kBlank, gap);

    Lexicon::Exit word{kNone, NgramModel::kUnknown, 0, keyboard_.unknown_word, 0};
    if (is_careful(literal)) word.cost -= kCareCost + name_cost(literal);
    if (!catch_up(literal, search_.room_to_write(literal.from) - cost - word.cost)) return;
    const float lower = model_.spelling.finish(literal.state);
    const float capital = model_.spelling.score(literal.state, Model::kCapitalEnd).cost;
    word.cost += keyboard_.spelling_weight * (literal.spelling + std::min(lower, capital));
    search_.write(literal.from, {&word, 1}, cost,
                  capital + (is_careful(literal) ? kCareCost : 0) < lower ? Kind::kCapitalLiteral
                                                                          : Kind::kLiteral,
                  gap);
}

void Typing::spell(Literal& literal, uint32_t symbol) const {
    const uint32_t token = symbol == kNone ? NgramModel::kUnknown : Model::kFirstLetter + symbol;
    const NgramModel::Step step = model_.spelling.score(literal.state, token);
    literal.state = step.next;
    literal.spelling += step.cost;
}

// Most literals lose to a word after a few letters, so they are only spelled when they are needed.
// Gives up, and returns false, once the spelling costs more than `most`.
bool Typing::catch_up(Literal& literal, float most) const {
    for (; literal.unspelled > 0 && keyboard_.spelling_weight * literal.spelling <= most;
         --literal.unspelled)
        spell(literal, cursors_[cursors_.size() - literal.unspelled].symbol);
    return literal.unspelled == 0;
}

}  // namespace keyfst
