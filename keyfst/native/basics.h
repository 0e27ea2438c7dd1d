// Small types that the whole search shares.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <utility>
#include <vector>

namespace keyfst {

// Every cost is a negative natural logarithm ("nats").
constexpr float kImpossible = std::numeric_limits<float>::infinity();
constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

// Far beyond any real cost, yet so small that sums of them stay finite.
inline bool is_cost(float value) { return std::abs(value) < 1e6f; }

inline void require(bool condition, const char* message) {
    if (!condition) throw std::invalid_argument(message);
}

template <typename Container>
uint32_t count(const Container& items) {
    return static_cast<uint32_t>(items.size());
}

// A read-only array that someone else owns, usually a memory map.
template <typename T>
class View {
public:
    View() = default;
    View(const T* data, size_t size) : data_(data), size_(size) {}
    View(const std::vector<T>& items) : View(items.data(), items.size()) {}

    const T& operator[](size_t index) const { return data_[index]; }
    const T* begin() const { return data_; }
    const T* end() const { return data_ + size_; }
    const T& back() const { return data_[size_ - 1]; }
    size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    View slice(size_t first, size_t last) const { return {data_ + first, last - first}; }

private:
    const T* data_ = nullptr;
    size_t size_ = 0;
};

inline bool has_bit(View<uint8_t> bits, size_t at) {
    return at / 8 < bits.size() && (bits[at / 8] >> at % 8 & 1);
}

// Compiles a loop twice, and picks one when the library loads. Both round alike.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define KEYFST_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define KEYFST_VECTORISED
#endif

inline uint64_t pack(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

inline uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 29;
}

// A hash map from keys to indices that is emptied in constant time, once for each search step.
class IndexMap {
public:
    void clear() {
        used_ = 0;
        if (++epoch_ != 0) return;
        slots_.assign(slots_.size(), Slot{});
        epoch_ = 1;
    }

    // The index stored for `key`; kNone if the key is new. Valid until the next call.
    uint32_t& operator[](uint64_t key) {
        if (2 * used_ >= slots_.size()) grow();
        Slot& slot = find(key);
        if (slot.epoch != epoch_) {
            slot = {key, kNone, epoch_};
            ++used_;
        }
        return slot.index;
    }

private:
    struct Slot {
        uint64_t key = 0;
        uint32_t index = kNone;
        uint32_t epoch = 0;
    };

    Slot& find(uint64_t key) {
        const size_t mask = slots_.size() - 1;
        size_t at = key * 0x9E3779B97F4A7C15u >> shift_;
        while (slots_[at].epoch == epoch_ && slots_[at].key != key) at = (at + 1) & mask;
        return slots_[at];
    }

    void grow() {
        std::vector<Slot> old(2 * slots_.size());
        old.swap(slots_);
        --shift_;
        for (const Slot& slot : old)
            if (slot.epoch == epoch_) find(slot.key) = slot;
    }

    std::vector<Slot> slots_ = std::vector<Slot>(256);
    int shift_ = 64 - 8;
    size_t used_ = 0;
    uint32_t epoch_ = 1;
};

}  // namespace keyfst
