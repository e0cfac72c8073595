// CIL's arithmetic, comparisons and conversions, on the stack.
#pragma once

#include "frontend/import/stack.h"

typedef enum Overflow { OVERFLOW_IGNORED, OVERFLOW_SIGNED, OVERFLOW_UNSIGNED } Overflow;

// `a CONDITION b`, with both of one storage.
typedef struct Comparison {
    Condition condition;
    Location *a, *b;
} Comparison;

void import_unary(Builder *builder, Opcode op);
void import_binary(Builder *builder, Opcode op);
void import_shift(Builder *builder, Opcode op);
Comparison pop_comparison(Builder *builder, Condition condition, bool is_branch);
Comparison pop_zero_test(Builder *builder, Condition condition);
// `overflow` says how a checked conversion reads an integer source.
void import_conversion(Builder *builder, ElementCode to, Overflow overflow);
// conv.r.un, with the conv.r4 after it if `to` is R4: two roundings would give another result.
void import_unsigned_to_float(Builder *builder, Storage to);
void import_finite_check(Builder *builder);
