// A list that takes or drops an item without a branch. A search drops about every second one, and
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
    // For a hot loop: a place for this many more items, and then where those that it kept end.
    T* room_for(size_t more) {
        while (size_ + more > capacity_) grow();
        return items_.data() + size_;
    }
    void end_at(const T* end) { size_ = end - items_.data(); }
    template <typename Wanted>
    void keep(Wanted wanted) {
        T* kept = items_.data();
        for (const T item : view()) {
            *kept = item;
            kept += wanted(item);
        }
        end_at(kept);
    }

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
