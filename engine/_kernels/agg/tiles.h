// Moves steps of several lanes between an array of any layout and a tile, which has one row of 8-byte numbers per step.
#pragma once
#include <algorithm>
#include <cmath>

#include "engine/_kernels/abi.h"
#include "engine/_kernels/vec/access.h"

namespace vec {
inline namespace ENGINE_TARGET {
namespace agg {

using Doubles = Vec<double>;
constexpr ptrdiff_t LANES = Doubles::LANES;

struct Strip {
    char* data;  // step 0 of the first lane's line, or null for an absent array
    ptrdiff_t lane_stride, step_stride;
    int dtype, itemsize;
    bool swapped;
};

// One work item. Row t of lane l is step `start + l * shift + t` of its line, which may lie outside the line.
struct Bundle {
    const Transfer* transfer;
    Strip out, values, other;  // `other` has the smoothing factors, or the labels
    ptrdiff_t lanes, pitch;    // a row of a tile has `pitch` numbers, of which the first `lanes` are used
    ptrdiff_t start, shift, length, steps;  // a lane has `length` rows to do, and a line has `steps`
    ptrdiff_t rows, window;
    double least, ddof, alpha;
    char* stage;  // room for one tile, to convert dtypes in
};

// Calls `move(lane, lanes, row, rows, address)` for the rectangles of a tile that lie inside the lines.
template <class Move>
ENGINE_INLINE void for_rectangles(const Bundle& b, const Strip& strip, ptrdiff_t t, ptrdiff_t rows, Move move) {
    for (ptrdiff_t lane = 0, lanes; lane < b.lanes; lane += lanes) {
        const ptrdiff_t step = b.start + lane * b.shift + t;
        const ptrdiff_t first = std::max<ptrdiff_t>(-step, 0), last = std::min(rows, b.steps - step);
        lanes = b.lanes - lane;
        if (b.shift) lanes = last - first < rows ? 1 : std::min(lanes, (b.steps - rows - step) / b.shift + 1);
        if (first < last)
            move(lane, lanes, first, last - first,
                 strip.data + lane * strip.lane_stride + (b.start + t + first) * strip.step_stride);
    }
}

// Fills a tile with the rows from t on, as `dtype`. Steps before the line are NaN; those after it, and unused lanes,
// are 0.
ENGINE_OUTLINE inline void load_tile(const Bundle& b, const Strip& strip, ptrdiff_t t, ptrdiff_t rows, void* tile,
                                     int dtype = FLOAT64) {
    const ptrdiff_t size = strip.itemsize, count = rows * b.pitch, step = b.start + t;
    char* const raw = strip.dtype == dtype ? (char*)tile : b.stage;
    if (b.lanes < b.pitch || step < 0 || step + (b.lanes - 1) * b.shift + rows > b.steps) memset(raw, 0, count * size);
    for_rectangles(b, strip, t, rows, [&](ptrdiff_t lane, ptrdiff_t lanes, ptrdiff_t row, ptrdiff_t n, char* from) {
        char* const to = raw + (row * b.pitch + lane) * size;
        if (lanes == 1) b.transfer->copy_2d(to, b.pitch * size, 0, from, strip.step_stride, 0, n, 1, size);
        else b.transfer->copy_2d(to, size, b.pitch * size, from, strip.lane_stride, strip.step_stride, lanes, n, size);
    });
    if (strip.swapped) b.transfer->swap_bytes(raw, count, size);
    if (raw != tile) b.transfer->cast[strip.dtype][dtype]((char*)tile, raw, count);
    for (ptrdiff_t row = 0; row < std::min(rows, -step); ++row)
        std::fill_n((double*)tile + row * b.pitch,
                    b.shift ? std::min(b.pitch, (-step - row - 1) / b.shift + 1) : b.pitch, QUIET_NAN);
}

ENGINE_OUTLINE inline void store_tile(const Bundle& b, ptrdiff_t t, ptrdiff_t rows, const void* tile,
                                      int dtype = FLOAT64) {
    const Strip& out = b.out;
    const ptrdiff_t size = out.itemsize, pitch = b.pitch * size;
    const char* const raw = out.dtype == dtype ? (const char*)tile : b.stage;
    if (raw != tile) b.transfer->cast[dtype][out.dtype](b.stage, (const char*)tile, rows * b.pitch);
    for_rectangles(b, out, t, rows, [&](ptrdiff_t lane, ptrdiff_t lanes, ptrdiff_t row, ptrdiff_t n, char* to) {
        const char* const from = raw + row * pitch + lane * size;
        if (lanes == 1 || std::abs(out.step_stride) < std::abs(out.lane_stride))
            b.transfer->copy_2d(to, out.step_stride, out.lane_stride, from, pitch, size, n, lanes, size);
        else b.transfer->copy_2d(to, out.lane_stride, out.step_stride, from, size, pitch, lanes, n, size);
    });
}

}  // namespace agg
}  // namespace ENGINE_TARGET
}  // namespace vec
