// Strokes, checked and copied out of Python, so that the search can run without its lock.
#pragma once

#include "native/python/bindings.h"
#include "native/typing/typing.h"

namespace keyfst {

// Appends a stroke's points. Throws a message for users if they are not usable.
void append_touches(nb::handle stroke, std::vector<Touch>& touches);

class Strokes {
public:
    // Returns the number of the next event. `spell` turns a string into Characters; without it,
    // strings are skipped.
    size_t append(nb::handle strokes, nb::handle spell);
    size_t size() const { return events_.size(); }
    // Feeds the events from `next` up to `last`, or until the slice is over. Returns the next one.
    size_t feed(Typing& typing, size_t next, size_t last, const Slice& slice) const;
    // Whether no stroke came down before the one ahead of it.
    bool in_order() const;

private:
    // A range of `touches_` or, if that is empty, the character at `first`.
    struct Event {
        uint32_t first, touches;
    };
    std::vector<Event> events_;
    std::vector<Touch> touches_;
    std::vector<Character> characters_;
};

}  // namespace keyfst
