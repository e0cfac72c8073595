// What the unwind tables need of a processor: where the caller's frame and registers are at each instruction.
// The processor's folder finds that by following finished machine code, so it serves the runtime's C and assembly as
// it does compiled methods.
#pragma once

#include "backend/link/piece.h"

enum { GENERAL_REGISTER_COUNT = 16 };

// Distances are in bytes, down from where the stack pointer was before the call.
typedef struct FrameState {
    int32_t stack_depth; // Of the stack pointer. Zero if it varies, which needs a frame pointer.
    int32_t frame_depth; // Of the frame pointer. Zero unless that points at this frame.
    int16_t saved_depths[GENERAL_REGISTER_COUNT]; // Of each register's saved value, or zero.
} FrameState;

typedef struct FrameChange {
    uint32_t offset;
    FrameState state; // Before the instruction there.
} FrameChange;

typedef VECTOR(FrameChange) FrameChangeList;

typedef struct FrameReader {
    // Gives one for each instruction, by rising offset.
    FrameChangeList (*follow_frame)(Arena *arena, const Piece *code);
    // DWARF's numbers for registers. Those of the first are in the order of `saved_depths`.
    uint8_t general_registers[GENERAL_REGISTER_COUNT];
    uint8_t stack_pointer, frame_pointer, return_address;
} FrameReader;
