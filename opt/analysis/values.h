// What a pass knows about the variables of a function in SSA: their definitions, what replaces them, and what follows.
// Replacing is lazy. A pass records it, resolves each instruction as it comes to it, and resolves the rest at its end.
#pragma once

#include "opt/common/edit.h"

// What holds of a variable where the pass now stands, beyond what its definition shows.
typedef struct Fact {
    Location *constant;
    Type *type;    // The variable is null, or holds an object that is assignable to this type.
    bool is_exact; // The object has exactly that type.
    bool is_not_null;
    uint32_t least_unsigned; // As an unsigned number, the variable is at least this.
} Fact;

typedef struct Value {
    Instruction *definition;
    Location *replacement;
    Fact fact;
} Value;

typedef struct Values {
    Function *function;
    Arena *scratch;
    VECTOR(Value) entries; // By id.
} Values;

// The least and the greatest that an integer can be, as signed numbers.
typedef struct Range {
    int64_t low, high;
} Range;

Values values_new(Function *function, Arena *scratch);
// The pointer holds until the next values_emit.
static inline Value *value_entry(const Values *values, const Location *variable) {
    return &values->entries.items[variable->id];
}
// Null for a constant or a parameter.
static inline Instruction *value_definition(const Values *values, const Location *value) {
    return value->kind == LOCATION_LOCAL ? value_entry(values, value)->definition : NULL;
}
// The value's definition if that has this opcode, else null.
static inline Instruction *value_defined_by(const Values *values, const Location *value, Opcode op) {
    Instruction *definition = value_definition(values, value);
    return definition && definition->op == op ? definition : NULL;
}

// Inserts `result = op first, second` before `position`, and returns the result. `second` may be null.
Location *values_emit(Values *values, Instruction *position, Opcode op, Storage storage, Location *first,
                      Location *second);
// Unlinks the instruction, and lets `replacement` stand for its destination.
void values_replace(Values *values, Instruction *instruction, Location *replacement);
Location *value_resolve(const Values *values, Location *value);
void values_resolve_uses(const Values *values, Instruction *instruction);
void values_resolve_phis(const Values *values);
void values_resolve_all(const Values *values);

// Whether two values have the same bits for certain. Unlike location_equals, this takes I8, REF and BYREF as one.
// Either may be null.
bool same_value(const Location *a, const Location *b);
uint64_t value_hash(const Location *value);
bool value_is_not_null(const Values *values, const Location *value);
// Only `type` and `is_exact` are filled in. The type is null if nothing is known.
Fact value_type(const Values *values, const Location *value);
Range value_range(const Values *values, const Location *value);
Range storage_range(Storage storage);
