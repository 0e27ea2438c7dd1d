#include "native/typing/keyboard.h"

#include "native/python/bindings.h"

namespace keyfst {
namespace {

void bind_taps(nb::module_& module) {
    nb::class_<Slip>(module, "Slip").def(nb::init<float, float>(), "cost"_a, "log_gap"_a);
    nb::class_<TapModel>(module, "TapModel")
        .def(nb::init<>())
        .def_rw("x", &TapModel::x)
        .def_rw("y", &TapModel::y)
        .def_rw("half_width", &TapModel::half_width)
        .def_rw("half_height", &TapModel::half_height)
        .def_rw("mean_x", &TapModel::mean_x)
        .def_rw("mean_y", &TapModel::mean_y)
        .def_rw("precision_xx", &TapModel::precision_xx)
        .def_rw("precision_xy", &TapModel::precision_xy)
        .def_rw("precision_yy", &TapModel::precision_yy)
        .def_rw("log_normaliser", &TapModel::log_normaliser)
        .def_rw("degrees_of_freedom", &TapModel::degrees_of_freedom)
        .def_rw("scale", &TapModel::scale)
        .def_rw("omitted", &TapModel::omitted)
        .def_rw("omitted_double", &TapModel::omitted_double)
        .def_rw("omitted_space", &TapModel::omitted_space)
        .def_rw("extra", &TapModel::extra)
        .def_rw("swapped", &TapModel::swapped)
        .def_rw("gap_spread", &TapModel::gap_spread)
        .def_rw("bounce_share", &TapModel::bounce_share)
        .def_rw("bounce_spread", &TapModel::bounce_spread)
        .def_rw("keyboard_area", &TapModel::keyboard_area)
        .def_rw("bias_variance", &TapModel::bias_variance)
        .def_rw("bias_drift", &TapModel::bias_drift)
        .def_rw("tap_variance", &TapModel::tap_variance);
}

}  // namespace

void bind_keyboard(nb::module_& module) {
    bind_taps(module);
    nb::enum_<Role>(module, "Role")
        .value("LETTER", Role::kLetter)
        .value("SPACE", Role::kSpace)
        .value("OTHER", Role::kOther);
    nb::class_<Character>(module, "Character")
        .def(nb::init<std::string, std::string, Role, uint32_t>(), "text"_a, "shifted"_a, "role"_a,
             "symbol"_a);
    nb::class_<Keyboard>(module, "Keyboard")
        .def(
            "__init__",
            [](Keyboard* self, const Model& model, std::pair<float, float> scale,
               std::vector<Character> keys, TapModel taps, SwipeModel swipes, float unknown_word,
               float spelling_weight, float capital_cost) {
                Keyboard keyboard{{scale.first, scale.second},
                                  keys,
                                  taps,
                                  swipes,
                                  unknown_word,
                                  spelling_weight,
                                  capital_cost};
                keyboard.check(model);
                new (self) Keyboard(std::move(keyboard));
            },
            "model"_a, "to_key_widths"_a, "keys"_a, "taps"_a, "swipes"_a, "unknown_word"_a,
            "spelling_weight"_a, "capital_cost"_a)
        .def(
            "key_costs",
            [](const Keyboard& self, float x, float y) {
                std::vector<float> costs(self.taps.key_count());
                self.taps.key_costs(self.in_key_widths({x, y}), costs.data());
                return costs;
            },
            "x"_a, "y"_a, "What a tap says against each key, above the likeliest.");
}

}  // namespace keyfst
