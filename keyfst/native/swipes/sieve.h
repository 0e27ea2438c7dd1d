// A list that takes or drops an item without a branch. The walk drops about every second one, and
// a processor that guessed which would spend most of its time on wrong guesses.
#pragma once

#include "native/basics.h"

namespace keyfst {

template <typename T>
class Sieve {
public:
    void add_if(bool wanted, const T& item) {
        if (size_ == capacity_) grow();
        items_[size_] = item;
        size_ += wanted;
    }
    void clear() { size_ = 0; }

    size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    T& operator[](size_t index) { return items_[index]; }
    View<T> view() const { return {items_.data(), size_}; }

private:
    [[gnu::noinline]] void grow() { items_.resize(capacity_ = 2 * capacity_ + 64); }

    std::vector<T> items_;
    size_t size_ = 0, capacity_ = 0;
};

}  // namespace keyfst
