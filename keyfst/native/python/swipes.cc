#include <algorithm>

#include "native/python/bindings.h"
#include "native/swipes/swipe.h"

namespace keyfst {
namespace {

using Touches = Array<double, nb::shape<-1, 3>>;  // x and y in key widths, and milliseconds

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

// For fitting: each reading's units and tokens, its costs, and its coarse and fine features.
nb::list describe_swipe(const Model& model, const SwipeModel& swipes, const Touches& points,
                        LmState history, float beam, size_t limit) {
    swipes.check(model);
    require(history < model.language.state_count(), "no such language-model state");
    std::vector<Touch> touches;
    for (size_t at = 0; at < points.shape(0); ++at) {
        const Touch touch{{float(points(at, 0)), float(points(at, 1))}, points(at, 2)};
        require(is_cost(touch.at.x) && is_cost(touch.at.y) && std::isfinite(touch.time) &&
                    (at == 0 || touch.time >= touches.back().time),
                "the points of a swipe must be finite, and in order of time");
        touches.push_back(touch);
    }
    require(!touches.empty(), "a swipe needs a point");
    SwipeReader reader;
    const Vocabulary vocabulary(model);
    FineFeatures fine;
    nb::list described;
    for (const SwipeReader::Reading& reading :
         reader.read(touches, vocabulary, swipes, history, beam, limit)) {
        std::vector<uint32_t> units, tokens;
        float lexical = 0;
        for (const Lexicon::Exit& exit : reading.units) {
            units.push_back(exit.unit);
            tokens.push_back(exit.token);
            lexical += exit.cost;
        }
        described.append(
            nb::make_tuple(units, tokens, lexical, reading.cost,
                           coarse_features(reader.trace(), reading.visits, reading.left_out),
                           to_numpy<float>(fine.of(reader.trace(), reading.visits))));
    }
    return described;
}

}  // namespace

void bind_swipes(nb::module_& module) {
    module.attr("RESCORER_SIZES") =
        std::vector<size_t>{kFineCount, Rescorer::kWide, Rescorer::kNarrow, 1};
    module.def("minimum_jerk", &minimum_jerk, "points"_a, "durations"_a, "times"_a);
    module.def("travel_time", &travel_time, "distance"_a);
    nb::class_<SwipeModel>(module, "SwipeModel")
        .def(
            "__init__",
            [](SwipeModel* self, const std::vector<std::pair<float, float>>& centres,
               std::vector<uint32_t> key_of_symbol, std::vector<float> symbol_costs,
               CoarseVector weights, decltype(Rescorer::input) input,
               decltype(Rescorer::hidden) hidden, decltype(Rescorer::output) output, float scale,
               float word_break) {
                for (const float weight : weights)
                    require(weight >= 0, "swipe weights cannot be negative");
                new (self) SwipeModel{points_of(centres),      key_of_symbol, symbol_costs, weights,
                                      {input, hidden, output}, scale,         word_break};
            },
            "centres"_a, "key_of_symbol"_a, "symbol_costs"_a, "weights"_a, "input"_a, "hidden"_a,
            "output"_a, "scale"_a, "word_break"_a);
    module.def("describe_swipe", &describe_swipe, "model"_a, "swipes"_a, "points"_a, "history"_a,
               "beam"_a, "limit"_a);
}

}  // namespace keyfst
