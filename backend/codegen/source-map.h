// Where each stretch of a function's code comes from, and where the source's variables are in its frame.
#pragma once

#include "backend/codegen/code.h"

// A point describes the code from its offset up to the next point.
typedef struct SourcePoint {
    uint32_t offset;
    const InlineSite *site;
    uint32_t cil_offset; // In the method that `site` names.
} SourcePoint;

typedef struct FrameVariable {
    const SourceVariable *source;
    int32_t offset; // From the address that the stack pointer had before the call.
} FrameVariable;

typedef struct SourceMap {
    VECTOR(SourcePoint) points;      // By rising offset, from zero.
    VECTOR(FrameVariable) variables; // By index.
    uint32_t body_offset;            // Where the arguments have reached their slots. Zero without variables.
    uint32_t end_offset;             // Of the instructions. Tables follow.
} SourceMap;

// As generate_code. `*map` is in the function's arena too. It stays null unless a debugger or a kernel's panic can use
// it.
Code *generate_mapped_code(Function *function, const CodeOptions *options, Arena *scratch, const SourceMap **map);

static inline const Method *method_at(const InlineSite *site, const Method *function) {
    return site ? site->method : function;
}
