// The search without Python: reads each argument as taps, and prints the units of its words.
//
//     keyfst prepare en -o en.prepared
//     embed en.prepared "teh quick brwon fox"
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <iostream>

#include "native/typing/settings.h"

using namespace keyfst;

namespace {

View<uint8_t> map_file(const char* path) {
    struct stat status{};
    const int file = open(path, O_RDONLY);
    require(file >= 0 && fstat(file, &status) == 0, "cannot open the prepared model");
    const void* bytes = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    require(bytes != MAP_FAILED, "cannot map the prepared model");
    return {static_cast<const uint8_t*>(bytes), static_cast<size_t>(status.st_size)};
}

// Taps the key that `text` starts with, or lets its first byte pass. Returns the rest.
std::string_view type_one(std::string_view text, const Keyboard& keyboard, Typing& typing) {
    for (uint32_t key = 0; key < keyboard.keys.size(); ++key) {
        const Character& label = keyboard.keys[key];
        if (label.role == Role::kOther || text.substr(0, label.text.size()) != label.text) continue;
        const Point centre = keyboard.taps.centre(key), scale = keyboard.to_key_widths;
        const Touch tap{{centre.x / scale.x, centre.y / scale.y}, 0};
        typing.touch({&tap, 1});
        return text.substr(label.text.size());
    }
    typing.pass({std::string(1, text[0]), 1, {}});
    return text.substr(1);
}

}  // namespace

int main(int argc, char** argv) try {
    require(argc > 2, "usage: embed PREPARED TEXT...");
    const Prepared prepared(map_file(argv[1]));
    const Model model(prepared);
    const Vocabulary vocabulary(model);
    const auto [keyboard, options] = Settings::load(prepared.section<uint8_t>(Prepared::kKeyboard));
    Typing typing(vocabulary, keyboard, options);

    for (std::string_view text : View<char*>(argv + 2, argc - 2)) {
        typing.restart(model.language.start(), vocabulary);
        while (!text.empty()) text = type_one(text, keyboard, typing);
        Candidates found = typing.candidates(1, 0, true);
        for (const uint32_t number : found.paths.at(0).pieces) {
            Piece& piece = found.pieces[number];
            std::replace(piece.text.begin(), piece.text.end(), Piece::kSeam, '+');
            std::cout << piece.text << (piece.spaced ? " " : "");
        }
        std::cout << '\n';
    }
} catch (const std::invalid_argument& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
