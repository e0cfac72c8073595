// Finds where the caller's frame and registers are at each instruction, by following finished machine code.
// So it serves the runtime's C and assembly as it does compiled methods.
#pragma once

#include "backend/link/piece.h"

enum { GENERAL_REGISTER_COUNT = 16 };

// Distances are in bytes, down from where rsp was before the call.
typedef struct FrameState {
    int32_t rsp_depth;                            // Zero if it varies, which needs rbp.
    int32_t rbp_depth;                            // Zero unless rbp points at the frame.
    int16_t saved_depths[GENERAL_REGISTER_COUNT]; // By the number in the encoding. Zero for one that is not saved.
} FrameState;

typedef struct FrameChange {
    uint32_t offset;
    FrameState state; // Before the instruction there.
} FrameChange;

typedef VECTOR(FrameChange) FrameChangeList;

// One for each instruction, by rising offset.
FrameChangeList follow_frame(Arena *arena, const Piece *code);
