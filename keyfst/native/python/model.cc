#include "native/model/vocabulary.h"

#include "native/python/bindings.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace keyfst {
namespace {

template <typename Record, typename Value>
nb::tuple field(const char* name, Value Record::* member) {
    static_assert(std::is_arithmetic_v<Value>);
    const Record record{};
    const auto offset =
        reinterpret_cast<const char*>(&(record.*member)) - reinterpret_cast<const char*>(&record);
    const std::string format =
        (std::is_integral_v<Value> ? "u" : "f") + std::to_string(sizeof(Value));
    return nb::make_tuple(name, nb::make_tuple(format, offset));
}

// A record's layout, in a form that numpy.dtype takes.
template <typename... Fields>
nb::object record(Fields... fields) {
    return nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(nb::make_tuple(fields...));
}

// A numpy array of `value(0)`, `value(1)` and so on.
template <typename Function>
auto tabulated(size_t size, Function value) {
    std::vector<decltype(value(0))> values(size);
    for (size_t at = 0; at < size; ++at) values[at] = value(at);
    return to_numpy<decltype(value(0))>(View(values));
}

// What keyfst/model/prepare.py has to write.
void bind_prepared(nb::module_& module) {
    nb::enum_<Prepared::Section>(module, "Section", nb::is_arithmetic())
        .value("SETTINGS", Prepared::kSettings)
        .value("CELLS", Prepared::kCells)
        .value("EXIT_KINDS", Prepared::kExitKinds)
        .value("TEXT_STARTS", Prepared::kTextStarts)
        .value("TEXTS", Prepared::kTexts)
        .value("TOKEN_STATES", Prepared::kTokenStates)
        .value("CAPITALS", Prepared::kCapitals)
        .value("MISTAKE_LETTERS", Prepared::kMistakeLetters)
        .value("MISTAKE_COSTS", Prepared::kMistakeCosts)
        .value("APPROVED_UNITS", Prepared::kApprovedUnits)
        .value("LANGUAGE", Prepared::kLanguage)
        .value("SPELLING", Prepared::kSpelling)
        .value("CHARACTERS", Prepared::kCharacters)
        .value("TRAITS", Prepared::kTraits)
        .value("CLASS_PAIRS", Prepared::kClassPairs)
        .value("KEYBOARD", Prepared::kKeyboard)
        .value("INFO", Prepared::kInfo)
        .value("UNIT_KINDS", Prepared::kUnitKinds)
        .value("KIND_OF_UNIT", Prepared::kKindOfUnit)
        .value("BUCKET_STARTS", Prepared::kBucketStarts)
        .value("UNITS_BY_BUCKET", Prepared::kUnitsByBucket);
    module.attr("SECTION_COUNT") = static_cast<int>(Prepared::kSectionCount);

    module.attr("RESPELLABLE_FLAG") = Mistakes::kRespellable;
    module.attr("LABEL_SHIFT") = Lexicon::kLabelShift;
    module.attr("ESTIMATE_STEP") = Lexicon::kEstimateStep;
    nb::enum_<Lexicon::Flag>(module, "CellFlag", nb::is_arithmetic())
        .value("IS_LAST", Lexicon::kIsLast)
        .value("HAS_CHILDREN", Lexicon::kHasChildren)
        .value("HAS_EXITS", Lexicon::kHasExits)
        .value("HAS_SPACELESS_EXIT", Lexicon::kHasSpacelessExit)
        .value("IS_EXIT", Lexicon::kIsExit);
    using ExitKind = Lexicon::ExitKind;
    module.attr("EXIT_KIND") =
        record(field("shared_token", &ExitKind::shared_token),
               field("right", &ExitKind::right_class), field("cost", &ExitKind::cost));

    nb::class_<Column>(module, "Column")
        .def(
            "__init__",
            [](Column* self, Array<uint8_t, nb::ndim<1>> table, size_t field) {
                new (self) Column({table.data(), table.size()}, field);
            },
            "table"_a.noconvert(), "field"_a = 0, nb::keep_alive<1, 2>())
        .def("__len__", &Column::size)
        .def("__getitem__",
             [](const Column& self, size_t row) {
                 if (row >= self.size()) throw nb::index_error();
                 return self[row];
             })
        .def("values", [](const Column& self) {
            return tabulated(self.size(), [&](size_t row) { return self[row]; });
        });
}

}  // namespace

void bind_model(nb::module_& module) {
    bind_prepared(module);
    // glibc would keep what preparing a model frees, and so double a keyboard's memory.
    module.def("release_freed_memory", [] {
#ifdef __GLIBC__
        malloc_trim(0);
#endif
    });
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
        .def_prop_ro("token_count",
                     [](const Model& self) { return self.language.vocabulary_size(); })
        .def("unigram_costs",
             [](const Model& self) {
                 return tabulated(self.language.vocabulary_size(), [&](uint32_t token) {
                     return self.language.unigram_cost(token);
                 });
             })
        .def("start", [](const Model& self) { return self.language.start(); })
        .def(
            "lone_symbols",
            [](const Model& self, const std::string& text) {
                const Lexicon& lexicon = self.lexicon;
                std::vector<std::pair<uint32_t, float>> found;
                for (const Lexicon::State state : lexicon.children(lexicon.state(0)))
                    for (const Lexicon::Exit& exit : lexicon.exits(state))
                        if (lexicon.text(exit.unit) == text)
                            found.emplace_back(state.symbol, exit.cost);
                return found;
            },
            "text"_a, "Each symbol that spells this unit by itself, and at what cost.")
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
