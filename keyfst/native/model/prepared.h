// Reading the flat file that keyfst/model/prepare.py writes.
#pragma once

#include "native/model/column.h"

namespace keyfst {

class Prepared {
public:
    enum Section {
        kSettings,
        kCells,
        kExitKinds,
        kTextStarts,
        kTexts,
        kTokenStates,
        kCapitals,  // a bit for each unit
        kMistakeLetters,
        kMistakeCosts,
        kApprovedUnits,
        kLanguage,  // four sections for each n-gram model: costs, unigrams, arcs and histories
        kSpelling = kLanguage + 4,
        kCharacters = kSpelling + 4,  // these three are only for pinyin
        kTraits = kCharacters + 4,
        kClassPairs,
        kKeyboard,  // only in what `keyfst prepare` writes
        // Python alone reads the rest.
        kInfo,
        kUnitKinds,
        kKindOfUnit,
        kBucketStarts,
        kUnitsByBucket,
        kSectionCount,
    };

    // The bytes must outlive whatever is made from them.
    explicit Prepared(View<uint8_t> bytes) : bytes_(bytes) {}

    // The file opens with a checksum, and then each section's start and size: 64 bits each.
    template <typename T>
    View<T> section(int number) const {
        const View<uint64_t> place = records<uint64_t>(8 + 16 * number, 16);
        return records<T>(place[0], place[1]);
    }
    Column column(int table, size_t field = 0) const { return {section<uint8_t>(table), field}; }

private:
    template <typename T>
    View<T> records(uint64_t start, uint64_t size) const {
        require(start <= bytes_.size() && size <= bytes_.size() - start && size % sizeof(T) == 0 &&
                    (reinterpret_cast<uintptr_t>(bytes_.begin()) + start) % alignof(T) == 0,
                "the prepared model is cut short or misaligned");
        return {reinterpret_cast<const T*>(bytes_.begin() + start), size / sizeof(T)};
    }

    View<uint8_t> bytes_;
};

}  // namespace keyfst
