#include "native/model/vocabulary.h"

#include "native/python/bindings.h"

namespace keyfst {

void bind_model(nb::module_& module) {
    module.attr("NONE") = kNone;
    module.attr("UNITS_PER_LEXICON") = 1 << Lexicon::kIdBits;
    module.attr("UNKNOWN") = NgramModel::kUnknown;
    module.attr("NO_HISTORY") = NgramModel::kNoHistory;
    module.attr("CAPITAL_END") = Model::kCapitalEnd;
    module.attr("FIRST_LETTER") = Model::kFirstLetter;
    module.attr("SCRAMBLE") = NgramModel::kScramble;

    nb::class_<Model>(module, "Model")
        .def(
            "__init__",
            [](Model* self, Array<uint8_t, nb::ndim<1>> prepared) {
                new (self) Model(Prepared({prepared.data(), prepared.size()}));
            },
            "prepared"_a.noconvert(), nb::keep_alive<1, 2>())
        .def("start", [](const Model& self) { return self.language.start(); })
        .def(
            "score",
            [](const Model& self, LmState state, const std::vector<uint32_t>& tokens) {
                require(state < self.language.state_count(), "no such language-model state");
                float cost = 0;
                for (const uint32_t token : tokens) {
                    require(token < self.language.vocabulary_size(), "no such token");
                    const NgramModel::Step step = self.language.score(state, token);
                    cost += step.cost;
                    state = step.next;
                }
                return std::pair(cost, state);
            },
            "state"_a, "tokens"_a, "The cost of the tokens after the state, and the next state.");

    nb::class_<Vocabulary>(module, "Vocabulary")
        .def(
            "__init__",
            [](Vocabulary* self, const Model& model, nb::tuple lexicons,
               std::vector<uint32_t> blocked, const std::vector<std::vector<uint32_t>>& trusted) {
                std::vector<Prepared> prepared;
                for (const nb::handle lexicon : lexicons) {
                    const auto bytes =
                        nb::cast<Array<uint8_t, nb::ndim<1>>>(lexicon, /*convert=*/false);
                    prepared.emplace_back(View(bytes.data(), bytes.size()));
                }
                new (self) Vocabulary(model, prepared, std::move(blocked), trusted);
            },
            "model"_a, "lexicons"_a, "blocked"_a, "trusted"_a, nb::keep_alive<1, 2>(),
            nb::keep_alive<1, 3>());
}

}  // namespace keyfst
