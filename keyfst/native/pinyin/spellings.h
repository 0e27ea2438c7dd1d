// Which syllables a few letters may stand for: as they are, unfinished, or with a slip.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "native/search/graph.h"

namespace keyfst {

class Spellings {
public:
    static constexpr size_t kLongest = 7;  // zhuang, with a letter doubled

    using Table = std::map<std::string, std::map<uint32_t, float>>;  // each syllable's cost
    // Each is null if the letters are no syllable in that way.
    struct Readings {
        std::shared_ptr<const SymbolCosts> complete, initial, unfinished, mistyped;
        bool whole = false;
    };

    // Of the `complete` spellings, those that are not `whole` are likelier to be initials.
    // `near_keys` are those that may be hit for each letter. Without any, no slip is guessed at.
    Spellings(const Table& complete, const Table& initials, const std::set<std::string>& whole,
              const std::map<std::string, std::string>& near_keys);

    // Calls `visit(size, readings)` for the starts of `letters`, shortest first, while there may
    // be more.
    template <typename Visit>
    void each_start(std::string_view letters, Visit visit) const {
        Key key = 0;
        for (size_t size = 1; size <= std::min(letters.size(), kLongest); ++size) {
            const auto found = readings_.find(key = followed(key, letters[size - 1]));
            if (found == readings_.end()) return;
            visit(size, found->second);
        }
    }

private:
    using Key = uint64_t;
    static Key followed(Key key, char letter) { return key << 8 | static_cast<uint8_t>(letter); }
    Readings& entry(std::string_view spelling);

    std::unordered_map<Key, Readings> readings_;  // with every start of a spelling
};

// How a run of letters falls into whole syllables.
class Cuts {
public:
    Cuts(const Spellings& spellings, std::string_view letters);

    bool starts_syllable(size_t at) const { return places_[at].sizes != 0; }
    bool is_syllable(size_t at, size_t size) const { return places_[at].sizes >> size & 1; }
    bool is_reached(size_t at) const { return places_[at].reached; }  // by syllables from the start
    bool is_whole() const { return places_.back().reached; }
    // Of the letters from `at` on, by their number less one. The first null ends them.
    const auto& readings(size_t at) const { return places_[at].readings; }

private:
    struct Place {
        std::array<const Spellings::Readings*, Spellings::kLongest> readings{};
        uint8_t sizes = 0;  // a bit for each syllable that starts here
        bool reached = false;
    };
    std::vector<Place> places_;
};

}  // namespace keyfst
