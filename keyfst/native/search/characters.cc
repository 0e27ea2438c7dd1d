#include "native/search/characters.h"

namespace keyfst {
namespace {

class CharacterModel {
public:
    explicit CharacterModel(const Model& model)
        : ngrams_(model.spelling),
          first_token_(Model::kFirstLetter + model.lexicon.symbol_count()) {}

    bool exists() const { return ngrams_.vocabulary_size() == first_token_ + kCharacterCount; }
    LmState start() const { return ngrams_.start(); }

    NgramModel::Step read(LmState state, std::string_view text) const {
        NgramModel::Step total{0, state};
        for (size_t at = 0; at < text.size(); ++at) {
            const auto byte = [&](size_t ahead) { return static_cast<uint8_t>(text[at + ahead]); };
            if (byte(0) >> 6 == 0b10) continue;
            // In UTF-8, all of the model's characters take three bytes.
            uint32_t number = kNone;
            if (byte(0) >> 4 == 0b1110 && at + 2 < text.size())
                number =
                    ((byte(0) & 15) << 12 | (byte(1) & 63) << 6 | (byte(2) & 63)) - kFirstCharacter;
            const bool known = number < kCharacterCount;
            const NgramModel::Step step =
                ngrams_.score(total.next, known ? first_token_ + number : NgramModel::kUnknown);
            total = {total.cost + step.cost, known ? step.next : start()};
        }
        return total;
    }

private:
    const NgramModel& ngrams_;
    uint32_t first_token_;
};

}  // namespace

Lattice mix_in_characters(const Lattice& lattice, uint32_t end, const Vocabulary& vocabulary,
                          std::string_view before, Mixture mixture) {
    const CharacterModel model(vocabulary.model());
    if (!model.exists()) return lattice;
    const std::vector<float> backward = lattice.backward_costs(end);
    Lattice mixed;
    mixed.junctions.reserve(lattice.junctions.size());
    mixed.arcs.reserve(lattice.arcs.size());
    for (const Lattice::Junction& junction : lattice.junctions)
        mixed.add_junction(junction.state, junction.position);
    // The paths into a junction nearly always end in the same word, so the best speaks for all.
    std::vector<LmState> histories(lattice.junctions.size(), model.start());
    histories[0] = model.read(model.start(), before).next;
    for (Lattice::Arc arc : lattice.arcs) {
        if (backward[arc.to] == kImpossible) continue;
        LmState history = arc.kind == Kind::kBlank ? histories[arc.from] : model.start();
        if (has_unit(arc.kind)) {
            const Lexicon& lexicon = vocabulary.of(arc.unit);
            const NgramModel::Step step = model.read(histories[arc.from], lexicon.text(arc.unit));
            history = step.next;
            if (&lexicon == vocabulary.lexicons().begin())
                arc.language = mixture.words * arc.language + mixture.characters * step.cost +
                               mixture.each_word;
        }
        const float best_so_far = mixed.junctions[arc.to].cost;
        mixed.add_arc(arc);
        if (mixed.junctions[arc.to].cost < best_so_far) histories[arc.to] = history;
    }
    return mixed;
}

}  // namespace keyfst
