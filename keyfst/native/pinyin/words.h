// Finding a pinyin model's words by their texts, in whose order its tokens are numbered.
#pragma once

#include <string>

#include "native/model/model.h"

namespace keyfst {

// A range of tokens.
class Words {
public:
    explicit Words(const Model& model)
        : Words(model.lexicon, 0, static_cast<uint32_t>(model.language.vocabulary_size())) {}

    bool empty() const { return first_ == last_; }
    Words starting_with(std::string_view prefix) const {
        const Words rest = from(prefix);
        return {*lexicon_, rest.first_, rest.first_where([&](std::string_view word) {
                    return word.substr(0, prefix.size()) > prefix;
                })};
    }
    // Leaves out the words before `text`, and all if none starts with it. Gives its token, or
    // kNone.
    uint32_t seek(std::string_view text) {
        *this = from(text);
        const std::string_view next = empty() ? "" : lexicon_->text(first_);
        if (next.substr(0, text.size()) != text) first_ = last_;
        return next == text ? first_ : kNone;
    }

private:
    Words(const Lexicon& lexicon, uint32_t first, uint32_t last)
        : lexicon_(&lexicon), first_(first), last_(last) {}

    Words from(std::string_view text) const {
        return {*lexicon_, first_where([&](std::string_view word) { return word >= text; }), last_};
    }
    template <typename Holds>
    uint32_t first_where(Holds holds) const {
        uint32_t low = first_;
        for (uint32_t high = last_; low < high;) {
            const uint32_t middle = low + (high - low) / 2;
            if (holds(lexicon_->text(middle)))
                high = middle;
            else
                low = middle + 1;
        }
        return low;
    }

    const Lexicon* lexicon_;
    uint32_t first_, last_;
};

// Most searches among Latin words are settled by their first two letters.
class LatinWords {
public:
    explicit LatinWords(const Model& model) : all_(model) {
        for (char first = 'a'; first <= 'z'; ++first) {
            const Words words = all_.starting_with({&first, 1});
            for (char second = 'a'; second <= 'z'; ++second)
                by_letters_.push_back(words.starting_with(std::string{first, second}));
        }
    }

    // A range with any word that starts with `text`.
    Words around(std::string_view text) const {
        const auto number = [&](size_t at) { return static_cast<size_t>(text[at] - 'a'); };
        if (text.size() < 2 || number(0) >= kLetters || number(1) >= kLetters) return all_;
        return by_letters_[number(0) * kLetters + number(1)];
    }

private:
    static constexpr size_t kLetters = 26;
    Words all_;
    std::vector<Words> by_letters_;
};

}  // namespace keyfst
