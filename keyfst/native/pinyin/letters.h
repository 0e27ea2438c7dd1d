// From a run of typed letters to the edges that read it: as syllables, and as Latin words.
#pragma once

#include "native/pinyin/spellings.h"
#include "native/pinyin/words.h"

namespace keyfst {

struct LetterRun {
    std::string letters;                 // a byte for each, as the syllables are spelled
    std::string lower;                   // as it was typed, but in lower case
    std::vector<bool> capitals;          // for each letter; empty if none is one
    uint32_t node = 0;                   // before the first letter
    bool opens = false, closes = false;  // the input
    bool among_initials = false;         // so that a lone vowel is one too
    bool unit = false;                   // such as kg, after a number
    bool code = false;                   // short and beside a digit, as in mp3
    float tone_cost = kImpossible;       // of taking the step after it as its tone

    bool is_capital(size_t at) const { return at < capitals.size() && capitals[at]; }
    bool is_ascii() const { return lower.size() == letters.size(); }
};

// Threads may share it.
class LetterReader {
public:
    LetterReader(const Model& model, Spellings spellings)
        : spellings_(std::move(spellings)), latin_(model) {}

    void add_edges(const LetterRun& run, Graph& graph) const;

private:
    void add_syllables(const LetterRun& run, const Cuts& cuts, bool whole, float doubt,
                       Graph& graph) const;

    // latin.cc
    void add_latin_run(const LetterRun& run, const Cuts& cuts, bool expected, Graph& graph) const;
    void add_latin_parts(const LetterRun& run, const Cuts& cuts, Graph& graph) const;

    Spellings spellings_;
    LatinWords latin_;
};

}  // namespace keyfst
