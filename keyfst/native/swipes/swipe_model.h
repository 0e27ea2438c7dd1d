// What reading a swipe needs to know of a layout, a model's symbols and the spatial parameters.
#pragma once

#include "native/model/model.h"
#include "native/swipes/rescorer.h"

namespace keyfst {

struct SwipeModel {
    std::vector<Point> centres;           // by key, in key widths
    std::vector<uint32_t> key_of_symbol;  // kNone for a symbol that cannot be swiped
    std::vector<float> symbol_costs;      // for a letter that borrows another's key
    std::vector<uint32_t> vowels;         // keys that spellers confuse with each other
    Coarse weights;
    Rescorer rescorer;
    float scale = 1;  // of the final costs, against the language model's
    float beam = 1;   // of the walk, in the search's beams: steep weights need a wider one
    // The price of a second word within the stroke: of any, and where both words are common.
    float word_break = kImpossible, common_word_break = kImpossible;

    // Throws unless the tables agree with each other and with the model.
    void check(const Model& model) const {
        const uint32_t symbols = model.lexicon.symbol_count();
        bool valid = key_of_symbol.size() == symbols && symbol_costs.size() == symbols;
        for (const uint32_t key : key_of_symbol) valid &= key == kNone || key < centres.size();
        for (const uint32_t key : vowels) valid &= key < centres.size();
        require(valid, "the keyboard does not belong to this model");
    }
};

}  // namespace keyfst
