// Lanes, and what the table of ir/vector-opcodes.h says about an opcode.
#pragma once

#include "ir/opcode.h"
#include "ir/type.h"

// Each unsigned one follows its signed one.
typedef enum Lane { LANE_I1, LANE_U1, LANE_I2, LANE_U2, LANE_I4, LANE_U4, LANE_I8, LANE_U8, LANE_R4, LANE_R8 } Lane;

static inline bool lane_is_float(Lane lane) { return lane >= LANE_R4; }
static inline bool lane_is_unsigned(Lane lane) { return !lane_is_float(lane) && lane % 2; }
static inline uint32_t lane_size(Lane lane) { return lane_is_float(lane) ? 4U << (lane - LANE_R4) : 1U << lane / 2; }
static inline Lane integer_lane(uint32_t size, bool is_unsigned) {
    return (Lane)(2 * __builtin_ctz(size) + is_unsigned);
}
// How memory holds one.
Storage lane_storage(Lane lane);

#define AS_OPERATION(name, method) VECTOR_##name,
typedef enum VectorOperation { VECTOR_OPERATIONS(AS_OPERATION) VECTOR_OPERATION_COUNT } VectorOperation;
#undef AS_OPERATION

// The result and the sources. A "byte" is a constant I4 from 0 to 255.
typedef enum VectorShape {
    SHAPE_UNARY,        // vector = vector
    SHAPE_CONVERT,      // vector = a vector or float that is at least as wide as what the instruction reads
    SHAPE_UNARY_BYTE,   // vector = vector, byte
    SHAPE_SHIFT,        // Likewise.
    SHAPE_PAIR,         // vector = vector, vector
    SHAPE_COMMUTING,    // Likewise.
    SHAPE_COUNTED,      // vector = vector, V16
    SHAPE_PAIR_BYTE,    // vector = vector, vector, byte
    SHAPE_BLEND,        // vector = vector, vector, mask
    SHAPE_FUSED,        // vector = factor, factor, addend
    SHAPE_FUSED_SCALAR, // Likewise. The other lanes are the first source's.
    SHAPE_MASK,         // I4 = vector
    SHAPE_TEST,         // I4 = vector, vector: the zero flag or the carry flag
    SHAPE_MASK_LOAD,    // vector = address, mask
    SHAPE_MASK_STORE,   // address, mask, vector
    SHAPE_MASK_MOVE,    // vector, mask, address
    SHAPE_STREAM,       // address, vector
    SHAPE_COUNT,
} VectorShape;

typedef struct VectorOpcode {
    VectorOperation operation;
    Lane lane; // The first that it takes.
    VectorShape shape;
} VectorOpcode;

// Only for opcodes from FIRST_VECTOR_OPCODE on.
VectorOpcode vector_opcode(Opcode op);
// OP_NOP if the processor has none.
Opcode find_vector_opcode(VectorOperation operation, Lane lane);
// The sources that an instruction on vectors can take from memory, as bits. Zero for other opcodes.
uint32_t vector_memory_sources(Opcode op);
