// A frame map tells the collector which registers and words of a function's frame are live at each of its calls.
// In a program with threads it says the same of the first instructions of each loop, where a signal can stop a thread.
//
// It is a byte of FrameMapFlags, the numbers that those flags announce, and then spans. Every number is an unsigned
// LEB128. A span says that some places are live in one stretch of the code:
//
//     head     the first FramePlace * SPAN_PLACE_UNIT, plus SpanFlags. Zero ends the map.
//     count    of consecutive places, only with SPAN_HAS_COUNT
//     start    its first position, less that of the span before
//     length   its last position, less its first
//
// A position is an offset in the function. That of a call is its last byte. A map says nothing about any position but
// those of calls and of PLACE_IN_LOOP, nor about calls of the helpers that throw.
#pragma once

enum {
    SAVED_REGISTER_COUNT = 4,
    MOST_PUSHED_REGISTERS = 9,
};

// The low four bits say which of rbx, r12, r13 and r14 the function saves. They lie below rbp in that order.
typedef enum FrameMapFlags {
    FRAME_HAS_ARGUMENTS = 1 << 4, // A number follows: how many words of arguments the function has on the stack.
    FRAME_IS_DYNAMIC = 1 << 5,    // A number follows: how many words below rbp its stack allocations begin.
    FRAME_IS_ABSENT = 1 << 6,     // Outside its slow paths, rbp is the caller's and the return address is at rsp.
} FrameMapFlags;

typedef enum SpanFlags {
    // Unlike a reference, such a word may point just past the end of the object that it keeps.
    SPAN_IS_POINTER = 1 << 0,
    SPAN_HAS_COUNT = 1 << 1,
    SPAN_PLACE_UNIT = 1 << 2,
} SpanFlags;

typedef enum FramePlace {
    PLACE_NOTHING_SAVED = 1, // Not a place: this comes before the function has saved its registers.
    PLACE_ANYWHERE,          // Not a place: any word of the frame may be live.
    PLACE_IN_LOOP,           // Not a place: the map holds for a thread that is stopped here.
    PLACE_REGISTER,          // rbx, r12, r13 and r14.
    // The words from rsp upwards, where a slow path has pushed the other registers. In a loop, those registers
    // themselves: r11 down to r8, rdi, rsi, rdx, rcx and rax.
    PLACE_PUSHED = PLACE_REGISTER + SAVED_REGISTER_COUNT,
    // The arguments on the stack, upwards. After them come the words below the saved registers, downwards.
    PLACE_FRAME = PLACE_PUSHED + MOST_PUSHED_REGISTERS,
} FramePlace;
