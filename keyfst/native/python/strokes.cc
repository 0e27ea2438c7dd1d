#include "native/python/strokes.h"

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

size_t Strokes::append(nb::handle strokes, nb::handle spell) {
    const Sequence items(strokes, "strokes must be a list of strokes");
    if (events_.empty()) {
        events_.reserve(std::min(items.size(), kMaxStrokes));
        touches_.reserve(events_.capacity());
    }
    for (size_t at = 0, total = 0; at < items.size(); ++at) {
        const nb::object stroke = nb::borrow(items[at]);
        const bool is_text = PyUnicode_Check(stroke.ptr());
        total += is_text ? nb::len(stroke) : 1;
        if (total > kMaxStrokes) refuse("an utterance has over 100,000 strokes; split it");
        if (!is_text) {
            const uint32_t first = count(touches_);
            append_touches(stroke, touches_);
            events_.push_back({first, count(touches_) - first});
        } else if (spell.is_valid()) {
            for (Character& character : nb::cast<std::vector<Character>>(spell(stroke))) {
                events_.push_back({count(characters_), 0});
                characters_.push_back(std::move(character));
            }
        }
    }
    return size();
}

size_t Strokes::feed(Typing& typing, size_t next, size_t last, const Slice& slice) const {
    while (next < last) {
        const auto [first, touches] = events_[next];
        if (touches == 0)
            typing.enter(characters_[first]);
        else
            typing.touch({&touches_[first], touches});
        if (++next % kEventsPerGlance == 0 && slice.is_over()) break;
    }
    return next;
}

bool Strokes::in_order() const {
    double latest = -kImpossible;
    for (const auto& [first, touches] : events_) {
        if (touches == 0) continue;
        if (touches_[first].time < latest) return false;
        latest = touches_[first].time;
    }
    return true;
}

}  // namespace keyfst
