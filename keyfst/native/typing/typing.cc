// Steps in, candidates out. nodes.cc and literal.cc build the graph between them.
#include "native/typing/typing.h"

#include <algorithm>
#include <utility>

namespace keyfst {
namespace {

// Where a tap and a swipe compete, the tap pays this for each key width that the finger slid.
constexpr float kSlideCost = 8;
// A key just above the space bar stands for it this much less often than a space is left out.
constexpr float kLetterForSpaceCost = 1.5f;
// A word that costs more than this is searched again with the wide beam, unless it is too long.
constexpr float kHardWord = 12, kHardWordPerLetter = 0.5f;
constexpr float kWorthWidening = 1;  // a beam that is less than this wider finds little more
constexpr uint32_t kLongestWord = 64;
constexpr float kBeamPerCare = 1.8f;  // more than 1, since a corrected word is rarer too
constexpr float kCompletionBeam = 25;
constexpr uint32_t kHistoriesPerCompletion = 4;
// Someone who types carefully, and uses shift elsewhere, would have used it here.
constexpr float kUnaskedCapitalCost = 2.5f;
constexpr float kCarefulCapitals = 6;  // times the usual cost, if they never use shift
constexpr float kDeadCentre = 0.01f;   // in key widths
// The keys at a swipe's corners are its literal: a last resort.
constexpr float kLiteralSwipeCost = 20;
// Keeps the work of one step small, however long its word.
constexpr uint32_t kMostUnspelled = 32;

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
    previous_column_ = respelled_column_ = column_;
    restart(model_.language.start(), vocabulary);
}

void Typing::restart(LmState history, const Vocabulary& vocabulary) {
    search_.set_beam(options_.narrow);
    search_.set_capital_cost(keyboard_.capital_cost);
    const Node start = search_.start(history, vocabulary);
    cursors_.assign(1, Cursor{start, empty_literal(start), Typist(taps_)});
    typed_.clear();
    previous_column_known_ = false;
}

void Typing::touch(View<Touch> touches, Shift shift, const Passage* or_else) {
    const Keyboard::Hit hit = keyboard_.hit(touches);
    Press press;
    press.mark = or_else;
    if (hit.reach > kTapLength) {
        scaled_.clear();
        for (const Touch& touch : touches)
            scaled_.push_back({keyboard_.in_key_widths(touch.at), touch.time});
        thread_local SwipeReader reader;  // its memory would be most of each stream's
        press.swipes = reader.read(scaled_, search_.vocabulary(), keyboard_.swipes,
                                   search_.best_history(cursors_.back().node), options_.swipe_beam,
                                   options_.literal_only ? 0 : options_.swipe_readings);
        if (hit.key == kNone) return swipe(press.swipes, reader.trace(), shift);
        press.cost = (hit.reach - kTapLength) * kSlideCost;
    }

    Cursor next = cursors_.back();
    next.entry = or_else || hit.reach > kTapLength ? Entry::kDoubtfulTap : Entry::kTap;
    next.touch = {hit.touch.at - next.typist.bias(), hit.touch.time};
    const Point miss = hit.touch.at - taps_.centre(hit.key);
    next.dead_centre = miss.dot(miss) < kDeadCentre * kDeadCentre;
    // The bias may move a tap to another letter, but neither onto a mark nor off one.
    next.key = hit.key;
    if (!or_else && !taps_.covers(hit.key, next.touch.at))
        if (const uint32_t key = taps_.nearest_key(next.touch.at);
            keyboard_.keys[key].role != Role::kOther)
            next.key = key;
    const Character& character = keyboard_.keys[next.key];
    tap(next, press,
        or_else                 ? or_else->text
        : shift == Shift::kNone ? character.text
                                : character.shifted);
    widen_if_hard();
}

void Typing::enter(const Character& letter, const Passage* or_else) {
    require(letter.symbol == kNone || letter.symbol < symbol_keys_.size(),
            "the letter does not belong to this model");
    std::fill(column_.keys.begin(), column_.keys.end(), kImpossible);
    column_.space = kImpossible;
    column_.exact_symbol = letter.symbol;
    Cursor next = cursors_.back();
    next.entry = Entry::kExact;
    next.dead_centre = false;
    next.role = or_else ? Role::kOther : Role::kLetter;
    next.symbol = letter.symbol;
    next.literal.capital |= letter.text == letter.shifted && next.literal.length == 0;
    Press press;
    press.mark = or_else;
    next.node = add_press(next, press);
    advance(next, 0, letter.text);
}

void Typing::pass(const Passage& passage) {
    const Node boundary = end_words();
    search_.open(size() + passage.steps);
    write_passage(boundary, passage, 0);
    Cursor next = cursors_.back();
    next.node = search_.close();
    next.entry = Entry::kExact;
    next.dead_centre = false;
    next.role = !passage.text.empty() && passage.text.back() == ' ' ? Role::kSpace : Role::kOther;
    next.symbol = kNone;
    advance(next, 0, passage.text);
    cursors_.insert(cursors_.end(), passage.steps - 1, next);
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

// `next` is the last cursor, with this tap's touch and key.
void Typing::tap(Cursor next, Press press, const std::string& text) {
    const Cursor& last = cursors_.back();
    const Character& character = keyboard_.keys[next.key];
    const bool is_space = character.role == Role::kSpace;
    next.role = press.mark ? Role::kOther : is_space ? Role::kSpace : Role::kLetter;
    next.symbol = character.symbol;
    if (last.is_tap()) {
        if (!previous_column_known_) {
            fill_column(last.touch.at, previous_column_);
            if (last.role != Role::kSpace)
                previous_column_.space += split_care(cursors_[size() - 1]);
        }
        press.log_gap = next.typist.observe_interval(next.touch.time - last.touch.time);
        press.distance = (next.touch.at - last.touch.at).length();
    }
    press.best_key_cost = fill_column(next.touch.at, column_);
    if (next.role != Role::kSpace) column_.space += split_care(last);
    const float slide = press.swipes.empty() ? 0 : press.cost;
    press.cost += column_.keys[next.key];
    if (slide > 0) {
        for (float& key_cost : column_.keys) key_cost += slide;
        column_.space += slide;
    }
    next.node = add_press(next, press);
    std::swap(column_, previous_column_);
    previous_column_known_ = slide == 0;

    if (next.role == Role::kLetter) {
        const Point miss = next.touch.at - taps_.centre(next.key);
        next.literal.squared_misses += miss.dot(miss);
        ++next.literal.taps;
        next.uses_shift |= text != character.text;
        next.literal.capital |= text != character.text && next.literal.length == 0;
        const uint32_t symbol = search_.best_symbol(next.node);
        const uint32_t meant = symbol == kNone ? kNone : keyboard_.swipes.key_of_symbol[symbol];
        if (meant != kNone && !next.dead_centre)
            next.typist.observe_miss(next.touch.at - taps_.mean(meant), taps_);
    }
    advance(next, press.cost, text);
}

void Typing::swipe(View<SwipeReader::Reading> readings, const Trace& trace, Shift shift) {
    const Node boundary = end_words();
    Cursor next{boundary, empty_literal(boundary), cursors_.back().typist};
    uint32_t previous = kNone;
    for (const Trace::Site& site : trace.sites) {
        const uint32_t key = site.landmark ? taps_.nearest_key(site.at) : previous;
        if (key == previous || keyboard_.keys[key].role != Role::kLetter) continue;
        const bool shifted = shift == Shift::kAll || (shift == Shift::kFirst && previous == kNone);
        typed_ += shifted ? keyboard_.keys[key].shifted : keyboard_.keys[key].text;
        if (readings.empty()) spell(next.literal, keyboard_.keys[key].symbol);
        ++next.literal.length;
        previous = key;
    }
    search_.open(count(cursors_));
    write_swipes(boundary, readings, 0);
    if (readings.empty()) write_literal(next, kLiteralSwipeCost, Gap::kNothing);
    next.node = search_.close();
    next.literal = empty_literal(next.node);
    next.role = Role::kOther;
    next.entry = Entry::kSwipe;
    next.spaces_implied = true;
    next.typed_size = count(typed_);
    cursors_.push_back(next);
    use_cursors_beam();
}

void Typing::advance(Cursor& next, float cost, const std::string& text) {
    typed_ += text;
    next.typed_size = count(typed_);
    if (next.role == Role::kLetter) {
        if (next.literal.unspelled == kMostUnspelled) catch_up(next.literal, kImpossible);
        ++next.literal.length;
        ++next.literal.unspelled;
        next.literal.spatial += cost;
        next.literal.hash = Vocabulary::spell(next.literal.hash, next.symbol);
        if (next.width == Width::kWidenedHere) next.width = Width::kWide;
    } else {
        next.was_careful = care() > 0;
        next.literal = empty_literal(next.node);
        next.width = Width::kNarrow;
        next.spaces_implied &= next.role != Role::kSpace;
    }
    cursors_.push_back(next);
    use_cursors_beam();
}

// A careful typist's slips cost more, and must still fit within the beam.
void Typing::use_cursors_beam() {
    Beam beam = cursors_.back().width == Width::kNarrow ? options_.narrow : options_.wide;
    beam.width += kBeamPerCare * care();
    search_.set_beam(beam);
    const Cursor& last = cursors_.back();
    float capital = keyboard_.capital_cost;
    if (is_careful(last.literal))
        capital = last.uses_shift ? kUnaskedCapitalCost : kCarefulCapitals * capital;
    search_.set_capital_cost(last.literal.capital ? 0 : capital);
}

void Typing::truncate(size_t size) {
    cursors_.resize(size + 1);
    typed_.resize(cursors_.back().typed_size);
    search_.truncate(cursors_.back().node);
    use_cursors_beam();
    previous_column_known_ = false;
}

void Typing::take_back(size_t size) {
    if (size >= this->size()) return;
    truncate(size);
    while (cursors_[size].width == Width::kWide) --size;
    const bool lost_its_reason = cursors_[size].width != Width::kWidenedHere;
    if (size < this->size() && lost_its_reason) search_word_again(Width::kNarrow);
}

// Most words are easy. One whose best reading has grown dear may have lost a better one.
void Typing::widen_if_hard() {
    if (cursors_.back().entry != Entry::kTap || options_.literal_only) return;
    if (options_.wide.width < options_.narrow.width + kWorthWidening) return;
    const Cursor& before = cursors_[size() - 1];
    if (before.width != Width::kNarrow || before.literal.length > kLongestWord) return;
    const float cost =
        search_.best_score(cursors_.back().node) - search_.best_score(before.literal.from);
    if (cost < kHardWord + kHardWordPerLetter * before.literal.length) return;
    search_word_again(Width::kWide);
    if (cursors_.back().width == Width::kWide) cursors_.back().width = Width::kWidenedHere;
}

void Typing::search_word_again(Width width) {
    size_t first = size();
    while (first > 0 && cursors_[first].entry == Entry::kTap &&
           (first == size() || cursors_[first].role == Role::kLetter))
        --first;
    const std::vector<Cursor> taken(cursors_.begin() + first + 1, cursors_.end());
    const std::string text = typed_.substr(cursors_[first].typed_size);
    const Width was = std::exchange(cursors_[first].width, width);
    truncate(first);
    for (const Cursor& old : taken) {
        Cursor next = cursors_.back();
        next.entry = old.entry;
        next.touch = old.touch;
        next.key = old.key;
        next.dead_centre = old.dead_centre;
        const size_t done = typed_.size() - cursors_[first].typed_size;
        tap(next, {}, text.substr(done, old.typed_size - typed_.size()));
        cursors_.back().typist = old.typist;
    }
    cursors_[first].width = was;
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

WordLattice Typing::words(float beam) {
    const auto [units, end] = lattice();
    WordLattice found = word_lattice(units, end, beam, search_.vocabulary());
    describe(found.words.pieces);
    return found;
}

Candidates Typing::candidates(size_t limit, uint32_t since, bool ends_sentence, Casings casings) {
    return conclude(end_words(), limit, since, ends_sentence, casings);
}

Candidates Typing::completions(size_t limit, uint32_t since) {
    const Node typed = cursors_.back().node;
    const float score = search_.best_score(typed);
    const Node respelled = may_be_misspelled(score) ? respell(score, 0) : kNone;
    search_.set_beam({kCompletionBeam, 1, static_cast<uint32_t>(kHistoriesPerCompletion * limit)});
    search_.open(count(cursors_));
    search_.complete_words(typed);
    if (respelled != kNone && search_.best_score(respelled) < score)
        search_.complete_words(respelled);
    return conclude(search_.close(), limit, since, false, Casings::kAlike);
}

Candidates Typing::conclude(Node last, size_t limit, uint32_t since, bool ends_sentence,
                            Casings casings) {
    const uint32_t end = search_.finish(last, ends_sentence);
    Candidates found =
        best_candidates(search_.lattice(), end, limit, since, search_.vocabulary(), casings);
    use_cursors_beam();
    search_.truncate(cursors_.back().node);
    describe(found.pieces);
    return found;
}

// Adds what only the steps can tell.
void Typing::describe(std::vector<Piece>& pieces) const {
    for (Piece& piece : pieces) {
        piece.typed = typed(piece.first, piece.last);
        if (piece.kind != Kind::kWord) piece.text = typed(piece.first, piece.last - piece.spaced);
        if (piece.last > size()) continue;  // a completion
        const Cursor& ending = cursors_[piece.last];
        const Cursor& word = ending.role == Role::kSpace ? cursors_[piece.last - 1] : ending;
        piece.swiped |= ending.entry == Entry::kSwipe;
        piece.careful = is_careful(word.literal);
        piece.kept = piece.kind == Kind::kBlank ? ending.dead_centre : keeps_letters(word);
    }
}

}  // namespace keyfst
