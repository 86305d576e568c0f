// What a module of formulas hands to the engine, in capsules. It holds no code, so both sides include it.
#pragma once
#include "../_kernels/reducer.h"

// Raise it with any change to these structs, or to Hints, Tile, Reducer or DType. The number stays the first field.
enum { ENGINE_KERNEL_ABI = 1 };
enum { ENGINE_MAX_FIELDS = 8 };

#define ENGINE_LOOP_CAPSULE "engine.vec.loop"
#define ENGINE_REDUCER_CAPSULE "engine.vec.reducer"

struct ExportedLoop {
    int abi;
    Loop loop;
    char types[12];  // such as "dd->d"
};

struct ExportedReducer {
    int abi;
    // By the elements' dtype, float32 and float64. A partial one has no finish, so its results are the state's fields.
    Reducer whole[2], partial[2];
    double identity[ENGINE_MAX_FIELDS + 1];
};
