// Where a method's arguments and locals live. One whose address is never taken is a variable of the IR, or several.
// Those that a filter touches lie together in one slot, whose address the filter is given.
#pragma once

#include "frontend/import/stack.h"
#include "frontend/read/cil.h"

typedef struct Variable {
    Type *type;
    uint32_t store_count;
    bool has_address, is_shared, is_pinned;
    bool is_in_memory;
    bool is_fixed; // `value` holds for every load, so it needs no copy.
    Location place;
    Value value;
    Value argument; // What an argument arrives in.
} Variable;

typedef struct Variables {
    Variable *items; // The arguments, then the locals.
    uint32_t argument_count, count;
    Slot *shared;
} Variables;

// `method` owns the body. `arguments` are its own, or null in a filter, where `shared` is the slot's address.
Variables declare_variables(Builder *builder, const Method *method, const CilBody *body, const TypeList *locals,
                            const bool *pinned, const Value *arguments, Location *shared);
// For any of the six operations on arguments and locals.
void import_variable(Builder *builder, Variables *variables, const CilInstruction *instruction);
