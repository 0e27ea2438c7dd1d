// libime with its own data. Needs Debian's libimepinyin-dev and libime-data packages.
#pragma once

#include <libime/core/languagemodel.h>
#include <libime/core/lattice.h>
#include <libime/pinyin/pinyindecoder.h>
#include <libime/pinyin/pinyindictionary.h>
#include <libime/pinyin/pinyinencoder.h>

#include <limits>
#include <sstream>

constexpr float kAny = std::numeric_limits<float>::max();

struct Libime {
    Libime() {
        dictionary.load(libime::PinyinDictionary::SystemDict, "/usr/share/libime/sc.dict",
                        libime::PinyinDictFormat::Binary);
    }

    // `context` has spaces between its words.
    libime::State state_after(const std::string& context) const {
        libime::State state = model.nullState();
        std::istringstream words(context);
        for (std::string word; words >> word;)
            model.score(libime::State(state), libime::WordNode(word, model.index(word)), state);
        return state;
    }

    // Fills `lattice` with ten candidates.
    void decode(libime::Lattice& lattice, const libime::SegmentGraph& graph,
                const libime::State& state) const {
        decoder.decode(lattice, graph, 10, state, kAny, -kAny, 20, 40);
    }

    libime::PinyinDictionary dictionary;
    libime::LanguageModel model{
        libime::DefaultLanguageModelResolver::instance().languageModelFileForLanguage("zh_CN")};
    const libime::PinyinDecoder decoder{&dictionary, &model};
};
