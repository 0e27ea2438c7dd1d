// The search without Python: corrects each argument, read as taps on a QWERTY keyboard.
//
//     keyfst prepare en -o en.prepared
//     embed en.prepared "teh quick brwon fox"
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <iostream>
#include <sstream>

#include "native/typing/typing.h"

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

// Coordinates are in key widths. A real keyboard would take its numbers from `keyfst fit`.
Keyboard qwerty(Prepared prepared) {
    const View<char> listed = prepared.section<char>(Prepared::kSymbols);
    std::istringstream lines(std::string(listed.begin(), listed.end()));
    std::vector<std::string> symbols;
    for (std::string symbol; std::getline(lines, symbol);) symbols.push_back(symbol);

    Keyboard keyboard{};
    keyboard.to_key_widths = {1, 1};
    keyboard.swipes.key_of_symbol.assign(symbols.size(), kNone);
    keyboard.swipes.symbol_costs.assign(symbols.size(), 0);
    TapModel& taps = keyboard.taps;
    const auto add_key = [&](char letter, Point centre, float width) {
        const std::string label(1, letter);
        const uint32_t symbol = std::find(symbols.begin(), symbols.end(), label) - symbols.begin();
        const bool known = symbol < symbols.size();
        if (known) keyboard.swipes.key_of_symbol[symbol] = count(keyboard.keys);
        keyboard.keys.push_back({label, label, letter == ' ' ? Role::kSpace : Role::kLetter,
                                 known ? symbol : kNone, kNone});
        keyboard.swipes.centres.push_back(centre);
        const float spread_x = 0.25f * width, spread_y = 0.25f;
        for (auto [values, value] :
             {std::pair(&taps.x, centre.x),
              {&taps.y, centre.y},
              {&taps.mean_x, centre.x},
              {&taps.mean_y, centre.y},
              {&taps.half_width, width / 2},
              {&taps.half_height, 0.75f},
              {&taps.precision_xx, 1 / (spread_x * spread_x)},
              {&taps.precision_xy, 0.f},
              {&taps.precision_yy, 1 / (spread_y * spread_y)},
              {&taps.log_normaliser, std::log(6.283f * spread_x * spread_y)}})
            values->push_back(value);
    };
    const std::pair<std::string, Point> rows[] = {
        {"qwertyuiop", {0, 0}}, {"asdfghjkl", {0.5, 1.5}}, {"zxcvbnm", {1.5, 3}}};
    for (const auto& [letters, first] : rows)
        for (size_t at = 0; at < letters.size(); ++at)
            add_key(letters[at], first + Point{1, 0} * at, 1);
    add_key(' ', {4.5, 4.5}, 5);
    taps.degrees_of_freedom = 6;
    taps.keyboard_area = 60;
    taps.omitted = taps.omitted_double = taps.omitted_space = taps.extra = taps.swapped = {5, 0};
    return keyboard;
}

}  // namespace

int main(int argc, char** argv) try {
    require(argc > 2, "usage: embed PREPARED TEXT...");
    const Prepared prepared(map_file(argv[1]));
    const Model model(prepared);
    const Vocabulary vocabulary(model);
    const Keyboard keyboard = qwerty(prepared);
    Typing typing(vocabulary, keyboard, {/*narrow=*/{9, 100, 8}, /*wide=*/{14, 300, 20}});

    for (const std::string text : View<char*>(argv + 2, argc - 2)) {
        typing.restart(model.language.start(), vocabulary);
        for (const char letter : text) {
            for (size_t key = 0; key < keyboard.keys.size(); ++key) {
                const Touch tap{keyboard.swipes.centres[key], 0};
                if (keyboard.keys[key].text[0] == letter) typing.touch({&tap, 1});
            }
        }
        for (const Candidate& best : typing.candidates(1, 0, true)) {
            for (Piece piece : best.pieces) {
                std::replace(piece.text.begin(), piece.text.end(), Piece::kSeam, '+');
                std::cout << piece.text << (piece.spaced ? " " : "");
            }
        }
        std::cout << '\n';
    }
} catch (const std::invalid_argument& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
