#include <nanobind/stl/map.h>

#include <algorithm>

#include "native/python/bindings.h"
#include "native/swipes/swipe.h"

namespace keyfst {
namespace {

using Touches = Array<double, nb::shape<-1, 3>>;  // x and y in key widths, and milliseconds

using NamedWeights = std::map<std::string, float>;

Coarse coarse_of(const NamedWeights& named) {
    Coarse weights;
    for (const auto& [name, feature] : kCoarseFeatures) {
        require(named.count(name) && named.at(name) >= 0, "a swipe weight is missing or negative");
        weights.*feature = named.at(name);
    }
    return weights;
}

std::vector<Point> points_of(const std::vector<std::pair<float, float>>& pairs) {
    std::vector<Point> points;
    for (const auto& [x, y] : pairs) points.push_back({x, y});
    return points;
}

nb::ndarray<nb::numpy, float> minimum_jerk(const std::vector<std::pair<float, float>>& points,
                                           const std::vector<float>& durations,
                                           const std::vector<float>& times) {
    require(points.size() >= 2 && durations.size() + 1 == points.size(),
            "give two or more points, and one duration between each two");
    for (const float duration : durations) require(duration > 0, "durations must be positive");
    MinimumJerk trajectory;
    trajectory.fit(points_of(points), durations);
    std::vector<Point> path;
    for (float time : times) {
        size_t segment = 0;
        while (segment + 1 < durations.size() && time > durations[segment])
            time -= durations[segment++];
        path.push_back(trajectory.at(segment, std::clamp(time / durations[segment], 0.f, 1.f)));
    }
    return to_numpy<float>(View(path));
}

std::vector<Touch> touches_of(const Touches& points) {
    std::vector<Touch> touches;
    for (size_t at = 0; at < points.shape(0); ++at) {
        const Touch touch{{float(points(at, 0)), float(points(at, 1))}, points(at, 2)};
        require(is_cost(touch.at.x) && is_cost(touch.at.y) && std::isfinite(touch.time) &&
                    (at == 0 || touch.time >= touches.back().time),
                "the points of a swipe must be finite, and in order of time");
        touches.push_back(touch);
    }
    require(!touches.empty(), "a swipe needs a point");
    return touches;
}

// A swipe's readings, with all that fitting needs to price them anew.
struct Readings {
    std::vector<std::vector<uint32_t>> units;
    std::vector<float> spatial, language;
    std::vector<std::array<float, std::size(kCoarseFeatures)>> coarse;
    std::vector<uint32_t> letters;  // how many rows of `fine` each has
    std::vector<Rescorer::Inputs> fine;
};

Readings describe_swipe(const Model& model, const SwipeModel& swipes, const Touches& points,
                        LmState history, float beam, size_t limit) {
    swipes.check(model);
    require(history < model.language.state_count(), "no such language-model state");
    thread_local SwipeReader reader;
    const Vocabulary vocabulary(model);
    FineFeatures fine;
    Readings all;
    for (const SwipeReader::Reading& reading :
         reader.read(touches_of(points), vocabulary, swipes, history, beam, limit)) {
        all.spatial.push_back(reading.cost - reading.word_breaks);
        all.language.push_back(reading.word_breaks);
        all.units.emplace_back();
        LmState state = history;
        for (const Lexicon::Exit& exit : reading.units) {
            const NgramModel::Step step = model.language.score(state, exit.token);
            all.units.back().push_back(exit.unit);
            all.language.back() += exit.cost + step.cost;
            state = step.next;
        }
        const Coarse sums = coarse_features(reader.trace(), reading.letters);
        auto& row = all.coarse.emplace_back();
        for (size_t at = 0; at < row.size(); ++at) row[at] = sums.*kCoarseFeatures[at].feature;
        const View<Letter> letters = fine.of(reader.trace(), reading.letters);
        all.letters.push_back(count(letters));
        for (const Letter& letter : letters) all.fine.push_back(Rescorer::inputs_of(letter));
    }
    return all;
}

// The walk's input, for checking it: each visit, and the ways onward from each stop.
nb::tuple visit_graph(const SwipeModel& swipes, const Touches& points) {
    Trace trace;
    trace.resample(touches_of(points));
    VisitGraph graph;
    graph.build(trace, swipes);
    nb::list visits, ways;
    for (uint32_t id = 0; id < graph.size(); ++id) {
        const Visit& visit = graph.visit(id);
        const VisitGraph::Prices& prices = graph.prices(id);
        visits.append(nb::module_::import_("types").attr("SimpleNamespace")(
            "key"_a = visit.key, "miss"_a = std::pair(visit.miss.x, visit.miss.y),
            "stop"_a = prices.stop, "start"_a = prices.start, "arrival"_a = prices.arrival,
            "end"_a = prices.end, "lift"_a = prices.lift,
            "is_clear_vowel"_a = prices.is_clear_vowel));
    }
    for (uint32_t stop = 0; stop < graph.stops().size(); ++stop)
        ways.append(std::vector<float>(graph.ways(stop).begin(), graph.ways(stop).end()));
    return nb::make_tuple(visits, ways);
}

}  // namespace

void bind_swipes(nb::module_& module) {
    module.attr("RESCORER_SIZES") =
        std::vector<size_t>{Rescorer::kInputs, Rescorer::kWide, Rescorer::kNarrow, 1};
    nb::list names;
    for (const NamedFeature& named : kCoarseFeatures) names.append(named.name);
    module.attr("COARSE_FEATURES") = nb::tuple(names);
    module.def("minimum_jerk", &minimum_jerk, "points"_a, "durations"_a, "times"_a);
    module.def("travel_time", &travel_time, "distance"_a);
    nb::class_<SwipeModel>(module, "SwipeModel")
        .def(
            "__init__",
            [](SwipeModel* self, const std::vector<std::pair<float, float>>& centres,
               std::vector<uint32_t> key_of_symbol, std::vector<float> symbol_costs,
               std::vector<uint32_t> vowels, const NamedWeights& weights,
               decltype(Rescorer::input) input, decltype(Rescorer::hidden) hidden,
               decltype(Rescorer::output) output, float scale, float beam, float word_break,
               float common_word_break) {
                new (self)
                    SwipeModel{points_of(centres), key_of_symbol,           symbol_costs, vowels,
                               coarse_of(weights), {input, hidden, output}, scale,        beam,
                               word_break,         common_word_break};
            },
            "centres"_a, "key_of_symbol"_a, "symbol_costs"_a, "vowels"_a, "weights"_a, "input"_a,
            "hidden"_a, "output"_a, "scale"_a, "beam"_a, "word_break"_a, "common_word_break"_a);
    nb::class_<Readings>(module, "Readings")
        .def_ro("units", &Readings::units)
        .def_ro("spatial", &Readings::spatial)
        .def_ro("language", &Readings::language)
        .def_ro("letters", &Readings::letters)
        .def_prop_ro(
            "coarse", [](const Readings& self) { return to_numpy<float>(View(self.coarse)); },
            nb::rv_policy::move)
        .def_prop_ro(
            "fine", [](const Readings& self) { return to_numpy<float>(View(self.fine)); },
            nb::rv_policy::move);
    module.def("visit_graph", &visit_graph, "swipes"_a, "points"_a);
    module.def("describe_swipe", &describe_swipe, "model"_a, "swipes"_a, "points"_a, "history"_a,
               "beam"_a, "limit"_a);
}

}  // namespace keyfst
