// Strokes in, candidates out. typing_nodes.cc builds the graph between them.
#include "native/typing/typing.h"

#include <algorithm>

namespace keyfst {
namespace {

// Where a tap and a swipe compete, the tap pays this for each key width that the finger slid.
constexpr float kSlideCost = 8;
// A key just above the space bar stands for it this much less often than a space is left out.
constexpr float kLetterForSpaceCost = 1.5f;
// A word that costs more than this is searched again with the wide beam, unless it is too long.
constexpr float kHardWord = 14;
constexpr float kWorthWidening = 1;  // a beam that is less than this wider finds little more
constexpr uint32_t kLongestWord = 64;
constexpr float kBeamPerCare = 1.8f;  // more than 1, since a corrected word is rarer too
constexpr float kCompletionBeam = 25;

}  // namespace

Typing::Typing(const Vocabulary& vocabulary, const Keyboard& keyboard, Options options)
    : model_(vocabulary.model()),
      keyboard_(keyboard),
      options_(options),
      search_(model_, options.narrow),
      least_stray_cost_(keyboard.taps.stray_cost(0)) {
    keyboard.check(model_);
    taps_ = keyboard.taps.padded();
    for (uint32_t key = 0; key < keyboard.keys.size(); ++key)
        if (keyboard.keys[key].role == Role::kSpace) space_key_ = key;
    const SwipeModel& symbols = keyboard.swipes;
    for (size_t symbol = 0; symbol < symbols.key_of_symbol.size(); ++symbol)
        symbol_keys_.push_back({std::min(symbols.key_of_symbol[symbol], count(taps_.x)),
                                symbols.symbol_costs[symbol]});
    column_.keys.assign(taps_.key_count() + 1, kImpossible);
    previous_column_ = column_;
    restart(model_.language.start(), vocabulary);
}

void Typing::restart(LmState history, const Vocabulary& vocabulary) {
    search_.set_beam(options_.narrow);
    const Node start = search_.start(history, vocabulary);
    cursors_.assign(1, Cursor{start, start, empty_literal(start), Typist(taps_)});
    typed_.clear();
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

    thread_local SwipeReader reader;  // its memory would be most of each stream's
    const auto readings = reader.read(
        scaled_, search_.vocabulary(), keyboard_.swipes, search_.best_history(cursors_.back().node),
        options_.swipe_beam, options_.literal_only ? 0 : options_.swipe_readings);
    const bool on_space_bar = taps_.nearest_key(middle.at) == space_key_;
    if (reach > kSwipeLength && !on_space_bar) return swipe(readings, reader.trace());
    tap(middle, (reach - kTapLength) * kSlideCost, readings);
}

void Typing::enter(const Character& character) {
    check(character, model_);
    if (apply_control(character.role)) return;
    std::fill(column_.keys.begin(), column_.keys.end(), kImpossible);
    column_.exact_symbol = character.symbol;
    column_.space = character.role == Role::kSpace ? 0 : kImpossible;
    Cursor next = cursors_.back();
    next.tapped = next.repeatable = false;
    press(next, {character}, {});
}

// A careful typist's slips cost more, and must still fit within the beam.
void Typing::use_cursors_beam() {
    const float extra = care();
    Beam beam = cursors_.back().wide ? options_.wide : options_.narrow;
    beam.width += kBeamPerCare * extra;
    search_.set_beam(beam);
}

void Typing::take_back(size_t size) {
    cursors_.resize(size + 1);
    typed_.resize(cursors_.back().typed_size);
    search_.truncate(cursors_.back().node);
    use_cursors_beam();
    previous_column_known_ = false;
}

// Most words are easy. One whose best reading has grown dear may have lost a better one.
void Typing::widen_if_hard() {
    if (!cursors_.back().repeatable || options_.literal_only) return;
    if (options_.wide.width < options_.narrow.width + kWorthWidening) return;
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
    const std::string text = typed(first, size());  // with the capitals that shift made
    const bool shift = shift_, was_wide = cursors_[first].wide;
    cursors_[first].wide = wide;
    take_back(first);
    for (const Cursor& old : taken) {
        tap(old.touch, 0, {});
        cursors_.back().typed_size = old.typed_size;
        cursors_.back().typist = old.typist;
    }
    typed_.replace(cursors_[first].typed_size, std::string::npos, text);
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

float Typing::fill_column(Point at, Column& column) {
    const float best = taps_.key_costs(at, column.keys.data());
    column.exact_symbol = kNone;
    column.space = space_key_ == kNone ? kImpossible : column.keys[space_key_];
    if (space_key_ != kNone && taps_.is_just_above(at, space_key_))
        column.space =
            std::min(column.space, taps_.slip_cost(taps_.omitted_space, NAN) + kLetterForSpaceCost);
    return best;
}

void Typing::tap(Touch touch, float cost, View<SwipeReader::Reading> rival_swipes) {
    const Cursor& last = cursors_.back();
    const uint32_t key = taps_.nearest_key(touch.at);
    if (apply_control(keyboard_.keys[key].role)) return;

    if (last.tapped && !previous_column_known_) fill_column(last.touch.at, previous_column_);
    const float best = fill_column(touch.at, column_);
    Cursor next = last;
    next.tapped = true;
    next.touch = touch;
    next.repeatable = rival_swipes.empty() && !is_mark(keyboard_.keys[key].role);
    const Point miss = touch.at - Point{taps_.x[key], taps_.y[key]};
    if (keyboard_.keys[key].role == Role::kLetter) next.literal.squared_misses += miss.dot(miss);
    Press pressed{keyboard_.keys[key], column_.keys[key] + cost, taps_.is_centred(touch.at, key)};
    pressed.may_be_extra = rival_swipes.empty();
    pressed.best_key_cost = best;
    if (last.tapped) {
        pressed.log_gap = next.typist.observe_interval(touch.time - last.touch.time);
        pressed.distance = (touch.at - last.touch.at).length();
    }
    if (!rival_swipes.empty()) {
        for (float& key_cost : column_.keys) key_cost += cost;
        column_.space += cost;
    }
    press(next, pressed, rival_swipes);
    previous_column_known_ = rival_swipes.empty();

    const uint32_t symbol = search_.best_symbol(cursors_.back().node);
    const uint32_t meant = symbol == kNone ? kNone : keyboard_.swipes.key_of_symbol[symbol];
    if (meant != kNone && pressed.character.role == Role::kLetter)
        cursors_.back().typist.observe_miss(
            touch.at - Point{taps_.mean_x[meant], taps_.mean_y[meant]}, taps_);
}

void Typing::push(Cursor& cursor) {
    cursor.typed_size = count(typed_);
    shift_ = cursor.widened_here = false;
    cursor.wide &= cursor.literal.length > 0;
    cursors_.push_back(cursor);
    use_cursors_beam();
}

std::string Typing::typed(size_t first, size_t last) const {
    last = std::min(last, size());
    const size_t start = cursors_[std::min(first, last)].typed_size;
    return typed_.substr(start, cursors_[last].typed_size - start);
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
            piece.typed = typed(piece.first, piece.last);
            if (!has_unit(piece.kind)) piece.text = typed(piece.first, piece.last - piece.spaced);
        }
    }
    return result;
}

}  // namespace keyfst
