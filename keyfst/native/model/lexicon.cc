#include "native/model/lexicon.h"

#include <algorithm>

namespace keyfst {
namespace {

bool implies(bool premise, bool conclusion) { return premise <= conclusion; }

}  // namespace

Lexicon::Lexicon(Prepared prepared, size_t token_count, uint32_t number)
    : cells_(prepared.section<uint8_t>(Prepared::kCells)),
      kinds_(prepared.section<ExitKind>(Prepared::kExitKinds)),
      text_starts_(prepared.column(Prepared::kTextStarts)),
      token_states_(prepared.column(Prepared::kTokenStates)),
      texts_(prepared.section<char>(Prepared::kTexts)),
      capitals_(prepared.section<uint8_t>(Prepared::kCapitals)),
      tag_(number << kIdBits) {
    const View<uint32_t> settings = prepared.section<uint32_t>(Prepared::kSettings);
    require(settings.size() == 5, "the lexicon has no settings");
    class_count_ = settings[0];
    symbol_count_ = settings[1];
    spaced_ = settings[2] != 0;
    const uint32_t label_bits = settings[3], target_bits = settings[4];
    require(label_bits <= 64 - kLabelShift - kIdBits && target_bits <= kIdBits &&
                class_count_ > 0 && symbol_count_ <= 1 << 16 && text_starts_.size() > 0,
            "the lexicon is empty or too large");
    label_mask_ = (uint64_t{1} << label_bits) - 1;
    target_mask_ = (uint64_t{1} << target_bits) - 1;
    target_shift_ = kLabelShift + label_bits;
    cell_bytes_ = (target_shift_ + target_bits + 7) / 8;

    bool valid = text_starts_.is_sorted() &&
                 text_starts_[text_starts_.size() - 1] <= texts_.size() &&
                 cells_are_sound(token_count);
    for (const ExitKind& kind : kinds_)
        valid &= (kind.shared_token == kNone || kind.shared_token < token_count) &&
                 kind.right_class < class_count_ && is_cost(kind.cost);
    require(valid, "the lexicon holds an index or a cost that is out of range");
}

// Whether every walk stays within the array, finds cells of the kind that it expects, and ends.
// This reads millions of cells at each start, so it has no branch that depends on them.
bool Lexicon::cells_are_sound(size_t token_count) const {
    if (cells_.size() < 8 + class_count_ * cell_bytes_) return false;
    const size_t size = (cells_.size() - 8) / cell_bytes_, units = text_starts_.size() - 1;
    std::vector<size_t> unit_limits(kinds_.size() + 1, 0);
    for (size_t kind = 0; kind < kinds_.size(); ++kind)
        unit_limits[kind] =
            kinds_[kind].shared_token == kNone ? std::min(units, token_count) : units;

    bool sound = size <= target_mask_ && !is_exit(cell(0));
    for (size_t at = 0, elders = 0; at < size; ++at) {
        const uint64_t bits = cell(at);
        const bool is_last = bits & kIsLast, has_children = bits & kHasChildren,
                   has_exits = bits & kHasExits;
        const size_t family = std::clamp<size_t>(target(bits), 1, size);
        const bool sound_state = (label(bits) < symbol_count_) & (elders < symbol_count_) &
                                 (family == target(bits)) & (family > at) &
                                 (is_last | ((at + 1 < size) & !is_exit(cell(at + 1)))) &
                                 implies(has_children, (family < size) & !is_exit(cell(family))) &
                                 implies(has_exits, is_exit(cell(family - 1)));
        const bool sound_exit =
            (at >= class_count_) &
            (target(bits) < unit_limits[std::min<size_t>(label(bits), kinds_.size())]) &
            (is_last | is_exit(cell(at - (at > 0))));
        sound &= implies(is_exit(bits), sound_exit) & implies(!is_exit(bits), sound_state);
        elders = (elders + 1) * !(is_last | is_exit(bits));
    }
    for (size_t token = 0; sound && token < token_states_.size(); ++token)
        sound = token_states_[token] < size && !is_exit(cell(token_states_[token]));
    return sound;
}

// The last family hangs from the last of the children that have any.
std::pair<uint32_t, uint32_t> Lexicon::descendants(uint32_t id) const {
    State last = state(id);
    const uint32_t first = last.family;
    uint32_t end = first;
    for (uint32_t parent = kNone; parent != last.id;) {
        parent = last.id;
        for (const State child : children(last)) {
            end = child.id + 1 - tag_;
            if (child.has_children() && child.family > last.family) last = child;
        }
    }
    return {first + tag_, end + tag_};
}

}  // namespace keyfst
