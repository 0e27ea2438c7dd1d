// L_w, flattened: a prefix tree of symbols for each left binding class, whose exits emit a unit
// and lead to the root of the unit's right class.
//
// States and exits are cells of a few bytes, in one array. Cell c is the root of binding class c.
// A state points into the middle of its family: its children run on from there and its exits run
// back, both cheapest first. Families lie in their parents' depth-first order.
#pragma once

#include <string_view>
#include <utility>

#include "native/model/prepared.h"

namespace keyfst {

class Lexicon {
public:
    // From its lowest bit, a cell holds an estimate, flags, a label and a target.
    static constexpr int kEstimateBits = 8, kLabelShift = 12;
    static constexpr float kEstimateStep = 0.125f;  // in nats; estimates only guide the pruning
    enum Flag : uint32_t {
        kIsLast = 1 << kEstimateBits,  // of the children, or of the exits
        kHasChildren = kIsLast << 1,
        kHasExits = kIsLast << 2,
        kHasSpacelessExit = kIsLast << 3,
        kIsExit = kHasSpacelessExit,  // with neither of the two before
    };
    // The ids of states and units have the lexicon's number above these bits.
    static constexpr int kIdBits = 28;

    struct State {
        uint32_t id;
        uint32_t symbol;  // on the arc that leads here
        float lookahead;  // the cheapest estimate of any exit below
        uint32_t family, flags;

        bool has_children() const { return flags & kHasChildren; }
        bool has_spaceless_exit() const { return flags & kHasSpacelessExit; }
    };
    struct Exit {
        uint32_t unit, token, right_class;
        float cost;      // of this spelling and, for a shared token, of this unit within it
        float estimate;  // `cost` plus the token's unigram cost
    };
    // What many exits have in common. An exit's label is the number of one.
    struct ExitKind {
        uint32_t shared_token;  // kNone if the unit is a token itself
        uint32_t right_class;
        float cost;
    };

    // A state's children, or its exits.
    template <typename Item>
    class Run {
    public:
        Run() = default;
        Run(const Lexicon& lexicon, uint32_t first) : lexicon_(&lexicon), at_(first) {}

        bool empty() const { return at_ == kNone; }
        Run begin() const { return *this; }
        Run end() const { return {}; }
        bool operator!=(const Run& other) const { return at_ != other.at_; }
        Item operator*() const {
            if constexpr (std::is_same_v<Item, State>)
                return lexicon_->state_at(at_);
            else
                return lexicon_->exit_at(at_);
        }
        void operator++() {
            if (lexicon_->cell(at_) & kIsLast)
                at_ = kNone;
            else
                at_ += std::is_same_v<Item, State> ? 1 : -1;
        }

    private:
        const Lexicon* lexicon_ = nullptr;
        uint32_t at_ = kNone;
    };

    // Throws if any index is out of range.
    Lexicon(Prepared prepared, size_t token_count, uint32_t number);

    State state(uint32_t id) const { return state_at(id - tag_); }
    uint32_t root(uint32_t binding_class) const { return binding_class + tag_; }
    bool is_root(uint32_t id) const { return id - tag_ < class_count_; }
    uint32_t class_count() const { return class_count_; }
    // Their parts are bound by class 1.
    bool has_compounds() const { return class_count_ > 1 && state(root(1)).has_children(); }
    uint32_t symbol_count() const { return symbol_count_; }
    // The state at which a token's usual spelling ends; 0 if there is none.
    uint32_t state_of(uint32_t token) const {
        return token < token_states_.size() ? token_states_[token] : 0;
    }
    // The range of ids that holds the states below one, and no others.
    std::pair<uint32_t, uint32_t> descendants(uint32_t id) const;

    Run<State> children(State state) const {
        return {*this, state.has_children() ? state.family : kNone};
    }
    Run<Exit> exits(State state) const {
        return {*this, state.flags & kHasExits ? state.family - 1 : kNone};
    }
    void prefetch_family(State state) const { __builtin_prefetch(place(state.family)); }
    // The id of the child with this symbol; kNone if there is none.
    uint32_t child(uint32_t id, uint32_t symbol) const {
        for (const State child : children(state(id)))
            if (child.symbol == symbol) return child.id;
        return kNone;
    }
    bool is_spaced() const { return spaced_; }
    bool needs_space(const Exit& exit) const { return spaced_ && exit.right_class == 0; }

    bool is_capitalised(uint32_t unit) const { return has_bit(capitals_, unit - tag_); }
    std::string_view text(uint32_t unit) const {
        const uint32_t start = text_starts_[unit - tag_];
        return {texts_.begin() + start, text_starts_[unit - tag_ + 1] - start};
    }

private:
    const uint8_t* place(size_t at) const { return cells_.begin() + at * cell_bytes_; }
    // With the start of the next cell above it.
    uint64_t cell(size_t at) const { return eight_bytes_at(place(at)); }
    uint32_t label(uint64_t cell) const { return cell >> kLabelShift & label_mask_; }
    uint32_t target(uint64_t cell) const { return cell >> target_shift_ & target_mask_; }
    static float estimate(uint64_t cell) { return kEstimateStep * static_cast<uint8_t>(cell); }
    static bool is_exit(uint64_t cell) {
        return (cell & (kHasChildren | kHasExits | kHasSpacelessExit)) == kIsExit;
    }

    State state_at(uint32_t at) const {
        const uint64_t bits = cell(at);
        return {at + tag_, label(bits), estimate(bits), target(bits), static_cast<uint32_t>(bits)};
    }
    Exit exit_at(uint32_t at) const {
        const uint64_t bits = cell(at);
        const ExitKind& kind = kinds_[label(bits)];
        return {target(bits) + tag_, kind.shared_token == kNone ? target(bits) : kind.shared_token,
                kind.right_class, kind.cost, estimate(bits)};
    }
    bool cells_are_sound(size_t token_count) const;

    View<uint8_t> cells_;
    uint64_t cell_bytes_, label_mask_, target_shift_, target_mask_;
    View<ExitKind> kinds_;
    Column text_starts_, token_states_;
    View<char> texts_;
    View<uint8_t> capitals_;
    uint32_t tag_, class_count_, symbol_count_;
    bool spaced_;  // false for scripts that put no space between words
};

}  // namespace keyfst
