// What the expansions of methods on vectors share. They are for x86-64-v3 alone: below it, the library's own software
// versions run.
#pragma once

#include "frontend/intrinsics/intrinsics.h"
#include "ir/vector-builder.h"

enum { MOST_VECTOR_ARGUMENTS = 32 };

// A call whose arguments are still on the stack.
typedef struct VectorCall {
    Builder *builder;
    Method *method;
    VectorBuilder out;
    // A letter for each argument: v for a vector, s for a number, p for an address, f for a struct of floats.
    char kinds[MOST_VECTOR_ARGUMENTS + 1];
    Location *arguments[MOST_VECTOR_ARGUMENTS]; // A struct of floats is padded to a vector.
    uint32_t count;
    // Of the first vector among the arguments, the result and the owner. The storage is VOID if there is none.
    Lane lane;
    Storage storage;
    Storage result; // Widened. A struct of floats is given as a V16.
} VectorCall;

// Gives the result, or any location if there is none. Null declines.
typedef Location *VectorExpansion(VectorCall *call, int detail);

// Returns false if the method has some other type in its signature, or lanes that the library refuses.
bool begin_vector_call(VectorCall *call, Builder *builder, Method *method);
// Unless the result is null, it takes the place of the arguments. Returns whether it did.
bool end_vector_call(VectorCall *call, Location *result);

// Of a number, or of the numbers in a vector or behind an address. Returns false for other types.
bool find_lane_of(const Type *type, Lane *lane);
static inline uint32_t lane_count(const VectorCall *call) {
    return storage_size(call->storage) / lane_size(call->lane);
}
Location *load_through(const VectorCall *call, Location *address, Storage storage);
Location *store_through(const VectorCall *call, Location *address, Storage storage, Location *value);
// A vector of the call's result whose other lanes are zero.
Location *vector_starting_with(const VectorCall *call, Location *const *lanes, uint32_t count, Lane lane);

// The rows for the methods of Vector128, Vector256 and Vector, and for those of System.Runtime.Intrinsics.X86. Null
// if the method has none.
const Intrinsic *find_portable_vector_intrinsic(const MethodDefinition *method);
const Intrinsic *find_x86_intrinsic(const MethodDefinition *method);
// Between vectors of any width, and between a vector and a struct of floats.
bool reinterpret_vector(Builder *builder, Method *method);
