#include "native/model/vocabulary.h"

namespace keyfst {

Vocabulary::Vocabulary(const Model& model, View<Prepared> lexicons, std::vector<uint32_t> blocked,
                       View<std::vector<uint32_t>> trusted)
    : model_(model), lexicons_{model.lexicon}, blocked_(std::move(blocked)) {
    require(lexicons.size() < kNone >> Lexicon::kIdBits, "too many lexicons");
    for (const Prepared& prepared : lexicons) {
        const Lexicon& added =
            lexicons_.emplace_back(prepared, model.language.vocabulary_size(), count(lexicons_));
        require(added.class_count() == model.lexicon.class_count() &&
                    added.symbol_count() == model.lexicon.symbol_count(),
                "a lexicon does not belong to this model");
    }
    for (const std::vector<uint32_t>& symbols : trusted) {
        uint64_t& spelling = trusted_.emplace_back(0);
        for (const uint32_t symbol : symbols) spelling = spell(spelling, symbol);
    }
    std::sort(blocked_.begin(), blocked_.end());
    std::sort(trusted_.begin(), trusted_.end());
}

}  // namespace keyfst
