// What the source says about a method, for debuggers and stack traces. It lives in the program's arena.
#pragma once

#include "ir/type.h"

typedef enum DebugLevel {
    DEBUG_NONE,
    DEBUG_LINES,
    DEBUG_VARIABLES, // Arguments and locals also stay in slots. Only for code that is not optimised.
} DebugLevel;

// The statement that starts at a CIL offset. Lines and columns count from 1.
typedef struct SourceLine {
    uint32_t cil_offset;
    uint32_t line, column;
    const char *file;
    bool is_hidden; // It is the C# compiler's own code, and has the place of the statement before it.
} SourceLine;

struct MethodLines {
    VECTOR(SourceLine) lines; // By rising offset. There is at least one.
    bool is_main;
};

// An argument or a local that lies in a slot.
struct SourceVariable {
    const char *name;
    Type *type;
    bool is_argument;
    uint32_t index;          // Among the arguments and then the locals.
    uint32_t start, end;     // The CIL offsets between which a local has its name.
    int32_t offset;          // In the slot.
    uint32_t closure_offset; // If not zero, the slot holds an object, and the variable is this far into that.
    SourceVariable *next;
};

const SourceLine *source_line_at(const MethodLines *method, uint32_t cil_offset);
// The name in the source of what the C# compiler keeps in this field: `Total` for `<Total>k__BackingField`.
const char *field_source_name(Arena *arena, const Field *field);
