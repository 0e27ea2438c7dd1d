#include "native/search/mixing.h"

#include <algorithm>

namespace keyfst {
namespace {

struct Behind {
    uint32_t token;
    LmState characters;
};

uint32_t copied_token(View<Edge> edges, uint32_t from, uint32_t to) {
    const Edge* edge = std::partition_point(edges.begin(), edges.end(),
                                            [to](const Edge& each) { return each.to < to; });
    for (; edge != edges.end() && edge->to == to; ++edge)
        if (edge->from == from && !edge->symbols && edge->token != kNone) return edge->token;
    return NgramModel::kUnknown;
}

}  // namespace

Lattice mixed(const Lattice& lattice, uint32_t end, View<Edge> edges, const Vocabulary& vocabulary,
              Preceding preceding, Mixture mixture, float beam) {
    const Model& model = vocabulary.model();
    if (!model.neighbours) return lattice;
    const Neighbours& neighbours = *model.neighbours;
    const size_t token_count = model.language.vocabulary_size();
    require(preceding.token < token_count, "no such token");

    const std::vector<float> backward = lattice.backward_costs(end);
    Lattice result;
    result.junctions.reserve(lattice.junctions.size());
    result.arcs.reserve(lattice.arcs.size());
    for (const Lattice::Junction& junction : lattice.junctions)
        result.add_junction(junction.state, junction.position);
    const LmState start =
        preceding.token == NgramModel::kUnknown ? NgramModel::kNoHistory : neighbours.start();
    // The paths into a junction nearly always end in the same word, so the best speaks for all.
    std::vector<Behind> behind(
        lattice.junctions.size(),
        {preceding.token, neighbours.read(start, preceding.characters).next});
    for (Lattice::Arc arc : lattice.arcs) {
        const float through =
            lattice.junctions[arc.from].cost + arc.spatial + arc.language + backward[arc.to];
        if (!(through < backward[0] + beam)) continue;
        const Behind before = behind[arc.from];
        Behind after = before;
        if (has_unit(arc.kind)) {
            const NgramModel::Step step =
                neighbours.read(before.characters, vocabulary.of(arc.unit).text(arc.unit));
            after = {NgramModel::kUnknown, step.next};
            if (arc.unit < token_count) {  // The first units are the tokens themselves.
                after.token = arc.unit;
                arc.language = mixture.words * arc.language + mixture.characters * step.cost +
                               neighbours.bias(arc.unit);
            }
        } else if (arc.kind != Kind::kBlank) {
            after = {copied_token(edges, lattice.junctions[arc.from].position,
                                  lattice.junctions[arc.to].position),
                     neighbours.start()};
        }
        if (arc.kind != Kind::kBlank && before.token != NgramModel::kUnknown &&
            after.token != NgramModel::kUnknown)
            arc.language += mixture.classes * neighbours.class_cost(before.token, after.token);
        const float best_so_far = result.junctions[arc.to].cost;
        result.add_arc(arc);
        if (result.junctions[arc.to].cost < best_so_far) behind[arc.to] = after;
    }
    return result;
}

}  // namespace keyfst
