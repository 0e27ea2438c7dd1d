#include "native/python/strokes.h"

#include <nanobind/stl/optional.h>

#include <utility>

namespace keyfst {
namespace {

constexpr size_t kMaxPoints = 20'000, kMaxStrokes = 100'000;
// Real touches stray about one keyboard outside 0..1. Pixels and millimetres go much further.
constexpr double kLeastCoordinate = -3, kGreatestCoordinate = 4;
constexpr size_t kEventsPerGlance = 8;  // at the clock

[[noreturn]] void refuse(const char* message) {
    PyErr_SetString(nb::module_::import_("keyfst.errors").attr("InputError").ptr(), message);
    throw nb::python_error();
}

// A list or a tuple. Converting an item may run Python, which may change it: ask for its size anew.
class Sequence {
public:
    Sequence(nb::handle items, const char* message) {
        if (PyList_CheckExact(items.ptr()) || PyTuple_CheckExact(items.ptr()))
            items_ = nb::borrow(items);
        else if (!PyUnicode_Check(items.ptr()))
            items_ = nb::steal(PySequence_Fast(items.ptr(), ""));
        if (items_.is_valid()) return;
        PyErr_Clear();
        refuse(message);
    }
    size_t size() const { return PySequence_Fast_GET_SIZE(items_.ptr()); }
    nb::handle operator[](size_t at) const { return PySequence_Fast_GET_ITEM(items_.ptr(), at); }

private:
    nb::object items_;
};

inline Touch to_touch(nb::handle point) {
    constexpr const char* kShape = "a point must be three numbers: [x, y, milliseconds]";
    const Sequence fields(point, kShape);
    const auto number = [&](size_t at) {
        if (fields.size() != 3) refuse(kShape);
        if (PyFloat_CheckExact(fields[at].ptr())) return PyFloat_AS_DOUBLE(fields[at].ptr());
        double value;
        if (!nb::try_cast(nb::borrow(fields[at]), value)) refuse(kShape);
        return value;
    };
    const double x = number(0), y = number(1), time = number(2);
    if (!(std::isfinite(x) && std::isfinite(y) && std::isfinite(time)))
        refuse("a point holds NaN or infinity; remove that point");
    if (std::min(x, y) < kLeastCoordinate || std::max(x, y) > kGreatestCoordinate)
        refuse(
            "a touch lies far outside the keyboard, which spans 0..1; if these are pixels, "
            "divide x by the keyboard's width and y by its height");
    return {{static_cast<float>(x), static_cast<float>(y)}, time};
}

constexpr const char* kTooMany = "an utterance has over 100,000 strokes; split it";

Sequence strokes_of(nb::handle strokes) {
    const Sequence items(strokes, "strokes must be a list of strokes");
    if (items.size() > kMaxStrokes) refuse(kTooMany);
    return items;
}

// Calls `visit(touches)` for each stroke. Exact text has none.
template <typename Visit>
void for_each_stroke(nb::handle strokes, Visit visit) {
    const Sequence items = strokes_of(strokes);
    std::vector<Touch> touches;
    for (size_t at = 0, total = 0; at < items.size(); ++at) {
        const nb::object stroke = nb::borrow(items[at]);
        const bool is_text = PyUnicode_Check(stroke.ptr());
        total += is_text ? nb::len(stroke) : 1;
        if (total > kMaxStrokes) refuse(kTooMany);
        touches.clear();
        if (!is_text) append_touches(stroke, touches);
        visit(View(touches));
    }
}

// Returns whether none of the strokes starts before the one before it.
bool check_strokes(nb::handle strokes) {
    double latest = -kImpossible;
    bool in_order = true;
    for_each_stroke(strokes, [&](View<Touch> touches) {
        if (!touches.empty()) in_order &= std::exchange(latest, touches[0].time) <= touches[0].time;
    });
    return in_order;
}

// Whether these are all swipes, or taps on letters and the space bar.
bool is_plain(const Keyboard& keyboard, nb::handle strokes) {
    const Sequence items = strokes_of(strokes);
    for (size_t at = 0; at < items.size(); ++at)
        if (PyUnicode_Check(items[at].ptr())) return false;
    const auto is_other = [](const Character& key) { return key.role == Role::kOther; };
    if (std::none_of(keyboard.keys.begin(), keyboard.keys.end(), is_other)) return true;
    bool plain = true;
    for_each_stroke(strokes, [&](View<Touch> touches) {
        const uint32_t key = touches.empty() ? kNone : keyboard.hit(touches).key;
        plain &= key == kNone || !is_other(keyboard.keys[key]);
    });
    return plain;
}

// For each stroke its key, or kNone for a swipe or exact text; and whether it is well within that.
std::vector<std::pair<uint32_t, bool>> keys_hit(const Keyboard& keyboard, nb::handle strokes) {
    std::vector<std::pair<uint32_t, bool>> hits;
    for_each_stroke(strokes, [&](View<Touch> touches) {
        const Keyboard::Hit hit =
            touches.empty() ? Keyboard::Hit{{}, 0, kNone} : keyboard.hit(touches);
        hits.emplace_back(hit.key,
                          hit.key == kNone || keyboard.taps.is_centred(hit.touch.at, hit.key));
    });
    return hits;
}

}  // namespace

void append_touches(nb::handle stroke, std::vector<Touch>& touches) {
    const Sequence points(stroke, "a stroke must be a list of points, or a string");
    if (points.size() == 0) refuse("a stroke has no points; remove it");
    if (points.size() > kMaxPoints) refuse("a stroke has over 20,000 points; sample it less often");
    for (size_t at = 0; at < points.size(); ++at) {
        const Touch touch = to_touch(points[at]);
        if (at > 0 && touch.time < touches.back().time)
            refuse("time runs backwards within a stroke; sort its points by time");
        touches.push_back(touch);
    }
}

void Step::feed(Typing& typing) const {
    const Passage* or_else = passage ? &*passage : nullptr;
    if (!touches.empty())
        typing.touch(touches, shift, or_else);
    else if (letter)
        typing.enter(*letter, or_else);
    else if (passage)
        typing.pass(*passage);
}

size_t Strokes::append(nb::handle steps) {
    const Sequence items = strokes_of(steps);
    if (events_.empty()) {
        events_.reserve(items.size());
        touches_.reserve(items.size());
    }
    for (size_t at = 0; at < items.size(); ++at) {
        const nb::object item = nb::borrow(items[at]);
        if (!PyList_CheckExact(item.ptr()) && nb::isinstance<Step>(item)) {
            events_.push_back({count(steps_), 0});
            steps_.push_back(nb::cast<const Step&>(item));
        } else {
            const uint32_t first = count(touches_);
            append_touches(item, touches_);
            events_.push_back({first, count(touches_) - first});
        }
    }
    return size();
}

size_t Strokes::feed(Typing& typing, size_t next, size_t last, const Slice& slice) const {
    while (next < last) {
        const auto [first, touches] = events_[next];
        if (touches == 0)
            steps_[first].feed(typing);
        else
            typing.touch({&touches_[first], touches});
        if (++next % kEventsPerGlance == 0 && slice.is_over()) break;
    }
    return next;
}

void bind_strokes(nb::module_& module) {
    module.attr("MAX_STROKES") = kMaxStrokes;
    module.def("check_strokes", &check_strokes, "strokes"_a.none());
    module.def("is_plain", &is_plain, "keyboard"_a, "strokes"_a.none());
    module.def("keys_hit", &keys_hit, "keyboard"_a, "strokes"_a.none());
    nb::enum_<Shift>(module, "Shift")
        .value("NONE", Shift::kNone)
        .value("FIRST", Shift::kFirst)
        .value("ALL", Shift::kAll);
    nb::class_<Passage>(module, "Passage")
        .def(nb::init<std::string, uint32_t, std::vector<uint32_t>>(), "text"_a, "steps"_a,
             "tokens"_a);
    nb::class_<Step>(module, "Step")
        .def(
            "__init__",
            [](Step* self, nb::handle stroke, Shift shift, std::optional<Character> letter,
               std::optional<Passage> passage) {
                Step step{{}, shift, std::move(letter), std::move(passage)};
                if (!stroke.is_none()) append_touches(stroke, step.touches);
                require(!step.passage || step.passage->steps > 0, "a passage takes a step or more");
                new (self) Step(std::move(step));
            },
            "stroke"_a = nb::none(), "shift"_a = Shift::kNone, "letter"_a = nb::none(),
            "passage"_a = nb::none());
}

}  // namespace keyfst
