// What the inliner needs to know of a body without looking at it again. Sizes count machine instructions, roughly.
#pragma once

#include "ir/function.h"

enum { SUMMARISED_PARAMETERS = 8 };

// How much smaller or faster the body gets if the caller knows this of an argument.
typedef struct ParameterGain {
    uint8_t if_constant, if_type_known;
} ParameterGain;

typedef struct Summary {
    const Function *body;     // Null for a native method.
    uint32_t size, cold_size; // The first includes the second.
    uint32_t frame_bytes;
    bool has_loop, has_handler, has_call, has_switch;
    bool needs_own_frame; // The body allocates on the stack or makes a tail call.
    ParameterGain gains[SUMMARISED_PARAMETERS];
} Summary;

uint32_t instruction_size(const Instruction *instruction);
Summary summarise(const Function *function, Arena *scratch);
