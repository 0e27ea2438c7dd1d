// libime's half of a mix. For each "context words<TAB>pin'yin<TAB>texts" line it prints the seconds
// spent, and then those texts and its own ten, each with its cost in nats.
#include <cmath>
#include <ctime>
#include <iostream>
#include <iterator>
#include <map>
#include <set>
#include <sstream>
#include <unordered_map>

#include "libime.h"

namespace {
using namespace libime;

// The words that the pinyin can spell, each with the log10 probability of that reading.
using Readings = std::unordered_map<std::string, float>;

constexpr float kUnlistedReading = -5;  // Arbitrary: for a character that libime never reads so.

template <class Container>
Container words_of(const std::string& line) {
    std::istringstream words(line);
    return {std::istream_iterator<std::string>(words), {}};
}

// The log10 probability of the text's best cut into words.
float score(const std::string& text, const Readings& readings, const LanguageModel& model,
            const State& start) {
    std::vector<std::map<State, float>> reached(text.size() + 1);
    reached[0][start] = 0;
    for (size_t from = 0; from < text.size(); ++from) {
        for (size_t to = from + 1, characters = 0; to <= text.size(); ++to) {
            if ((text[to] & 0xC0) == 0x80) continue;  // Within a character.
            const std::string word = text.substr(from, to - from);
            const auto listed = readings.find(word);
            if (++characters > 1 && listed == readings.end()) continue;
            const float reading = listed == readings.end() ? kUnlistedReading : listed->second;
            for (const auto& [state, before] : reached[from]) {
                State next{};
                const float own = model.score(state, WordNode(word, model.index(word)), next);
                float& best = reached[to].try_emplace(next, -kAny).first->second;
                best = std::max(best, before + own + reading);
            }
        }
    }
    float best = -kAny;
    for (const auto& [state, total] : reached.back()) best = std::max(best, total);
    return best;
}
}  // namespace

int main(int argc, char**) {
    const Libime peer;
    const PinyinFuzzyFlags flags = argc > 1 ? PinyinFuzzyFlag::PartialFinal : PinyinFuzzyFlag::None;

    for (std::string context, pinyin, given; std::getline(std::cin, context, '\t') &&
                                             std::getline(std::cin, pinyin, '\t') &&
                                             std::getline(std::cin, given);) {
        const std::clock_t start = std::clock();
        const State state = peer.state_after(context);
        const SegmentGraph graph = PinyinEncoder::parseUserPinyin(pinyin, flags);
        Lattice lattice;
        peer.decode(lattice, graph, state);
        auto texts = words_of<std::set<std::string>>(given);
        for (size_t rank = 0; rank < lattice.sentenceSize(); ++rank)
            texts.insert(lattice.sentence(rank).toString());

        Readings readings;
        peer.dictionary.matchPrefix(graph, [&](const auto&, WordNode& word, float reading, auto) {
            float& best = readings.try_emplace(word.word(), reading).first->second;
            best = std::max(best, reading);
        });
        std::ostringstream scored;
        for (const std::string& text : texts)
            scored << ' ' << text << ' '
                   << -std::log(10.0) * score(text, readings, peer.model, state);
        const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        std::cout << seconds << scored.str() << std::endl;
    }
}
