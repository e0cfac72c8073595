// Appends what one operation on each lane takes, which may be several instructions where AVX2 has a gap.
// A mask is a vector whose lanes are all ones or all zeros.
#pragma once

#include "ir/function.h"
#include "ir/lanes.h"

typedef struct VectorBuilder {
    Function *function;
    Block *block; // If null, the instructions are dropped.
    uint32_t cil_offset;
    const InlineSite *site;
} VectorBuilder;

// Any instruction, with a new local as its result unless `result` is VOID. Null sources at the end are left out.
Location *build_instruction(const VectorBuilder *builder, Opcode op, Storage result, uint32_t count,
                            Location *const *sources);
#define BUILD(builder, op, result, ...)                                                              \
    build_instruction(builder, op, result, sizeof((Location *[]){__VA_ARGS__}) / sizeof(Location *), \
                      (Location *[]){__VA_ARGS__})

Location *build_byte(const VectorBuilder *builder, uint32_t value);
// The constant with these bits in each lane of `size` bytes.
Location *new_vector_constant(Function *function, Storage storage, uint32_t size, uint64_t bits);

Location *build_broadcast(const VectorBuilder *builder, Storage storage, Lane lane, Location *value);
// As a load with the lane's storage would give it.
Location *build_lane(const VectorBuilder *builder, Lane lane, Location *vector, uint32_t index);
Location *build_with_lane(const VectorBuilder *builder, Lane lane, Location *vector, uint32_t index, Location *value);
Location *build_half(const VectorBuilder *builder, Location *vector, uint32_t index);

// The one instruction for the operation, which must exist.
Location *build_operation(const VectorBuilder *builder, VectorOperation operation, Lane lane, Location *a, Location *b);
Location *build_not(const VectorBuilder *builder, Location *vector);
Location *build_negation(const VectorBuilder *builder, Lane lane, Location *vector);
Location *build_absolute(const VectorBuilder *builder, Lane lane, Location *vector);
Location *build_product(const VectorBuilder *builder, Lane lane, Location *a, Location *b);
// VECTOR_MIN or VECTOR_MAX. Of floats it gives `b` unless `a` is strictly beyond it.
Location *build_extreme(const VectorBuilder *builder, VectorOperation operation, Lane lane, Location *a, Location *b);
// OP_SHL, OP_SHR or OP_USHR. The count is an I4, taken modulo the lane's width.
Location *build_shift(const VectorBuilder *builder, Opcode op, Lane lane, Location *vector, Location *count);
// OP_FLOOR, OP_CEILING, OP_TRUNCATE or OP_ROUND.
Location *build_rounding(const VectorBuilder *builder, Opcode op, Lane lane, Location *vector);
// Gives a mask. Integers compare as unsigned if the lane or the condition says so.
Location *build_comparison(const VectorBuilder *builder, Condition condition, Lane lane, Location *a, Location *b);
Location *build_blend(const VectorBuilder *builder, Lane lane, Location *mask, Location *chosen, Location *otherwise);
// An I4 with the top bit of each lane.
Location *build_sign_bits(const VectorBuilder *builder, Lane lane, Location *vector);
// Each lane of the lower half, or of the upper, at twice the width.
Location *build_widening(const VectorBuilder *builder, Lane lane, Location *vector, bool is_upper);
// Each lane of both, cut or rounded to half the width.
Location *build_narrowing(const VectorBuilder *builder, Lane lane, Location *lower, Location *upper);
// The same for integers, with the nearest value that fits.
Location *build_saturation(const VectorBuilder *builder, Lane lane, Location *lower, Location *upper);
// The lanes that `indexes` names. One that is out of range gives zero if `is_checked`, or else anything.
Location *build_shuffle(const VectorBuilder *builder, Lane lane, Location *vector, Location *indexes, bool is_checked);
// Combines all lanes by VECTOR_ADD, or for integers also by AND, OR, XOR, MIN or MAX. Floats are added to their
// neighbours, then those sums to theirs, and so on.
Location *build_reduction(const VectorBuilder *builder, VectorOperation operation, Lane lane, Location *vector);
