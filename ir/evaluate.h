// Arithmetic on constants, exactly as the compiled code would do it. Operands and results are bits, in the form of
// Location.integer.
#pragma once

#include "ir/opcode.h"
#include "ir/type.h"

// Evaluates an arithmetic or conversion opcode. `from` is the storage of the first source.
// Returns false for any other opcode, and where the instruction would throw or trap.
bool evaluate(Opcode op, Storage to, Storage from, const int64_t *sources, int64_t *result);
bool evaluate_condition(Condition condition, Storage storage, int64_t a, int64_t b);
// The value that a load gives after `value` is stored with this storage.
int64_t evaluate_stored(Storage storage, int64_t value);

// Between a number and the bits of an R4 or R8. A change of width makes a signalling NaN quiet.
double float_from_bits(Storage storage, int64_t bits);
int64_t float_to_bits(Storage storage, double value);
