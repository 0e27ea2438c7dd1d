// Reading a finished word again as a misspelling, now that each letter's neighbours are known.
#include <algorithm>

#include "native/typing/typing.h"

namespace keyfst {
namespace {

// These were chosen on development lists of misspellings, against the right words that they change.
// When a careful typist has typed a dictionary's word: the price of a slip, and of a mistake.
constexpr float kSlipOnWord = 4, kMistakeOnWord = 6;
// Nor do their fingers explain an error, so a word that the lexicon also spells so is likelier.
constexpr float kOtherSpelling = 0.8f;
// Any other string is in doubt; a long one less, since it may well be a form that the lexicon
// lacks.
constexpr float kDoubt = 5, kDoubtPerLetter = -0.3f;
// Fingers explain most of what others type: only a word that costs more than this is read again.
constexpr float kSuspectWord = 18, kSuspectWordPerLetter = 0.8f, kMistakeAmongSlips = 2;
// Every key near their taps is in play too, so they get these shares of the wide beam.
constexpr float kWidthAmongSlips = 0.8f, kTokensAmongSlips = 0.6f;
// The most for writing a double letter once, which no regular ending explains.
constexpr float kUndoubled = 3;
// The look-ahead knows no context, so a reading may seem this much dearer than it will prove.
constexpr float kContextMargin = 5;
constexpr uint32_t kShortest = 3, kLongest = 40;

}  // namespace

// `ended` is a node where the last word has ended. Returns one that also weighs its spelling.
Typing::Node Typing::with_respellings(Node ended, uint32_t position, float cost, Gap gap) {
    const Literal& literal = cursors_.back().literal;
    if (!may_be_misspelled(search_.best_score(ended))) return ended;
    const Lexicon::Run<Lexicon::Exit> approved = approved_exits();
    const bool careful = is_careful(literal);
    if (!approved.empty() && !careful) return ended;
    float doubt = 0, price = kMistakeAmongSlips;
    if (!approved.empty()) {
        doubt = kSlipOnWord;
        price = kMistakeOnWord;
    } else if (careful) {
        doubt = std::max(kDoubt + kDoubtPerLetter * literal.length, 0.f);
        price = 0;
    }
    const Node respelled = respell(search_.best_score(ended) + doubt - cost, price);

    search_.open(position);
    for (Lexicon::Exit exit : approved) {
        exit.cost *= kOtherSpelling;
        if (exit.right_class == 0 && !search_.vocabulary().is_blocked(exit.unit))
            search_.write(literal.from, {&exit, 1},
                          literal.spatial + cost + search_.capital_cost(model_.lexicon, exit),
                          Kind::kWord, gap);
    }
    search_.copy(ended, {}, doubt, Kind::kBlank, Gap::kNothing);
    search_.skip(ended, doubt, /*only_within_units=*/true);
    if (respelled != kNone) search_.end_word(respelled, cost, kImpossible, gap);
    return search_.close();
}

// `score` is that of the last word's best reading so far.
bool Typing::may_be_misspelled(float score) const {
    const Literal& literal = cursors_.back().literal;
    return !model_.mistakes.empty() && !options_.literal_only && cursors_.back().ends_letters() &&
           literal.length <= kLongest &&
           (is_careful(literal) || score - search_.best_score(literal.from) >
                                       kSuspectWord + kSuspectWordPerLetter * literal.length);
}

// The units that are spelled as the last word was typed, if a spelling dictionary has that word.
Lexicon::Run<Lexicon::Exit> Typing::approved_exits() const {
    const Lexicon& lexicon = model_.lexicon;
    uint32_t state = 0;
    for (size_t at = size() - cursors_.back().literal.length + 1; at <= size(); ++at)
        if (state = lexicon.child(state, cursors_[at].symbol); state == kNone) return {};
    const Lexicon::Run<Lexicon::Exit> exits = lexicon.exits(lexicon.state(state));
    for (const Lexicon::Exit exit : exits)
        if (exit.right_class == 0 && model_.mistakes.approves(exit.unit)) return exits;
    return {};
}

// A node that has read the last word with mistakes, as far as they could beat a score of `rival`.
Typing::Node Typing::respell(float rival, float price) {
    const Literal& literal = cursors_.back().literal;
    if (literal.length < kShortest) return kNone;
    price += name_cost(literal);
    const size_t first = size() - literal.length + 1;
    Beam beam = options_.wide;
    if (!is_careful(literal)) {
        beam.width *= kWidthAmongSlips;
        beam.max_tokens = static_cast<uint32_t>(std::ceil(kTokensAmongSlips * beam.max_tokens));
    }
    search_.set_beam(beam);
    search_.open(first - 1);
    search_.skip(literal.from, price, /*only_within_units=*/false);
    Node before = kNone, node = search_.close();
    for (size_t at = first; at <= size() + 1 && search_.best_score(node) < kImpossible; ++at)
        before = std::exchange(node,
                               add_respelled_step(at, first, before, node, rival + kContextMargin));
    use_cursors_beam();
    return node;
}

// Reads step `at` of the word that starts at `first` or, just past its end, only what it may lack.
Typing::Node Typing::add_respelled_step(size_t at, size_t first, Node before, Node from,
                                        float most) {
    const Mistakes& mistakes = model_.mistakes;
    const auto within = [&](size_t step) { return step >= first && step <= size(); };
    const auto letter = [&](size_t step) {
        return mistakes.letter(within(step) ? cursors_[step].symbol : kNone);
    };
    const auto editable = [&](size_t step) {
        return letter(step) != 0 &&
               (cursors_[step].is_tap() || mistakes.is_respellable(cursors_[step].symbol));
    };
    const auto costs_of = [&](Mistakes::Place place) {
        return [&mistakes, place](uint32_t symbol) {
            const Mistakes::Letter meant = mistakes.letter(symbol);
            return meant == 0 ? kImpossible : place.cost(meant);
        };
    };
    const auto detour = [&](Node source, auto symbol_cost, float cost) {
        if (source == kNone || !search_.open_detour(at - 1, from, source, cost)) return kNone;
        search_.cut_off_at(most);
        search_.read(source, symbol_cost, cost);
        return search_.close();
    };

    const auto omitted = costs_of(mistakes.place(letter(at - 1), 0, letter(at)));
    const uint32_t previous = within(at - 1) ? cursors_[at - 1].symbol : kNone;
    const auto lacking = [&](uint32_t symbol) {
        return symbol == previous ? std::min(omitted(symbol), kUndoubled) : omitted(symbol);
    };
    const Node one_more = editable(at - 1) || editable(at) ? detour(from, lacking, 0) : kNone;
    const Node two_more = detour(one_more, lacking, 0);
    const Node swapped = editable(at - 1) && editable(at)
                             ? detour(before, Only{cursors_[at].symbol},
                                      mistakes.swap_cost(letter(at - 1), letter(at)))
                             : kNone;
    search_.open(std::min(at, size()));
    search_.cut_off_at(most);
    if (!within(at)) {
        for (const Node source : {from, one_more, two_more})
            if (source != kNone) search_.skip(source, 0);
        return search_.close();
    }

    const Cursor& cursor = cursors_[at];
    const Mistakes::Place place = mistakes.place(letter(at - 1), letter(at), letter(at + 1));
    const auto instead = costs_of(place);
    const bool may_differ = editable(at);
    if (cursor.is_tap()) fill_column(cursor.touch.at, respelled_column_);
    const auto symbol_cost = [&](uint32_t symbol) {
        const auto [key, borrowing_cost] = symbol_keys_[symbol];
        const float slip = cursor.is_tap() ? respelled_column_.keys[key] + borrowing_cost
                                           : Only{cursor.symbol}(symbol);
        return may_differ ? std::min(slip, instead(symbol)) : slip;
    };
    for (const Node source : {from, one_more, two_more})
        if (source != kNone) search_.read(source, symbol_cost, 0);
    if (may_differ) search_.skip(from, place.cost(0));
    if (swapped != kNone) search_.read(swapped, Only{cursors_[at - 1].symbol}, 0);
    return search_.close();
}

}  // namespace keyfst
