// One field of a table whose rows are packed bit by bit, as keyfst/model/tables.py writes it.
#pragma once

#include <cstring>
#include <numeric>

#include "native/basics.h"

namespace keyfst {

// Whatever is read so has eight bytes to spare at its end.
inline uint64_t eight_bytes_at(const uint8_t* place) {
    uint64_t bytes;
    std::memcpy(&bytes, place, sizeof bytes);
    return bytes;
}

class Column {
public:
    // A table opens with this.
    struct Shape {
        uint32_t rows;
        uint8_t widths[4];  // of each field, in bits
    };

    // Throws if the table lacks this field, or is cut short.
    Column(View<uint8_t> table, size_t field) {
        Shape shape{};
        if (table.size() >= sizeof shape) std::memcpy(&shape, table.begin(), sizeof shape);
        require(field < 4 && shape.widths[field] > 0 && shape.widths[field] <= 32,
                "a table lacks a field");
        bits_ = table.begin() + sizeof shape;
        rows_ = shape.rows;
        row_bits_ = std::accumulate(shape.widths, shape.widths + 4, 0);
        first_bit_ = std::accumulate(shape.widths, shape.widths + field, 0);
        mask_ = (uint64_t{1} << shape.widths[field]) - 1;
        require(sizeof shape + rows_ * row_bits_ / 8 + 8 <= table.size(), "a table is cut short");
    }

    size_t size() const { return rows_; }
    uint32_t operator[](size_t row) const {
        const size_t bit = first_bit_ + row * row_bits_;
        return static_cast<uint32_t>(eight_bytes_at(bits_ + bit / 8) >> bit % 8 & mask_);
    }
    void prefetch(size_t row) const {
        __builtin_prefetch(bits_ + row * row_bits_ / 8);
        asm volatile("");  // Or GCC finds that a caller with a loop has no effect, and drops it.
    }

    bool is_below(size_t limit) const {
        bool below = true;
        if (mask_ >= limit)
            for (size_t row = 0; row < rows_; ++row) below &= (*this)[row] < limit;
        return below;
    }
    bool is_sorted() const {
        bool sorted = true;
        for (size_t row = 1; row < rows_; ++row) sorted &= (*this)[row - 1] <= (*this)[row];
        return sorted;
    }

private:
    const uint8_t* bits_;
    uint64_t rows_, row_bits_, first_bit_, mask_;
};

}  // namespace keyfst
