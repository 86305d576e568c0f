// What the kernels of reductions and scans, and their driver, agree on.
#pragma once
#include "abi.h"

// Rows of dense items, and the states that they go into. A state has `fields` values. Each field is an array with
// an entry per state, `pitch` bytes after the one before it, and with room for a whole vector past its last entry.
struct Tile {
    const char* items;
    ptrdiff_t row_stride, rows, cols;
    char* states;
    ptrdiff_t pitch;
    bool fresh;             // the states hold nothing yet
    ptrdiff_t first, step;  // the index of a state's first item here, and the difference to its next
    char* emitted[2];       // where a scan writes a dense row per row of items; the second may be null
    ptrdiff_t emitted_strides[2];
    const ptrdiff_t* spans;  // if not null, each row's offset in bytes and its length; see `along_spans`
};

enum { DECIDED = -2 };  // a status of `along`: no further item can change the first row's result

// The first three return 0 or the status of a loop that failed.
struct Reducer {
    int (*along)(const Reducer*, const Tile*);   // a state per row; may be null
    int (*across)(const Reducer*, const Tile*);  // a state per column
    // Takes in the states of later items. Null if the items of one state cannot be split.
    int (*merge)(const Reducer*, char* states, const char* later, ptrdiff_t pitch, ptrdiff_t n);
    // Leaves the results in the first fields, and says whether any had too few items. Null if they stand there.
    int (*finish)(char* states, ptrdiff_t pitch, ptrdiff_t n, double count, double parameter);
    int fields, input, results[2];  // `input` and `results` are DTypes
    bool indexed;                   // it reads `first` and `step`
    bool scans;
    bool decides;  // `along` may return DECIDED
    const Reducer* totals;  // for a scan, if not null: a reduction to the same states, so that blocks can start anywhere
    const Reducer* scaled;  // if not null: the kernel that starts again where this one overflows or underflows
    // For a fold with the loop of a binary op. `initial` is null, or the item to start from.
    Loop loop, loop_at, guard;
    void* context;
    const char* initial;
    int (*along_spans)(const Reducer*, const Tile*);  // `along` reads a tile's `spans` if it is this function
};
