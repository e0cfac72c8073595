// The methods that the compiler expands in place: those whose CIL is a placeholder for the JIT, those that must fold
// for reachability's sake, and those that are one instruction.
#pragma once

#include "frontend/import/calls.h"

enum { ANY_COUNT = -1 };

typedef struct Intrinsic {
    const char *type, *name;
    int parameter_count; // Without `this`.
    // Takes the arguments from the stack and leaves the result. It may decline, before it changes anything.
    bool (*expand)(Builder *builder, Method *method, int detail);
    int detail;
} Intrinsic;

// Each ends with a row of nulls.
extern const Intrinsic memory_intrinsics[], number_intrinsics[], type_intrinsics[], compiler_intrinsics[];
extern const Intrinsic thread_intrinsics[], caller_intrinsics[], event_source_intrinsics[];

// `more` is one further table, from a part that comes after this one.
void open_intrinsics(Frontend *frontend, const Intrinsic *more);
bool has_intrinsic(Frontend *frontend, const Method *method);
bool expand_intrinsic(Builder *builder, Method *method);

// For the expansions.
static inline Type *type_argument(const Method *method) {
    return method->arguments.count ? method->arguments.items[0] : method->owner->arguments.items[0];
}
// The type that the stack's entry at this depth is the constant `typeof` of, or null.
static inline Type *constant_type(Builder *builder, uint32_t depth) {
    const Value *value = peek(builder, depth);
    return !value->boxed && value->storage == STORAGE_REF && value->parts[0]->kind == LOCATION_TYPE
               ? value->parts[0]->handle
               : NULL;
}
// Replaces all of the method's arguments with a truth value. Returns true.
bool fold_call(Builder *builder, Method *method, int result);
// The string on top of the stack, as UTF-8. Null unless it is a literal.
const char *constant_text(Builder *builder);
