#include "native/pinyin/letters.h"

namespace keyfst {
namespace {

// Where the letters are whole syllables as they stand: to read more into them, or initials.
constexpr float kExtendingCost = 8, kSplittingCost = 6;
// Reading letters as pinyin that look Latin: a syllable with a capital, and anything less than one.
constexpr float kCapitalCost = 3, kUnlikelyCost = 9;
// Copying a letter through, where no syllable starts with it.
constexpr float kStrayLetterCost = 6;

bool has_meant_capital(const LetterRun& run, size_t start, size_t end) {
    // Keyboards put a capital first unasked.
    const bool unasked = run.opens && run.letters.size() > 1 && !run.is_capital(1);
    for (size_t at = std::max<size_t>(start, unasked); at < end && !run.capitals.empty(); ++at)
        if (run.is_capital(at)) return true;
    return false;
}

// An accent that is not the ü's.
bool has_accent(const LetterRun& run) {
    size_t plain_size = run.letters.size();
    for (size_t at = 0; (at = run.lower.find("ü", at)) != std::string::npos; ++at) ++plain_size;
    return run.lower.size() != plain_size;
}

}  // namespace

void LetterReader::add_edges(const LetterRun& run, Graph& graph) const {
    const Cuts cuts(spellings_, run.letters);
    const bool whole = cuts.is_whole() && !(run.letters.size() == 1 && run.among_initials);
    const bool foreign = !whole && has_accent(run);
    const bool latin = foreign || run.unit || (!whole && run.code);
    add_syllables(run, cuts, whole, kUnlikelyCost * (latin + foreign), graph);
    add_latin_run(run, cuts, latin, graph);
    if (run.is_ascii()) add_latin_parts(run, cuts, graph);
}

void LetterReader::add_syllables(const LetterRun& run, const Cuts& cuts, bool whole, float doubt,
                                 Graph& graph) const {
    for (uint32_t start = 0; start < run.letters.size(); ++start) {
        const uint32_t from = run.node + start;
        // Only a slip or an initial leads here, and whole syllables hardly hide two in a row.
        const bool is_astray = whole && !cuts.is_reached(start);
        uint32_t end = start;
        for (const Spellings::Readings* readings : cuts.readings(start)) {
            if (!readings) break;
            const uint32_t to = run.node + ++end;
            const bool last = end == run.letters.size();
            float cost = doubt;
            if (has_meant_capital(run, start, end))
                cost += readings->whole ? kCapitalCost : kUnlikelyCost;
            const auto add = [&](const auto& syllables, float extra) {
                if (syllables) graph.add({from, to, cost + extra, syllables});
            };
            add(readings->complete, kSplittingCost * (whole && !readings->whole));
            if (last && readings->whole && run.tone_cost < kImpossible)
                graph.add({from, to + 1, cost + run.tone_cost, readings->complete});
            if (is_astray) continue;
            add(readings->initial, kSplittingCost * whole);
            if (last && run.closes)
                add(readings->unfinished, kExtendingCost * (whole || readings->whole));
            add(readings->mistyped, 0);
        }
        if (const Spellings::Readings* alone = cuts.readings(start)[0]; !alone || !alone->initial)
            graph.add({from, from + 1, kStrayLetterCost, nullptr, NgramModel::kUnknown});
    }
}

}  // namespace keyfst
