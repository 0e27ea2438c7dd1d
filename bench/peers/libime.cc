// Converts "context words<TAB>pinyin" lines with libime and its own data. Prints the seconds spent
// and ten candidates for each. Needs Debian's libimepinyin-dev and libime-data packages.
#include <libime/core/languagemodel.h>
#include <libime/core/lattice.h>
#include <libime/pinyin/pinyindecoder.h>
#include <libime/pinyin/pinyindictionary.h>
#include <libime/pinyin/pinyinencoder.h>

#include <ctime>
#include <iostream>
#include <limits>
#include <sstream>

int main() {
    using namespace libime;
    PinyinDictionary dictionary;
    dictionary.load(PinyinDictionary::SystemDict, "/usr/share/libime/sc.dict",
                    PinyinDictFormat::Binary);
    LanguageModel model(
        DefaultLanguageModelResolver::instance().languageModelFileForLanguage("zh_CN"));
    const PinyinDecoder decoder(&dictionary, &model);
    // Its quickest way. With typos and inner cuts, as fcitx5 has it, it takes nearly twice as long.
    const PinyinFuzzyFlags flags = PinyinFuzzyFlag::None;
    constexpr float kAny = std::numeric_limits<float>::max();

    for (std::string context, pinyin;
         std::getline(std::cin, context, '\t') && std::getline(std::cin, pinyin);) {
        const std::clock_t start = std::clock();
        State state = model.nullState();
        std::istringstream words(context);
        for (std::string word; words >> word;) {
            State next;
            model.score(state, WordNode(word, model.index(word)), next);
            state = next;
        }
        const SegmentGraph graph = PinyinEncoder::parseUserPinyin(pinyin, flags);
        Lattice lattice;
        decoder.decode(lattice, graph, 10, state, kAny, -kAny, 20, 40);
        std::string texts;
        for (size_t rank = 0; rank < lattice.sentenceSize(); ++rank)
            texts += ' ' + lattice.sentence(rank).toString();
        std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << texts << '\n';
    }
}
