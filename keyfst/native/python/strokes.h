// Input, checked and copied out of Python, so that the search can run without its lock.
#pragma once

#include <optional>

#include "native/python/bindings.h"
#include "native/typing/typing.h"

namespace keyfst {

// Appends a stroke's points. Throws a message for users if they are not usable.
void append_touches(nb::handle stroke, std::vector<Touch>& touches);

// Any step but a plain stroke. An empty one is the rest of a passage, and does nothing.
struct Step {
    std::vector<Touch> touches;
    Shift shift = Shift::kNone;
    std::optional<Character> letter;
    std::optional<Passage> passage;  // instead of the touches or the letter, if there are any

    void feed(Typing& typing) const;
};

class Strokes {
public:
    // Takes strokes of points, and Steps. Returns the number of the next event.
    size_t append(nb::handle steps);
    size_t size() const { return events_.size(); }
    // Feeds the events from `next` up to `last`, or until the slice is over. Returns the next one.
    size_t feed(Typing& typing, size_t next, size_t last, const Slice& slice) const;

private:
    // A range of `touches_` or, if that is empty, the step at `first`.
    struct Event {
        uint32_t first, touches;
    };
    std::vector<Event> events_;
    std::vector<Touch> touches_;
    std::vector<Step> steps_;
};

}  // namespace keyfst
