// The nodes and edges that each step adds to the search's input graph.
#include <algorithm>

#include "native/typing/typing.h"

namespace keyfst {
namespace {

// Where swipes imply the spaces, taps in a row may well be one-letter words.
constexpr float kImpliedSpaceCost = 1.5f;
// Leaving out the third of three like letters is a habit rather than a slip.
constexpr float kThirdLetterCost = 2;
constexpr float kShortSwipeCost = 1, kDoubledSpaceCost = 8;
// A space that costs less than this is read first, so that it prunes the letters.
constexpr float kLikelySpace = 1;
constexpr float kShortWord = 3, kSplitCostPerLetter = 1.2f;

}  // namespace

Typing::Node Typing::add_press(const Cursor& next, const Press& press) {
    const Cursor& last = cursors_.back();
    const uint32_t position = count(cursors_);
    const bool is_space = next.role == Role::kSpace;
    if (is_space && keeps_letters(last)) return end_kept_word(position, press.cost, Gap::kSpace);
    if (is_sure_space(next)) {
        search_.open(position);
        write_literal(last, press.cost, Gap::kSpace);
        return search_.close();
    }

    const Node omission = add_omission(press.log_gap, next.is_tap());
    const Node swap = last.is_tap() && next.is_tap() ? add_swap(press.log_gap) : kNone;
    const Node boundary = press.mark || !press.swipes.empty() ? end_words() : kNone;
    Node dangling = kNone;  // a compound's first part with its hyphen: "Bewerbungs-"
    if (press.mark && next.symbol != kNone) {
        search_.open(position);
        read(last.node, column_, 0);
        dangling = search_.close();
    }
    search_.open(position);
    read(last.node, column_, 0);
    read(omission, column_, 0);
    read(swap, previous_column_, 0);
    const auto extra = [&] { return extra_cost(press, taps_.stray_cost(press.distance)); };
    if (next.is_tap() && !options_.literal_only &&
        search_.affords(last.node, extra_cost(press, least_stray_cost_)))
        // A careful typist's space cannot be extra if all the letters before it were.
        search_.skip(last.node, extra(),
                     /*only_within_units=*/is_space && last.ends_letters() && care() > 0);
    if (dangling != kNone) search_.end_word(dangling, 0, kImpossible, Gap::kNothing);
    if (is_space) {
        const bool doubled = last.role == Role::kSpace && size() > 0;
        write_literal(last, doubled ? std::min(extra(), kDoubledSpaceCost) : press.cost,
                      Gap::kSpace);
    }
    if (press.mark) write_passage(boundary, *press.mark, press.cost);
    write_swipes(boundary, press.swipes, kShortSwipeCost);
    const Node node = search_.close();
    return is_space ? with_respellings(node, position, press.cost, Gap::kSpace) : node;
}

// Whether a tap on the space bar, outside a word, can be nothing else.
bool Typing::is_sure_space(const Cursor& next) const {
    const Cursor& last = cursors_.back();
    if (next.role != Role::kSpace || last.literal.length > 0) return false;
    const bool third_in_a_row =
        size() > 0 && last.role == Role::kSpace && cursors_[size() - 1].role == Role::kSpace;
    const bool after_mark = last.entry == Entry::kExact && size() > 0;
    return next.dead_centre || third_in_a_row ||
           (after_mark && taps_.is_centred(next.touch.at, next.key));
}

// What a slip costs beyond its usual price, in the word being typed.
float Typing::care(const Cursor& last) {
    return (last.literal.length == 0 ? last.was_careful : is_careful(last.literal)) ? kCareCost : 0;
}

// The same for a space that was not typed. In a language that compounds, the longer the word that a
// careful typist has run on, the surer it is a compound.
float Typing::split_care(const Cursor& last) const {
    const float usual = care(last), further = std::max(last.literal.length - kShortWord, 0.f);
    return usual > 0 && model_.lexicon.has_compounds() ? usual + kSplitCostPerLetter * further
                                                       : usual;
}

float Typing::extra_cost(const Press& press, float stray_cost) const {
    if (!press.swipes.empty()) return kImpossible;
    const float slip = taps_.slip_cost(taps_.extra, press.log_gap);
    return std::max(slip + stray_cost - press.best_key_cost, 0.f) + care();
}

void Typing::read(Node from, const Column& column, float cost) {
    if (from == kNone || options_.literal_only) return;
    // After a mark or a swipe no word is in progress, and a space is no slip.
    const bool idle = from == cursors_.back().node && cursors_.back().role == Role::kOther;
    const float space = cost + column.space;
    const auto read_space = [&] {
        search_.end_word(from, space, idle ? space : kImpossible, Gap::kSpace);
    };
    const auto symbol_cost = [keys = column.keys.data(), exact = column.exact_symbol,
                              symbol_keys = symbol_keys_.data()](uint32_t symbol) {
        const auto [key, borrowing_cost] = symbol_keys[symbol];
        return symbol == exact ? 0 : keys[key] + borrowing_cost;
    };
    if (column.space < kLikelySpace) read_space();
    search_.read(from, symbol_cost, cost);
    if (column.space >= kLikelySpace) read_space();
}

// A node that has read one more symbol than was typed. Only a tap's neighbour can be left out.
Typing::Node Typing::add_omission(float log_gap, bool before_tap) {
    const Cursor& last = cursors_.back();
    if (options_.literal_only || !(last.is_tap() || before_tap)) return kNone;
    const float usual = taps_.slip_cost(taps_.omitted, log_gap) + care();
    float repeated = taps_.slip_cost(taps_.omitted_double, log_gap) + care();
    if (last.literal.length > 1 && last.symbol == cursors_[size() - 1].symbol)
        repeated = kThirdLetterCost;
    const float floor = std::min(usual, repeated);
    float space = taps_.slip_cost(taps_.omitted_space, log_gap) + split_care(last);
    if (last.spaces_implied) space = kImpliedSpaceCost;
    if (!last.is_tap()) space = kImpossible;
    if (!search_.open_detour(size(), last.node, last.node, std::min(floor, space))) return kNone;
    const auto symbol_cost = [=, typed = last.symbol](uint32_t symbol) {
        return (symbol == typed ? repeated : usual) - floor;
    };
    search_.read(last.node, symbol_cost, floor);
    search_.end_word(last.node, space, kImpossible, Gap::kSpace);
    return search_.close();
}

// A node that has read this tap before the last one.
Typing::Node Typing::add_swap(float log_gap) {
    const Node from = cursors_[size() - 1].node;
    const float cost = taps_.slip_cost(taps_.swapped, log_gap) + care();
    if (!search_.open_detour(size(), cursors_.back().node, from, cost)) return kNone;
    read(from, column_, cost);
    return search_.close();
}

// A node at which every word in progress has ended, without a space.
Typing::Node Typing::end_words() {
    const Cursor& last = cursors_.back();
    if (keeps_letters(last)) return end_kept_word(size(), 0, Gap::kNothing);
    // A word may lack its last letter, but not its only one; nor may all of it be extra.
    const Node omission = last.literal.length > 0 ? add_omission(NAN, false) : kNone;
    search_.open(size());
    if (!options_.literal_only)
        search_.end_word(last.node, 0, last.ends_letters() ? kImpossible : 0, Gap::kNothing);
    if (omission != kNone) search_.end_word(omission, 0, kImpossible, Gap::kNothing);
    write_literal(last, 0, Gap::kNothing);
    return with_respellings(search_.close(), size(), 0, Gap::kNothing);
}

void Typing::write_passage(Node from, const Passage& passage, float cost) {
    for (const uint32_t token : passage.tokens)
        require(token == Search::kRestart || token < model_.language.vocabulary_size(),
                "the passage does not belong to this model");
    search_.copy(from, passage.tokens, cost, Kind::kVerbatim, Gap::kNothing);
}

void Typing::write_swipes(Node from, View<SwipeReader::Reading> readings, float cost) {
    float best = kImpossible;
    for (const SwipeReader::Reading& reading : readings) best = std::min(best, reading.cost);
    for (const SwipeReader::Reading& reading : readings) {
        const Lexicon::Exit& last = reading.units.back();
        const Lexicon& lexicon = search_.vocabulary().of(last.unit);
        const float capital = lexicon.is_capitalised(last.unit) ? keyboard_.capital_cost : 0;
        search_.write(from, reading.units, cost + capital + reading.cost - best, Kind::kSwipedWord,
                      Gap::kNothing);
    }
}

}  // namespace keyfst
