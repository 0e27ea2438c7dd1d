#include "typing.h"

#include <algorithm>

namespace keyfst {
namespace {

// A stroke of up to kTapLength key widths is a tap; beyond kSwipeLength it is a swipe. In between
// both readings compete, and the tap pays for each key width that the finger slid.
constexpr float kTapLength = 0.45f, kSwipeLength = 1.3f, kSlideCost = 8, kShortSwipeCost = 1;
// Where swipes imply the spaces, taps in a row may well be one-letter words.
constexpr float kImpliedSpaceCost = 1.5f;
// The keys at a swipe's corners are its literal: a last resort.
constexpr float kLiteralSwipeCost = 20;

// Someone who hits the very centres of the keys also slips less, and means what they spell.
constexpr float kCarefulMiss = 0.1f, kCareCost = 2.5f;

constexpr float kHardWord = 14;  // nats
// Leaving out the third of three like letters is a habit rather than a slip.
constexpr float kThirdLetterCost = 2;
constexpr float kCompletionBeam = 25;
constexpr uint32_t kLongestWord = 64;
// A key just above the space bar stands for it this much less often than a space is left out.
constexpr float kLetterForSpaceCost = 1.5f;

bool is_careful(float squared_misses, uint32_t taps) {
    return squared_misses < kCarefulMiss * kCarefulMiss * taps;
}

bool is_mark(Role role) { return role != Role::kLetter && role != Role::kSpace; }

Lexicon::Exit token_only(uint32_t token, float cost = 0) { return {kNone, token, 0, cost, 0}; }

}  // namespace

Typing::Typing(const Vocabulary& vocabulary, const Keyboard& keyboard, Options options)
    : model_(vocabulary.model()),
      keyboard_(keyboard),
      options_(options),
      search_(model_, options.narrow),
      swipe_reader_(model_, keyboard.swipes) {
    keyboard.check(model_);
    for (uint32_t key = 0; key < keyboard.keys.size(); ++key)
        if (keyboard.keys[key].role == Role::kSpace) space_key_ = key;
    key_costs_.resize(keyboard.keys.size());
    for (auto* costs : {&column_.symbols, &previous_column_.symbols, &omission_costs_})
        costs->resize(model_.lexicon.symbol_count());
    restart(model_.language.start(), vocabulary);
}

void Typing::restart(LmState history, const Vocabulary& vocabulary) {
    search_.set_beam(options_.narrow);
    const Node start = search_.start(history, vocabulary);
    cursors_.assign(1, Cursor{start, start, empty_literal(start), Typist(keyboard_.taps)});
    shift_ = caps_lock_ = previous_column_known_ = false;
}

void Typing::touch(View<Touch> touches) {
    const Point scale = keyboard_.to_key_widths;
    scaled_.clear();
    for (const Touch& touch : touches)
        scaled_.push_back({{touch.at.x * scale.x, touch.at.y * scale.y}, touch.time});
    float reach = 0;
    for (const Touch& touch : scaled_) reach = std::max(reach, (touch.at - scaled_[0].at).length());
    const Touch middle{(scaled_[0].at + scaled_.back().at) * 0.5f - cursors_.back().typist.bias(),
                       scaled_[0].time};
    if (reach <= kTapLength) {
        const size_t before = size();
        tap(middle, 0, {});
        if (size() > before) widen_if_hard();
        return;
    }

    const auto readings = swipe_reader_.read(scaled_, search_.vocabulary(), options_.swipe_beam,
                                             options_.literal_only ? 0 : options_.swipe_readings);
    const bool on_space_bar = keyboard_.taps.nearest_key(middle.at) == space_key_;
    if (reach > kSwipeLength && !on_space_bar) return swipe(readings);
    tap(middle, (reach - kTapLength) * kSlideCost, readings);
}

void Typing::enter(const Character& character) {
    check(character, model_);
    if (apply_control(character.role)) return;
    std::fill(column_.symbols.begin(), column_.symbols.end(), kImpossible);
    if (character.symbol != kNone) column_.symbols[character.symbol] = 0;
    column_.space = character.role == Role::kSpace ? 0 : kImpossible;
    Cursor next = cursors_.back();
    next.tapped = next.repeatable = false;
    press(std::move(next), {character}, {});
}

void Typing::take_back(size_t size) {
    cursors_.resize(size + 1);
    search_.truncate(cursors_.back().node);
    use_cursors_beam();
    previous_column_known_ = false;
}

// Most words are easy. One whose best reading has grown dear may have lost a better one.
void Typing::widen_if_hard() {
    if (!cursors_.back().repeatable || options_.literal_only) return;
    const Cursor& before = cursors_[size() - 1];
    if (before.wide || before.verbatim || before.literal.length > kLongestWord) return;
    const float cost =
        search_.best_score(cursors_.back().node) - search_.best_score(before.literal.from);
    if (cost < kHardWord) return;
    search_word_again(true);
    cursors_.back().widened_here = true;
}

void Typing::search_word_again(bool wide) {
    size_t first = size();
    while (first > 0 && cursors_[first].repeatable &&
           (first == size() || cursors_[first].role == Role::kLetter))
        --first;
    const std::vector<Cursor> taken(cursors_.begin() + first + 1, cursors_.end());
    const bool shift = shift_, was_wide = cursors_[first].wide;
    cursors_[first].wide = wide;
    take_back(first);
    for (const Cursor& old : taken) {
        tap(old.touch, 0, {});
        cursors_.back().typed = old.typed;
        cursors_.back().has_capitals = old.has_capitals;
        cursors_.back().typist = old.typist;
    }
    cursors_[first].wide = was_wide;
    shift_ = shift;
}

bool Typing::apply_control(Role role) {
    if (role == Role::kShift) {
        shift_ = !shift_;
    } else if (role == Role::kCapsLock) {
        caps_lock_ = !caps_lock_;
    } else if (role == Role::kBackspace) {
        const bool narrow_again = cursors_.back().widened_here;
        if (size() > 0) take_back(size() - 1);
        if (narrow_again && cursors_.back().literal.length > 0) search_word_again(false);
    } else {
        return false;
    }
    return true;
}

// What a slip costs beyond its usual price, in the word being typed.
float Typing::care() const {
    const Literal& literal = cursors_.back().literal;
    const bool careful = literal.length == 0 ? cursors_.back().was_careful
                                             : is_careful(literal.squared_misses, literal.length);
    return careful ? kCareCost : 0;
}

float Typing::fill_column(Point at, Column& column) {
    const TapModel& taps = keyboard_.taps;
    const float best = taps.key_costs(at, key_costs_.data());
    const SwipeModel& symbols = keyboard_.swipes;
    for (size_t symbol = 0; symbol < column.symbols.size(); ++symbol) {
        const uint32_t key = symbols.key_of_symbol[symbol];
        column.symbols[symbol] =
            key == kNone ? kImpossible : key_costs_[key] + symbols.symbol_costs[symbol];
    }
    column.space = space_key_ == kNone ? kImpossible : key_costs_[space_key_];
    if (space_key_ != kNone && taps.is_just_above(at, space_key_))
        column.space =
            std::min(column.space, taps.slip_cost(taps.omitted_space, NAN) + kLetterForSpaceCost);
    return best;
}

void Typing::tap(Touch touch, float cost, View<SwipeReader::Reading> rival_swipes) {
    const TapModel& taps = keyboard_.taps;
    const Cursor& last = cursors_.back();
    const uint32_t key = taps.nearest_key(touch.at);
    if (apply_control(keyboard_.keys[key].role)) return;

    if (last.tapped && !previous_column_known_) fill_column(last.touch.at, previous_column_);
    const float best = fill_column(touch.at, column_);
    Cursor next = last;
    next.tapped = true;
    next.touch = touch;
    next.repeatable = rival_swipes.empty() && !is_mark(keyboard_.keys[key].role);
    const Point miss = touch.at - Point{taps.x[key], taps.y[key]};
    if (keyboard_.keys[key].role == Role::kLetter) next.literal.squared_misses += miss.dot(miss);
    Press pressed{keyboard_.keys[key], key_costs_[key], taps.is_centred(touch.at, key)};
    if (last.tapped) pressed.log_gap = next.typist.observe_interval(touch.time - last.touch.time);
    const float distance = last.tapped ? (touch.at - last.touch.at).length() : kImpossible;
    pressed.extra =
        std::max(taps.slip_cost(taps.extra, pressed.log_gap) + taps.stray_cost(distance) - best,
                 0.f) +
        care();
    if (!rival_swipes.empty()) {
        for (float& symbol_cost : column_.symbols) symbol_cost += cost;
        column_.space += cost;
        pressed.cost += cost;
        pressed.extra = kImpossible;
    }
    press(std::move(next), pressed, rival_swipes);
    previous_column_known_ = rival_swipes.empty();

    const uint32_t symbol = search_.best_symbol(cursors_.back().node);
    const uint32_t meant = symbol == kNone ? kNone : keyboard_.swipes.key_of_symbol[symbol];
    if (meant != kNone && pressed.character.role == Role::kLetter)
        cursors_.back().typist.observe_miss(
            touch.at - Point{taps.mean_x[meant], taps.mean_y[meant]}, taps);
}

void Typing::read(Node from, const Column& column, float cost) {
    if (from == kNone || options_.literal_only) return;
    // After a mark or a swipe no word is in progress, and a space is no slip.
    const bool idle = from == cursors_.back().node && cursors_.back().role != Role::kSpace &&
                      cursors_.back().literal.length == 0;
    const float space = cost + column.space;
    if (column.space < 1) search_.end_word(from, space, idle ? space : kImpossible, Gap::kSpace);
    search_.read(from, column.symbols.data(), cost);
    if (column.space >= 1) search_.end_word(from, space, idle ? space : kImpossible, Gap::kSpace);
}

// A node that has read one more symbol than was typed.
Typing::Node Typing::add_omission(float log_gap) {
    const Cursor& last = cursors_.back();
    if (options_.literal_only || last.verbatim) return kNone;
    const TapModel& taps = keyboard_.taps;
    const float usual = taps.slip_cost(taps.omitted, log_gap) + care();
    float repeated = taps.slip_cost(taps.omitted_double, log_gap) + care();
    if (last.literal.length > 1 && last.symbol == cursors_[size() - 1].symbol)
        repeated = kThirdLetterCost;
    const float floor = std::min(usual, repeated);
    std::fill(omission_costs_.begin(), omission_costs_.end(), usual - floor);
    if (last.symbol != kNone) omission_costs_[last.symbol] = repeated - floor;
    const float space = last.spaces_implied ? kImpliedSpaceCost
                                            : taps.slip_cost(taps.omitted_space, log_gap) + care();
    search_.open(count(cursors_) - 1, last.node);
    search_.read(last.node, omission_costs_.data(), floor);
    search_.end_word(last.node, space, kImpossible, Gap::kSpace);
    return search_.close();
}

// A node that has read this tap before the last one.
Typing::Node Typing::add_swap(float log_gap) {
    search_.open(count(cursors_) - 1, cursors_.back().node);
    read(cursors_[size() - 1].node, column_,
         keyboard_.taps.slip_cost(keyboard_.taps.swapped, log_gap) + care());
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
    ++literal.length;
}

void Typing::write_literal(const Cursor& cursor, float cost, Gap gap) {
    const Literal& literal = cursor.literal;
    Lexicon::Exit word = token_only(NgramModel::kUnknown);
    Kind kind = Kind::kVerbatim;
    if (!cursor.verbatim && literal.length == 0) {
        word.token = Search::kTransparent;
        kind = Kind::kBlank;
    } else if (!cursor.verbatim) {
        const float lower = model_.spelling.finish(literal.state);
        const float capital = model_.spelling.score(literal.state, Model::kCapitalEnd).cost;
        word.cost = keyboard_.unknown_word +
                    keyboard_.spelling_weight * (literal.spelling + std::min(lower, capital));
        if (is_careful(literal.squared_misses, literal.length)) word.cost -= kCareCost;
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

void Typing::press(Cursor next, const Press& press, View<SwipeReader::Reading> rival_swipes) {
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
        if (!options_.literal_only) search_.skip(last.node, press.extra);
        if (dangling != kNone) search_.end_word(dangling, 0, kImpossible, Gap::kNothing);
        // A second tapped space in a row is an extra tap.
        const bool doubled = last.role == Role::kSpace && next.tapped && size() > 0;
        if (role == Role::kSpace)
            write_literal(last, doubled ? std::min(press.extra, kSlideCost) : press.cost,
                          Gap::kSpace);
        if (is_mark(role)) write_mark(boundary, press);
        write_swipes(boundary, rival_swipes, kShortSwipeCost);
    }
    next.node = search_.close();
    advance(next, press.character, press.cost);
    std::swap(column_, previous_column_);
    push(std::move(next));
}

void Typing::advance(Cursor& next, const Character& character, float cost) {
    next.typed = shift_ != caps_lock_ ? character.shifted : character.text;
    if (between_words() && character.role == Role::kLetter) next.word_start = count(cursors_) - 1;
    next.has_capitals |= next.typed != character.text;
    next.role = character.role;
    next.symbol = character.symbol;
    if (character.role == Role::kSpace) {
        next.run_start = next.node;
        next.word_start = count(cursors_);
        next.spaces_implied = false;
    }
    if (character.role == Role::kLetter || next.verbatim) {
        spell(next.literal, character.symbol);
        next.literal.spatial += cost;
    } else {
        next.was_careful = care() > 0;
        next.literal = empty_literal(next.node);
    }
}

void Typing::swipe(View<SwipeReader::Reading> readings) {
    const Node boundary = end_words();
    Cursor next{boundary, boundary, empty_literal(boundary), cursors_.back().typist};
    uint32_t previous = kNone;
    for (const Trace::Site& site : swipe_reader_.trace().sites) {
        const uint32_t key = site.landmark ? keyboard_.taps.nearest_key(site.at) : previous;
        if (key == previous || keyboard_.keys[key].role != Role::kLetter) continue;
        const bool shifted = caps_lock_ || (shift_ && next.typed.empty());
        next.typed += shifted ? keyboard_.keys[key].shifted : keyboard_.keys[key].text;
        spell(next.literal, keyboard_.keys[key].symbol);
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
    next.has_capitals = has_capitals() || shift_ || caps_lock_;
    push(std::move(next));
}

void Typing::push(Cursor cursor) {
    shift_ = cursor.widened_here = false;
    cursor.wide &= cursor.literal.length > 0;
    cursors_.push_back(std::move(cursor));
    use_cursors_beam();
}

std::string Typing::typed(size_t first, size_t last) const {
    std::string text;
    for (size_t stroke = first; stroke < std::min(last, size()); ++stroke)
        text += cursors_[stroke + 1].typed;
    return text;
}

std::pair<Lattice, uint32_t> Typing::lattice() {
    const uint32_t end = search_.finish(end_words(), true);
    std::pair result(search_.lattice(), end);
    search_.truncate(cursors_.back().node);
    return result;
}

std::vector<Candidate> Typing::candidates(size_t limit, uint32_t since, bool ends_sentence) {
    return conclude(end_words(), limit, since, ends_sentence);
}

std::vector<Candidate> Typing::completions(size_t limit, uint32_t since) {
    search_.set_beam({kCompletionBeam, 1, static_cast<uint32_t>(4 * limit)});
    search_.open(count(cursors_));
    search_.complete_words(cursors_.back().node);
    return conclude(search_.close(), limit, since, false);
}

std::vector<Candidate> Typing::conclude(Node last, size_t limit, uint32_t since,
                                        bool ends_sentence) {
    const uint32_t end = search_.finish(last, ends_sentence);
    std::vector<Candidate> result =
        best_candidates(search_.lattice(), end, limit, since, search_.vocabulary());
    use_cursors_beam();
    search_.truncate(cursors_.back().node);
    for (Candidate& candidate : result) {
        for (Piece& piece : candidate.pieces) {
            // Only a swipe leaves spaces implied and no word in progress.
            const Cursor& cursor = cursors_[std::min<size_t>(piece.last, size())];
            piece.swiped |=
                cursor.spaces_implied && cursor.role == Role::kLetter && cursor.literal.length == 0;
            if (!has_unit(piece.kind)) piece.text = typed(piece.first, piece.last - piece.spaced);
        }
    }
    return result;
}

}  // namespace keyfst
