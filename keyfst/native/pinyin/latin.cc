// Latin words among pinyin, which are copied as they were typed. The model's are in lower case.
#include "native/pinyin/letters.h"

namespace keyfst {
namespace {

// On top of the language model's cost. The values were chosen on mixed training sentences.
constexpr float kLowerCaseCost = 1, kLikePinyinCost = 4, kUnknownCost = 7;
// For each letter of an unknown word. One that nobody could pronounce may well be initials.
constexpr float kCapitalLetterCost = 1, kLetterCost = 2.5f, kUnpronounceableLetterCost = 6;
constexpr size_t kLongestName = 16;  // of the unknown capitalised words that are sought in a run
constexpr size_t kShortestLikePinyin = 4;  // A shorter word that is also pinyin is never meant.
constexpr size_t kMostConsonants = 3, kMostLettersForAVowel = 5;

bool is_pronounceable(std::string_view word) {
    size_t vowels = 0, consonants = 0;  // the latter in a row
    for (const char letter : word) {
        const bool is_vowel = std::string_view("aeiou").find(letter) != std::string_view::npos;
        vowels += is_vowel;
        consonants = is_vowel || letter == 'y' ? 0 : consonants + 1;
        if (consonants > kMostConsonants) return false;
    }
    return kMostLettersForAVowel * vowels >= word.size();
}

float unknown_cost(const LetterRun& run, size_t start, size_t end) {
    float cost = kUnknownCost;
    for (size_t at = start; at < end; ++at)
        cost += run.is_capital(at) ? kCapitalLetterCost : kLetterCost;
    return cost;
}

// Finds the words within a run. One in lower case must stand between whole syllables, or initials
// would spell many.
class Parts {
public:
    Parts(const LetterRun& run, const Cuts& cuts, const LatinWords& words, Graph& graph)
        : run_(run), cuts_(cuts), words_(words), graph_(graph), reached_(size_ + 1) {}

    void add_all() {
        reached_[0] = true;
        for (size_t start = 0; start < size_; ++start) {
            if (run_.is_capital(start) && !(start > 0 && run_.is_capital(start - 1))) {
                add_acronym(start);
                add_names(start);
            } else if (reached_[start]) {
                add_words(start);
            }
            for (size_t size = 1; reached_[start] && size <= Spellings::kLongest; ++size)
                if (cuts_.is_syllable(start, size)) reached_[start + size] = true;
        }
    }

private:
    void add_acronym(size_t start) {
        size_t end = start + 1;
        while (run_.is_capital(end)) ++end;
        if (end - start == 1 && end < size_) return;  // A name starts so.
        add(start, end, unknown_cost(run_, start, end), NgramModel::kUnknown);
        reached_[end] = true;
    }

    void add_names(size_t start) {
        bool has_inner_capital = false;
        for (size_t end = start + 1; end <= std::min(start + kLongestName, size_); ++end) {
            if (end == size_ || cuts_.starts_syllable(end) || run_.is_capital(end)) {
                const std::string_view name = letters(start, end);
                if (const uint32_t token = words_.around(name).seek(name); token != kNone) {
                    add(start, end, 0, token);
                    reached_[end] = true;
                } else if (end - start > 1 && !has_inner_capital) {
                    add(start, end, unknown_cost(run_, start, end), NgramModel::kUnknown);
                }
            }
            has_inner_capital |= run_.is_capital(end);
        }
    }

    void add_words(size_t start) {
        Words words = words_.around(letters(start, size_));
        for (size_t end = start + 1; end <= size_ && !words.empty(); ++end) {
            const bool like_pinyin = cuts_.is_reached(start) && cuts_.is_reached(end);
            const bool long_enough = end - start >= (like_pinyin ? kShortestLikePinyin : 2);
            // The last two letters may be a syllable's start.
            const bool followed =
                end == size_ || cuts_.starts_syllable(end) || (end - start > 2 && size_ - end <= 2);
            if (!long_enough || !followed || (cuts_.is_whole() && !like_pinyin)) continue;
            if (const uint32_t token = words.seek(letters(start, end)); token != kNone) {
                add(start, end, kLowerCaseCost + kLikePinyinCost * like_pinyin, token);
                reached_[end] = true;
            }
        }
    }

    std::string_view letters(size_t start, size_t end) const {
        return std::string_view(run_.lower).substr(start, end - start);
    }

    void add(size_t start, size_t end, float cost, uint32_t token) {
        if (end - start < size_)
            graph_.add({run_.node + static_cast<uint32_t>(start),
                        run_.node + static_cast<uint32_t>(end), cost, nullptr, token});
    }

    const LetterRun& run_;
    const Cuts& cuts_;
    const size_t size_ = run_.letters.size();
    const LatinWords& words_;
    Graph& graph_;
    std::vector<bool> reached_;  // by syllables and words
};

}  // namespace

void LetterReader::add_latin_run(const LetterRun& run, const Cuts& cuts, bool expected,
                                 Graph& graph) const {
    const size_t size = run.letters.size();
    const bool marked = expected || !run.capitals.empty();
    const auto add = [&](float cost, uint32_t token = NgramModel::kUnknown) {
        graph.add({run.node, run.node + count(run.letters), cost, nullptr, token});
    };
    if (const uint32_t known = latin_.around(run.lower).seek(run.lower); known != kNone)
        add(marked ? 0 : kLowerCaseCost + kLikePinyinCost * cuts.is_whole(), known);
    else if (!cuts.is_whole())
        add(marked || is_pronounceable(run.letters)
                ? unknown_cost(run, 0, size)
                : kUnknownCost + size * kUnpronounceableLetterCost);
    else if (marked)
        add(kUnknownCost + size * kLetterCost);
}

void LetterReader::add_latin_parts(const LetterRun& run, const Cuts& cuts, Graph& graph) const {
    Parts(run, cuts, latin_, graph).add_all();
}

}  // namespace keyfst
