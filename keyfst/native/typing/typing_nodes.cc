// The nodes and edges that each stroke adds to the search's input graph.
#include <algorithm>

#include "native/typing/typing.h"

namespace keyfst {
namespace {

// Where swipes imply the spaces, taps in a row may well be one-letter words.
constexpr float kImpliedSpaceCost = 1.5f;
// Leaving out the third of three like letters is a habit rather than a slip.
constexpr float kThirdLetterCost = 2;
// Someone who hits the very centres of the keys also slips less, and means what they spell.
constexpr float kCarefulMiss = 0.1f, kCareCost = 2.5f;
constexpr float kShortSwipeCost = 1, kDoubledSpaceCost = 8;
// The keys at a swipe's corners are its literal: a last resort.
constexpr float kLiteralSwipeCost = 20;
// Keeps the work of one stroke small, however long its word.
constexpr uint32_t kMostUnspelled = 32;

bool is_careful(float squared_misses, uint32_t taps) {
    return squared_misses < kCarefulMiss * kCarefulMiss * taps;
}

Lexicon::Exit token_only(uint32_t token) { return {kNone, token, 0, 0, 0}; }

}  // namespace

// What a slip costs beyond its usual price, in the word being typed.
float Typing::care() const {
    const Literal& literal = cursors_.back().literal;
    const bool careful = literal.length == 0 ? cursors_.back().was_careful
                                             : is_careful(literal.squared_misses, literal.length);
    return careful ? kCareCost : 0;
}

float Typing::extra_cost(const Press& press, float stray_cost) const {
    if (!press.may_be_extra) return kImpossible;
    const float slip = taps_.slip_cost(taps_.extra, press.log_gap);
    return std::max(slip + stray_cost - press.best_key_cost, 0.f) + care();
}

void Typing::read(Node from, const Column& column, float cost) {
    if (from == kNone || options_.literal_only) return;
    // After a mark or a swipe no word is in progress, and a space is no slip.
    const bool idle = from == cursors_.back().node && cursors_.back().role != Role::kSpace &&
                      cursors_.back().literal.length == 0;
    const float space = cost + column.space;
    if (column.space < 1) search_.end_word(from, space, idle ? space : kImpossible, Gap::kSpace);
    const auto symbol_cost = [keys = column.keys.data(), exact = column.exact_symbol,
                              symbol_keys = symbol_keys_.data()](uint32_t symbol) {
        const auto [key, borrowing_cost] = symbol_keys[symbol];
        return symbol == exact ? 0 : keys[key] + borrowing_cost;
    };
    search_.read(from, symbol_cost, cost);
    if (column.space >= 1) search_.end_word(from, space, idle ? space : kImpossible, Gap::kSpace);
}

// A node that has read one more symbol than was typed.
Typing::Node Typing::add_omission(float log_gap) {
    const Cursor& last = cursors_.back();
    if (options_.literal_only || last.verbatim) return kNone;
    const float usual = taps_.slip_cost(taps_.omitted, log_gap) + care();
    float repeated = taps_.slip_cost(taps_.omitted_double, log_gap) + care();
    if (last.literal.length > 1 && last.symbol == cursors_[size() - 1].symbol)
        repeated = kThirdLetterCost;
    const float floor = std::min(usual, repeated);
    const float space = last.spaces_implied
                            ? kImpliedSpaceCost
                            : taps_.slip_cost(taps_.omitted_space, log_gap) + care();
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
    // A word may lack its last letter, but not its only one.
    const Node omission = last.literal.length > 0 ? add_omission(NAN) : kNone;
    search_.open(count(cursors_) - 1);
    if (!options_.literal_only) search_.end_word(last.node, 0, 0, Gap::kNothing);
    if (omission != kNone) search_.end_word(omission, 0, kImpossible, Gap::kNothing);
    write_literal(last, 0, Gap::kNothing);
    return search_.close();
}

void Typing::spell(Literal& literal, uint32_t symbol) const {
    const uint32_t token = symbol == kNone ? NgramModel::kUnknown : Model::kFirstLetter + symbol;
    const NgramModel::Step step = model_.spelling.score(literal.state, token);
    literal.state = step.next;
    literal.spelling += step.cost;
    literal.hash = Vocabulary::spell(literal.hash, symbol);
}

// Most literals lose to a word after a few letters, so they are only spelled when they are needed.
// Gives up, and returns false, once the spelling costs more than `most`.
bool Typing::catch_up(Literal& literal, float most) const {
    for (; literal.unspelled > 0 && keyboard_.spelling_weight * literal.spelling <= most;
         --literal.unspelled)
        spell(literal, cursors_[cursors_.size() - literal.unspelled].symbol);
    return literal.unspelled == 0;
}

void Typing::write_literal(const Cursor& cursor, float cost, Gap gap) {
    Literal literal = cursor.literal;
    Lexicon::Exit word = token_only(NgramModel::kUnknown);
    Kind kind = Kind::kVerbatim;
    if (!cursor.verbatim && literal.length == 0) {
        word.token = Search::kTransparent;
        kind = Kind::kBlank;
    } else if (!cursor.verbatim) {
        word.cost = keyboard_.unknown_word;
        if (is_careful(literal.squared_misses, literal.length)) word.cost -= kCareCost;
        const float room = search_.room_to_write(literal.from) - literal.spatial - cost - word.cost;
        const bool may_be_trusted = search_.vocabulary().trusts_any();
        if (!catch_up(literal, may_be_trusted ? kImpossible : room)) return;
        const float lower = model_.spelling.finish(literal.state);
        const float capital = model_.spelling.score(literal.state, Model::kCapitalEnd).cost;
        word.cost += keyboard_.spelling_weight * (literal.spelling + std::min(lower, capital));
        if (search_.vocabulary().is_trusted(literal.hash)) word.cost = 0;
        kind = capital < lower ? Kind::kCapitalLiteral : Kind::kLiteral;
    }
    search_.write(cursor.verbatim ? cursor.run_start : literal.from, {&word, 1},
                  literal.spatial + cost, kind, gap);
}

void Typing::write_mark(Node from, const Press& press) {
    const Cursor& last = cursors_.back();
    const Role role = press.character.role;
    // A dot after a digit or a lone letter marks an ordinal or an initial.
    const bool ends_sentence =
        role == Role::kStop ||
        (role == Role::kDot && last.role != Role::kDigit && last.literal.length != 1);
    const bool continues_number = role == Role::kDigit && last.role == Role::kDigit;
    const Lexicon::Exit mark = token_only(ends_sentence      ? Search::kRestart
                                          : continues_number ? Search::kTransparent
                                                             : press.character.token);
    search_.write(from, {&mark, 1}, press.cost, ends_sentence ? Kind::kSentenceEnd : Kind::kMark,
                  Gap::kNothing);
}

void Typing::write_swipes(Node from, View<SwipeReader::Reading> readings, float cost) {
    float best = kImpossible;
    for (const SwipeReader::Reading& reading : readings) best = std::min(best, reading.cost);
    for (const SwipeReader::Reading& reading : readings)
        search_.write(from, reading.units, cost + reading.cost - best, Kind::kSwipedWord,
                      Gap::kNothing);
}

void Typing::press(Cursor& next, const Press& press, View<SwipeReader::Reading> rival_swipes) {
    const Cursor& last = cursors_.back();
    const uint32_t position = count(cursors_);
    const Role role = press.character.role;
    const bool sure_digit = role == Role::kDigit && press.certain;
    next.verbatim =
        role != Role::kSpace && (last.verbatim || (last.binding && role == Role::kLetter) ||
                                 (sure_digit && last.literal.length > 0));
    next.binding = sure_digit || (press.certain && (role == Role::kDot || role == Role::kBinder));
    if (next.verbatim || last.verbatim) {
        search_.open(position);
        if (role == Role::kSpace) write_literal(last, press.cost, Gap::kSpace);
    } else {
        const Node omission = add_omission(press.log_gap);
        const Node swap = last.tapped && next.tapped ? add_swap(press.log_gap) : kNone;
        const Node boundary = is_mark(role) || !rival_swipes.empty() ? end_words() : kNone;
        Node dangling = kNone;  // a compound's first part with its hyphen: "Bewerbungs-"
        if (role == Role::kHyphen) {
            search_.open(position);
            read(last.node, column_, 0);
            dangling = search_.close();
        }
        search_.open(position);
        read(last.node, column_, 0);
        read(omission, column_, 0);
        read(swap, previous_column_, 0);
        const auto extra = [&] { return extra_cost(press, taps_.stray_cost(press.distance)); };
        if (!options_.literal_only &&
            search_.affords(last.node, extra_cost(press, least_stray_cost_)))
            search_.skip(last.node, extra());
        if (dangling != kNone) search_.end_word(dangling, 0, kImpossible, Gap::kNothing);
        // A second tapped space in a row is an extra tap.
        const bool doubled = last.role == Role::kSpace && next.tapped && size() > 0;
        if (role == Role::kSpace)
            write_literal(last, doubled ? std::min(extra(), kDoubledSpaceCost) : press.cost,
                          Gap::kSpace);
        if (is_mark(role)) write_mark(boundary, press);
        write_swipes(boundary, rival_swipes, kShortSwipeCost);
    }
    next.node = search_.close();
    advance(next, press.character, press.cost);
    std::swap(column_, previous_column_);
    push(next);
}

void Typing::advance(Cursor& next, const Character& character, float cost) {
    typed_ += shift_ != caps_lock_ ? character.shifted : character.text;
    if (between_words() && character.role == Role::kLetter) next.word_start = count(cursors_) - 1;
    next.role = character.role;
    next.symbol = character.symbol;
    if (character.role == Role::kSpace) {
        next.run_start = next.node;
        next.word_start = count(cursors_);
        next.spaces_implied = false;
    }
    if (character.role == Role::kLetter || next.verbatim) {
        if (next.literal.unspelled == kMostUnspelled) catch_up(next.literal, kImpossible);
        ++next.literal.length;
        ++next.literal.unspelled;
        next.literal.spatial += cost;
    } else {
        next.was_careful = care() > 0;
        next.literal = empty_literal(next.node);
    }
}

void Typing::swipe(View<SwipeReader::Reading> readings, const Trace& trace) {
    const Node boundary = end_words();
    Cursor next{boundary, boundary, empty_literal(boundary), cursors_.back().typist};
    uint32_t previous = kNone;
    for (const Trace::Site& site : trace.sites) {
        const uint32_t key = site.landmark ? taps_.nearest_key(site.at) : previous;
        if (key == previous || keyboard_.keys[key].role != Role::kLetter) continue;
        const bool shifted = caps_lock_ || (shift_ && previous == kNone);
        typed_ += shifted ? keyboard_.keys[key].shifted : keyboard_.keys[key].text;
        if (readings.empty()) spell(next.literal, keyboard_.keys[key].symbol);
        ++next.literal.length;
        previous = key;
    }
    search_.open(count(cursors_));
    write_swipes(boundary, readings, 0);
    if (readings.empty()) write_literal(next, kLiteralSwipeCost, Gap::kNothing);
    next.node = next.run_start = search_.close();
    next.literal = empty_literal(next.node);
    next.role = Role::kLetter;
    next.spaces_implied = true;
    next.word_start = count(cursors_) - 1;
    push(next);
}

}  // namespace keyfst
