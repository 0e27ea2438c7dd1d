// A keyboard and the search's options as bytes, which `keyfst prepare` stores beside a model.
#pragma once

#include "native/typing/typing.h"

namespace keyfst {

struct Settings {
    Keyboard keyboard;
    Options options;

    std::vector<uint8_t> save() const;
    // Throws if the bytes are cut short. `Typing` checks what they say.
    static Settings load(View<uint8_t> bytes);
};

}  // namespace keyfst
