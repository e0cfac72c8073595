// Appends instructions to a function, and folds those whose sources are constants.
//
// Once the current block has ended, all that is emitted is dropped. So code that meets a problem can end the block
// with `abandon` and carry on with harmless values.
#pragma once

#include "frontend/load/sources.h"

enum { MOST_SPREAD_PARTS = 4 };

// An entry of CIL's stack. Its locations are constants, or variables that are assigned once.
typedef struct Value {
    Storage storage;                    // Widened, or STRUCT.
    Storage narrow;                     // A storage narrower than I4 that is known to hold it, or VOID.
    Type *type;                         // Which struct. For a reference, its static type or null.
    Location *parts[MOST_SPREAD_PARTS]; // A scalar is the first.
    Location *memory;                   // Where a struct that is not spread lies.
    bool is_borrowed;                   // That memory is not a copy of its own, and may change.
    Type *boxed;        // It is really a box of this type, with the above in it, which has not been made yet.
    Location *presence; // Of a reference: an I4 that is zero just when it is null. Or null.
    Location *length;   // Of an array that is new here.
    Location *receiver; // Of the address that ldvirtftn gave: the object that it was looked up on.
    Field *field;       // Of a RuntimeFieldHandle.
} Value;

struct Builder {
    Frontend *frontend;
    Arena *scratch;
    Method *method;
    Function *function;
    Block *block;
    bool has_ended;
    bool is_trusted; // The CIL comes from a C# compiler, and follows no null pointer.
    uint32_t cil_offset;
    VECTOR(Value) stack;
    bool has_borrowed;        // Whether the stack may hold a borrowed value.
    Location *result_address; // Of a result that is not spread.
    Location *this_object;    // If it is known not to be null.
};

void start_block(Builder *builder, Block *block);
// With the current block's handler.
Block *new_block(Builder *builder);

Instruction *emit(Builder *builder, Opcode op, Location *destination, uint32_t source_count, Location *const *sources);
#define EMIT(builder, op, destination, ...)                                                  \
    emit(builder, op, destination, sizeof((Location *[]){__VA_ARGS__}) / sizeof(Location *), \
         (Location *[]){__VA_ARGS__})

Location *temporary(Builder *builder, Storage storage, Type *type);
Location *integer(Builder *builder, Storage storage, int64_t value);
// The string object for UTF-8 text.
Data *string_of(Frontend *frontend, const char *text);
// A move into a new temporary.
Location *emit_copy(Builder *builder, Location *source, Type *type);
// `b` is null for an opcode with one source.
Location *emit_operation(Builder *builder, Opcode op, Storage result, Location *a, Location *b);
Location *emit_offset(Builder *builder, Location *address, int64_t offset);
Location *emit_compare(Builder *builder, Condition condition, Location *a, Location *b);
Location *emit_select(Builder *builder, Condition condition, Location *a, Location *b, Location *yes, Location *no);
void emit_null_check(Builder *builder, Location *address);
// Whether the condition is known now. If so `*holds` says how.
bool condition_is_known(Condition condition, const Location *a, const Location *b, bool *holds);

// These end the block.
void emit_jump(Builder *builder, Block *target);
void emit_branch(Builder *builder, Condition condition, Location *a, Location *b, Block *yes, Block *no);
// With a throw that names the problem.
void abandon(Builder *builder, const Problem *problem);
// With an error, since the CIL is not valid.
void reject(Builder *builder, const char *fault);
// Abandons the block if there is a problem, and returns whether there is none.
bool is_usable(Builder *builder, const Problem *problem);
