#include "../typing.h"

#include <mutex>

#include "bindings.h"

namespace keyfst {
namespace {

constexpr size_t kMaxPoints = 20'000, kMaxStrokes = 100'000;
// Real touches stray about one keyboard outside 0..1. Pixels and millimetres go much further.
constexpr double kLeastCoordinate = -3, kGreatestCoordinate = 4;

void require_usable(bool condition, const char* message) {
    if (condition) return;
    PyErr_SetString(nb::module_::import_("keyfst.errors").attr("InputError").ptr(), message);
    throw nb::python_error();
}

nb::object as_sequence(nb::handle items, const char* message) {
    PyObject* sequence = PyUnicode_Check(items.ptr()) ? nullptr : PySequence_Fast(items.ptr(), "");
    if (sequence == nullptr) PyErr_Clear();
    require_usable(sequence != nullptr, message);
    return nb::steal(sequence);
}

Touch to_touch(nb::handle point) {
    constexpr const char* kShape = "a point must be three numbers: [x, y, milliseconds]";
    const nb::object fields = as_sequence(point, kShape);
    double values[3];
    for (Py_ssize_t at = 0; at < 3; ++at) {
        require_usable(PySequence_Fast_GET_SIZE(fields.ptr()) == 3, kShape);
        PyObject* field = PySequence_Fast_GET_ITEM(fields.ptr(), at);
        if (PyFloat_CheckExact(field))
            values[at] = PyFloat_AS_DOUBLE(field);
        else
            require_usable(nb::try_cast(nb::borrow(field), values[at]), kShape);
        require_usable(std::isfinite(values[at]),
                       "a point holds NaN or infinity; remove that point");
    }
    for (const double coordinate : {values[0], values[1]})
        require_usable(
            coordinate >= kLeastCoordinate && coordinate <= kGreatestCoordinate,
            "a touch lies far outside the keyboard, which spans 0..1; if these are pixels, "
            "divide x by the keyboard's width and y by its height");
    return {{static_cast<float>(values[0]), static_cast<float>(values[1])}, values[2]};
}

// Strokes, copied out of Python so that the search can run without the interpreter lock.
struct Strokes {
    struct Event {
        size_t first, last;  // touches; none for exact text
        std::vector<Character> text;
    };
    std::vector<Touch> touches;
    std::vector<Event> events;

    // `spell` turns a string into Characters; without it, strings are skipped.
    Strokes(nb::handle strokes, nb::handle spell) {
        const nb::object items = as_sequence(strokes, "strokes must be a list of strokes");
        size_t size = 0;
        for (const nb::handle stroke : items)
            size += PyUnicode_Check(stroke.ptr()) ? nb::len(stroke) : 1;
        require_usable(size <= kMaxStrokes, "an utterance has over 100,000 strokes; split it");
        events.reserve(PySequence_Fast_GET_SIZE(items.ptr()));
        touches.reserve(events.capacity());
        for (const nb::handle stroke : items) {
            Event& event = events.emplace_back(Event{touches.size(), touches.size(), {}});
            if (!PyUnicode_Check(stroke.ptr()))
                append_touches(stroke, touches);
            else if (spell.is_valid())
                event.text = nb::cast<std::vector<Character>>(spell(stroke));
            event.last = touches.size();
        }
    }

    // Feeds the events from `next` on, but stops in time to notice Ctrl-C. Returns the next one.
    size_t feed(Typing& typing, size_t next) const {
        for (size_t work = 0; next < events.size() && work < 4096; ++next) {
            const Event& event = events[next];
            for (const Character& character : event.text) typing.enter(character);
            if (event.last > event.first)
                typing.touch(View(touches).slice(event.first, event.last));
            work += event.last - event.first > 1 ? 128 : 1;
        }
        return next;
    }

    // Times may also be absent, or start from 0 in each stroke.
    void check_order() const {
        double latest = -kImpossible;
        for (const Event& event : events) {
            if (event.last == event.first || touches[event.first].time == 0) continue;
            require_usable(touches[event.first].time >= latest,
                           "time runs backwards between strokes; sort them by time");
            latest = touches[event.first].time;
        }
    }
};

// Python may hand one object to two threads.
struct SharedTyping {
    SharedTyping(const Vocabulary& first, const Keyboard& keyboard, Options options)
        : typing(first, keyboard, options) {}

    template <typename Work>
    auto with(Work work) {
        const std::lock_guard lock(mutex);
        return work(typing);
    }

    template <typename Work>
    void with_lock_released(Work work) {
        const nb::gil_scoped_release released;
        with(work);
    }

    Typing typing;
    nb::object vocabulary;  // keeps the one in use alive
    std::mutex mutex;
};

// For fitting: each reading's units, the keys and places that it visits, and its features.
nb::list describe_swipe(const Model& model, const Keyboard& keyboard, nb::handle stroke, float beam,
                        size_t limit) {
    keyboard.check(model);
    std::vector<Touch> touches;
    append_touches(stroke, touches);
    for (Touch& touch : touches)
        touch.at = {touch.at.x * keyboard.to_key_widths.x, touch.at.y * keyboard.to_key_widths.y};
    SwipeReader reader;
    const Vocabulary vocabulary(model);
    FineFeatures fine;
    nb::list described;
    for (const SwipeReader::Reading& reading :
         reader.read(touches, vocabulary, keyboard.swipes, beam, limit)) {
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

void append_touches(nb::handle stroke, std::vector<Touch>& touches) {
    const nb::object points = as_sequence(stroke, "a stroke must be a list of points, or a string");
    const size_t size = PySequence_Fast_GET_SIZE(points.ptr());
    require_usable(size > 0, "a stroke has no points; remove it");
    require_usable(size <= kMaxPoints, "a stroke has over 20,000 points; sample it less often");
    for (Py_ssize_t at = 0; at < PySequence_Fast_GET_SIZE(points.ptr()); ++at) {
        const Touch touch = to_touch(nb::borrow(PySequence_Fast_GET_ITEM(points.ptr(), at)));
        require_usable(at == 0 || touch.time >= touches.back().time,
                       "time runs backwards within a stroke; sort its points by time");
        touches.push_back(touch);
    }
}

nb::list to_python(const std::vector<Candidate>& candidates) {
    nb::list result;
    for (const Candidate& candidate : candidates) {
        nb::list pieces;
        for (const Piece& piece : candidate.pieces)
            pieces.append(nb::make_tuple(piece.text, static_cast<int>(piece.kind), piece.spaced,
                                         piece.swiped, piece.first, piece.last));
        result.append(nb::make_tuple(pieces, candidate.spatial, candidate.language));
    }
    return result;
}

nb::tuple to_python(const Lattice& lattice, uint32_t end) {
    std::vector<std::array<uint32_t, 4>> labels;
    std::vector<std::array<float, 2>> costs;
    for (const Lattice::Arc& arc : lattice.arcs) {
        labels.push_back({arc.from, arc.to, arc.unit, static_cast<uint32_t>(arc.kind)});
        costs.push_back({arc.spatial, arc.language});
    }
    std::vector<uint32_t> positions;
    std::vector<float> forward;
    for (const Lattice::Junction& junction : lattice.junctions) {
        positions.push_back(junction.position);
        forward.push_back(junction.cost);
    }
    const std::vector<float> backward = lattice.backward_costs(end);
    return nb::make_tuple(to_numpy<int32_t>(View(labels)), to_numpy<float>(View(costs)),
                          to_numpy<int32_t>(View(positions)), to_numpy<float>(View(forward)),
                          to_numpy<float>(View(backward)), end);
}

void bind_typing(nb::module_& module) {
    module.def(
        "check_strokes", [](nb::handle strokes) { Strokes(strokes, {}).check_order(); },
        "strokes"_a);
    module.def("describe_swipe", &describe_swipe, "model"_a, "keyboard"_a, "stroke"_a, "beam"_a,
               "limit"_a);

    nb::class_<Beam>(module, "Beam")
        .def(nb::init<float, uint32_t, uint32_t>(), "width"_a, "max_tokens"_a, "max_junctions"_a);
    nb::class_<Options>(module, "Options")
        .def(nb::init<Beam, Beam, float, uint32_t, bool>(), "narrow"_a, "wide"_a, "swipe_beam"_a,
             "swipe_readings"_a, "literal_only"_a);
    nb::class_<SharedTyping>(module, "Typing")
        .def(nb::init<const Vocabulary&, const Keyboard&, Options>(), "vocabulary"_a, "keyboard"_a,
             "options"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
        .def(
            "restart",
            [](SharedTyping& self, LmState history, const Vocabulary& vocabulary) {
                self.with([&](Typing& typing) { typing.restart(history, vocabulary); });
                self.vocabulary = nb::find(vocabulary);
            },
            "history"_a, "vocabulary"_a)
        .def(
            "completions",
            [](SharedTyping& self, size_t limit, uint32_t since) {
                return to_python(
                    self.with([&](Typing& typing) { return typing.completions(limit, since); }));
            },
            "limit"_a, "since"_a)
        .def_prop_ro("word_start",
                     [](SharedTyping& self) {
                         return self.with([](Typing& typing) { return typing.word_start(); });
                     })
        .def(
            "feed",
            [](SharedTyping& self, nb::handle strokes, nb::callable spell) {
                const Strokes input(strokes, spell);
                for (size_t next = 0; next < input.events.size();) {
                    if (next > 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
                    self.with_lock_released(
                        [&](Typing& typing) { next = input.feed(typing, next); });
                }
            },
            "strokes"_a.none(), "spell"_a)
        .def(
            "candidates",
            [](SharedTyping& self, size_t limit, uint32_t since, bool ends_sentence) {
                return to_python(self.with([&](Typing& typing) {
                    return typing.candidates(limit, since, ends_sentence);
                }));
            },
            "limit"_a, "since"_a = 0, "ends_sentence"_a = true)
        .def("lattice",
             [](SharedTyping& self) {
                 const auto [lattice, end] =
                     self.with([](Typing& typing) { return typing.lattice(); });
                 return to_python(lattice, end);
             })
        .def("__len__",
             [](SharedTyping& self) {
                 return self.with([](Typing& typing) { return typing.size(); });
             })
        .def_prop_ro("has_capitals",
                     [](SharedTyping& self) {
                         return self.with([](Typing& typing) { return typing.has_capitals(); });
                     })
        .def_prop_ro("between_words",
                     [](SharedTyping& self) {
                         return self.with([](Typing& typing) { return typing.between_words(); });
                     })
        .def(
            "typed",
            [](SharedTyping& self, size_t first, size_t last) {
                return self.with([&](Typing& typing) { return typing.typed(first, last); });
            },
            "first"_a, "last"_a);
}

}  // namespace keyfst
