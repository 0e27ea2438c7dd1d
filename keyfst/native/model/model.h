// What every search of one language shares. Immutable, so any number of threads may use it.
#pragma once

#include <optional>

#include "native/model/lexicon.h"
#include "native/model/mistakes.h"
#include "native/model/neighbours.h"
#include "native/model/ngram.h"

namespace keyfst {

struct Model {
    // Throws if any index in the prepared arrays is out of range.
    explicit Model(Prepared prepared)
        : language(prepared, Prepared::kLanguage),
          lexicon(prepared, language.vocabulary_size(), 0),
          spelling(prepared, Prepared::kSpelling),
          mistakes(prepared, lexicon.symbol_count()) {
        if (Neighbours::are_in(prepared)) neighbours.emplace(prepared, language.vocabulary_size());
    }

    NgramModel language;
    Lexicon lexicon;
    // Prices words outside the lexicon. After the three reserved tokens comes the end of a
    // capitalised word, and then the lexicon's symbols.
    NgramModel spelling;
    Mistakes mistakes;
    std::optional<Neighbours> neighbours;

    static constexpr uint32_t kCapitalEnd = 3, kFirstLetter = 4;
};

}  // namespace keyfst
