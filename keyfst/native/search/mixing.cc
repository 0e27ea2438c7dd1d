#include "native/search/mixing.h"

#include <bitset>

namespace keyfst {
namespace {

struct Behind {
    uint32_t token;
    LmState characters;
};

struct Written {
    Lattice::Arc arc;
    std::string_view text;
};

// The arcs of the paths that cost less than `beam` more than the best.
std::vector<Written> within(float beam, const Lattice& lattice, uint32_t end,
                            const Vocabulary& vocabulary) {
    const std::vector<float> backward = lattice.backward_costs(end);
    std::vector<Written> kept;
    kept.reserve(lattice.arcs.size());
    for (const Lattice::Arc& arc : lattice.arcs)
        if (lattice.junctions[arc.from].cost + arc.spatial + arc.language + backward[arc.to] <
            backward[0] + beam)
            kept.push_back({arc, ""});
    for (auto& [arc, text] : kept) {
        if (has_unit(arc.kind)) text = vocabulary.of(arc.unit).text(arc.unit);
        __builtin_prefetch(text.data());
    }
    return kept;
}

// What was said is likely to be said again, and the rarer it is, the more that tells.
class Echoes {
public:
    Echoes(std::string_view said, const NgramModel& language) : said_(said), language_(language) {
        while (!said.empty()) characters_.set(Neighbours::take_character(said));
        characters_.reset(NgramModel::kUnknown);
    }

    float gain(uint32_t token, std::string_view text) const {
        int size = 0, echoed = 0;
        for (std::string_view rest = text; !rest.empty(); ++size)
            echoed += characters_[Neighbours::take_character(rest)];
        const float rarity = echoed > 0 ? language_.unigram_cost(token) - kCommonCost : 0;
        if (rarity <= 0) return 0;
        const bool was_said = echoed == size && said_.find(text) != std::string_view::npos;
        return kWordShare * rarity * was_said + kCharacterGain * echoed * std::min(rarity, 1.0f);
    }

private:
    static constexpr float kCommonCost = 6, kWordShare = 0.35f, kCharacterGain = 0.5f;

    std::string_view said_;
    const NgramModel& language_;
    std::bitset<Neighbours::kFirstToken + Neighbours::kCharacterCount> characters_;
};

uint32_t copied_token(View<Edge> edges, uint32_t from, uint32_t to) {
    const Edge* edge = std::partition_point(edges.begin(), edges.end(),
                                            [to](const Edge& each) { return each.to < to; });
    for (; edge != edges.end() && edge->to == to; ++edge)
        if (edge->from == from && edge->copies()) return edge->token;
    return NgramModel::kUnknown;
}

}  // namespace

Lattice mixed(const Lattice& lattice, uint32_t end, View<Edge> edges, const Vocabulary& vocabulary,
              const Preceding& preceding, Mixture mixture, float beam) {
    const Model& model = vocabulary.model();
    if (!model.neighbours) return lattice;
    const Neighbours& neighbours = *model.neighbours;
    const size_t token_count = model.language.vocabulary_size();
    require(preceding.token < token_count, "no such token");

    const std::vector<Written> kept = within(beam, lattice, end, vocabulary);
    for (const Written& each : kept)
        if (each.arc.unit < token_count) neighbours.prefetch(each.arc.unit);
    Lattice result;
    result.junctions.reserve(lattice.junctions.size());
    result.arcs.reserve(kept.size());
    for (const Lattice::Junction& junction : lattice.junctions)
        result.add_junction(junction.state, junction.position);
    const auto position = [&](uint32_t junction) { return lattice.junctions[junction].position; };

    const bool is_known = preceding.token != NgramModel::kUnknown;
    std::vector<Neighbours::Reading> readings{
        {is_known ? neighbours.start() : NgramModel::kNoHistory, preceding.characters}};
    neighbours.read(readings);
    // The paths into a junction nearly always end in the same word, so the best speaks for all.
    std::vector<Behind> behind(lattice.junctions.size(), {preceding.token, readings[0].state});

    const Echoes echoes(preceding.said, model.language);
    const auto add = [&](const Written& written, const Neighbours::Reading& reading) {
        Lattice::Arc arc = written.arc;
        const Behind before = behind[arc.from];
        Behind after = before;
        if (has_unit(arc.kind)) {
            after = {NgramModel::kUnknown, reading.state};
            if (arc.unit < token_count) {  // The first units are the tokens themselves.
                after.token = arc.unit;
                arc.language = mixture.words * arc.language + mixture.characters * reading.cost +
                               neighbours.bias(arc.unit) + mixture.each_word -
                               mixture.echoes * echoes.gain(arc.unit, written.text);
            }
        } else if (arc.kind != Kind::kBlank) {
            after = {copied_token(edges, position(arc.from), position(arc.to)), neighbours.start()};
        }
        if (arc.kind != Kind::kBlank && before.token != NgramModel::kUnknown &&
            after.token != NgramModel::kUnknown)
            arc.language += mixture.classes * neighbours.class_cost(before.token, after.token);
        const float best_so_far = result.junctions[arc.to].cost;
        result.add_arc(arc);
        if (result.junctions[arc.to].cost < best_so_far) behind[arc.to] = after;
    };
    // The words that end at one position are read together.
    for (auto next = kept.begin(); next != kept.end();) {
        readings.clear();
        for (auto each = next;
             each != kept.end() && position(each->arc.to) == position(next->arc.to); ++each)
            readings.push_back({behind[each->arc.from].characters, each->text});
        if (mixture.characters != 0) neighbours.read(readings);
        for (const Neighbours::Reading& reading : readings) add(*next++, reading);
    }
    return result;
}

}  // namespace keyfst
