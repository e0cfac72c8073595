// Instructions on constant vectors, exactly as the processor would run them.
#pragma once

#include "ir/function.h"

// A vector, or in the first word a number in the form of Location.integer. Bytes beyond its size are zero.
typedef union VectorBits {
    uint8_t bytes[32];
    uint64_t words[4];
} VectorBits;

enum { MOST_VECTOR_SOURCES = 32 };

// Of a LOCATION_INTEGER or a LOCATION_FLOAT.
VectorBits constant_bits(const Location *constant);
// Whether the instruction is a vector_of with only numbers as its sources. If so, it gives the result.
bool is_constant_vector(const Instruction *instruction, VectorBits *result);
// Knows the instructions that the class library leans on, and returns false for the others.
bool evaluate_vector(const Instruction *instruction, const VectorBits *sources, VectorBits *result);
