// Converts "context words<TAB>pinyin" lines with libime and its own data. Prints the seconds spent
// and ten candidates for each.
#include "libime.h"

#include <ctime>
#include <iostream>

int main() {
    using namespace libime;
    const Libime peer;
    // Its quickest way. With typos and inner cuts, as fcitx5 has it, it takes nearly twice as long.
    const PinyinFuzzyFlags flags = PinyinFuzzyFlag::None;

    for (std::string context, pinyin;
         std::getline(std::cin, context, '\t') && std::getline(std::cin, pinyin);) {
        const std::clock_t start = std::clock();
        const State state = peer.state_after(context);
        const SegmentGraph graph = PinyinEncoder::parseUserPinyin(pinyin, flags);
        Lattice lattice;
        peer.decode(lattice, graph, state);
        std::string texts;
        for (size_t rank = 0; rank < lattice.sentenceSize(); ++rank)
            texts += ' ' + lattice.sentence(rank).toString();
        std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << texts << '\n';
    }
}
