#include "native/pinyin/spellings.h"

namespace keyfst {
namespace {

// Above an exact and complete syllable.
constexpr float kUnfinishedCost = 1, kSlipCost = 8;

using Choices = std::unordered_map<std::string, std::vector<SymbolCosts::Choice>>;

void offer(Choices& table, const std::string& spelling, const std::map<uint32_t, float>& syllables,
           float extra) {
    if (spelling.size() > Spellings::kLongest) return;
    for (const auto& [syllable, cost] : syllables)
        table[spelling].push_back({syllable, cost + extra});
}

// With a letter left out or doubled, two swapped, or, in a longer syllable, a wrong key.
std::vector<std::string> slips(const std::string& spelling,
                               const std::map<std::string, std::string>& near_keys) {
    std::vector<std::string> found;
    for (size_t at = 0; at < spelling.size(); ++at) {
        if (spelling.size() > 2) found.emplace_back(spelling).erase(at, 1);
        found.emplace_back(spelling).insert(at, 1, spelling[at]);
        if (at > 0) {
            std::string& swapped = found.emplace_back(spelling);
            std::swap(swapped[at - 1], swapped[at]);
        }
        const auto near = near_keys.find(spelling.substr(at, 1));
        if (spelling.size() > 2 && near != near_keys.end())
            for (const char key : near->second) found.emplace_back(spelling)[at] = key;
    }
    return found;
}

}  // namespace

Spellings::Spellings(const Table& complete, const Table& initials,
                     const std::set<std::string>& whole,
                     const std::map<std::string, std::string>& near_keys) {
    Choices exact, initial, unfinished, mistyped;
    for (const auto& [spelling, syllables] : initials) offer(initial, spelling, syllables, 0);
    for (const auto& [spelling, syllables] : complete) {
        offer(exact, spelling, syllables, 0);
        for (size_t size = 1; size < spelling.size(); ++size)
            offer(unfinished, spelling.substr(0, size), syllables, kUnfinishedCost);
        if (near_keys.empty()) continue;
        for (const std::string& slip : slips(spelling, near_keys))
            if (!complete.count(slip)) offer(mistyped, slip, syllables, kSlipCost);
    }
    readings_.reserve(2 * (exact.size() + mistyped.size()));
    for (const auto& [table, way] :
         {std::pair(&exact, &Readings::complete), std::pair(&initial, &Readings::initial),
          std::pair(&unfinished, &Readings::unfinished), std::pair(&mistyped, &Readings::mistyped)})
        for (auto& [spelling, choices] : *table)
            entry(spelling).*way = std::make_shared<SymbolCosts>(std::move(choices));
    for (const auto& each : exact) entry(each.first).whole = whole.count(each.first);
}

Spellings::Readings& Spellings::entry(std::string_view spelling) {
    Key key = 0;
    for (const char letter : spelling) readings_.try_emplace(key = followed(key, letter));
    return readings_[key];
}

Cuts::Cuts(const Spellings& spellings, std::string_view letters) : places_(letters.size() + 1) {
    places_[0].reached = true;
    for (size_t at = 0; at < letters.size(); ++at)
        spellings.each_start(letters.substr(at), [&](size_t size, const Spellings::Readings& read) {
            places_[at].readings[size - 1] = &read;
            if (!read.whole) return;
            places_[at].sizes |= 1 << size;
            places_[at + size].reached |= places_[at].reached;
        });
}

}  // namespace keyfst
