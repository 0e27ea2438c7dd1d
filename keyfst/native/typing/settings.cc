#include "native/typing/settings.h"

#include <cstring>
#include <type_traits>

namespace keyfst {
namespace {

// Each walks the same fields: one appends their bytes, and the other fills them in.
struct Saver {
    void bytes(void* data, size_t size) {
        saved.insert(saved.end(), static_cast<uint8_t*>(data), static_cast<uint8_t*>(data) + size);
    }
    void expect(size_t) const {}
    std::vector<uint8_t> saved;
};

struct Loader {
    void bytes(void* data, size_t size) {
        expect(size);
        std::memcpy(data, rest.begin(), size);
        rest = rest.slice(size, rest.size());
    }
    void expect(size_t size) const {
        require(size <= rest.size(), "the prepared file has no whole keyboard");
    }
    View<uint8_t> rest;
};

template <typename Archive, typename... Fields>
void walk_all(Archive& archive, Fields&... fields);

template <typename Archive, typename Field>
void walk(Archive& archive, Field& field) {
    if constexpr (std::is_trivially_copyable_v<Field>) {
        archive.bytes(&field, sizeof field);
    } else if constexpr (std::is_same_v<Field, Character>) {
        auto& [text, shifted, role, symbol] = field;
        walk_all(archive, text, shifted, role, symbol);
    } else if constexpr (std::is_same_v<Field, TapModel>) {
        walk(archive, static_cast<TapHabits&>(field));
        for (const auto values : TapModel::kByKey) walk(archive, field.*values);
    } else if constexpr (std::is_same_v<Field, SwipeModel>) {
        auto& [centres, keys, costs, vowels, weights, rescorer, scale, beam, any_break,
               common_break] = field;
        walk_all(archive, centres, keys, costs, vowels, weights, rescorer, scale, beam, any_break,
                 common_break);
    } else if constexpr (std::is_same_v<Field, Keyboard>) {
        auto& [scale, keys, taps, swipes, unknown_word, spelling_weight, capital_cost] = field;
        walk_all(archive, scale, keys, taps, swipes, unknown_word, spelling_weight, capital_cost);
    } else {  // a vector or a string
        uint64_t size = field.size();
        walk(archive, size);
        archive.expect(size);
        field.resize(size);
        for (auto& item : field) walk(archive, item);
    }
}

template <typename Archive, typename... Fields>
void walk_all(Archive& archive, Fields&... fields) {
    (walk(archive, fields), ...);
}

}  // namespace

std::vector<uint8_t> Settings::save() const {
    Saver saver;
    Settings copy = *this;
    walk_all(saver, copy.keyboard, copy.options);
    return saver.saved;
}

Settings Settings::load(View<uint8_t> bytes) {
    Loader loader{bytes};
    Settings settings;
    walk_all(loader, settings.keyboard, settings.options);
    return settings;
}

}  // namespace keyfst
