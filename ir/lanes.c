#include "ir/lanes.h"

typedef enum LaneSet {
    LANES_I1 = 1 << LANE_I1,
    LANES_U1 = 1 << LANE_U1,
    LANES_I2 = 1 << LANE_I2,
    LANES_U2 = 1 << LANE_U2,
    LANES_I4 = 1 << LANE_I4,
    LANES_U4 = 1 << LANE_U4,
    LANES_I8 = 1 << LANE_I8,
    LANES_R4 = 1 << LANE_R4,
    LANES_R8 = 1 << LANE_R8,
    LANES_INT8 = LANES_I1 | LANES_U1,
    LANES_INT16 = LANES_I2 | LANES_U2,
    LANES_INT32 = LANES_I4 | LANES_U4,
    LANES_INT64 = LANES_I8 | 1 << LANE_U8,
    LANES_ANY32 = LANES_INT32 | LANES_R4,
    LANES_ANY64 = LANES_INT64 | LANES_R8,
    LANES_INTEGER = LANES_INT8 | LANES_INT16 | LANES_INT32 | LANES_INT64,
    LANES_FLOAT = LANES_R4 | LANES_R8,
    LANES_ANY = LANES_INTEGER | LANES_FLOAT,
} LaneSet;

typedef struct Row {
    uint8_t operation, shape;
    uint16_t lanes;
} Row;

#define AS_ROW(name, text, operation, lanes, shape) {VECTOR_##operation, SHAPE_##shape, LANES_##lanes},
static const Row rows[] = {VECTOR_OPCODES(AS_ROW)};

Storage lane_storage(Lane lane) {
    static const Storage storages[] = {STORAGE_I1, STORAGE_U1, STORAGE_I2, STORAGE_U2, STORAGE_I4,
                                       STORAGE_I4, STORAGE_I8, STORAGE_I8, STORAGE_R4, STORAGE_R8};
    return storages[lane];
}

VectorOpcode vector_opcode(Opcode op) {
    Row row = rows[op - FIRST_VECTOR_OPCODE];
    return (VectorOpcode){row.operation, (Lane)__builtin_ctz(row.lanes), row.shape};
}

Opcode find_vector_opcode(VectorOperation operation, Lane lane) {
    for (uint32_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].operation == operation && (rows[i].lanes >> lane & 1)) return (Opcode)(FIRST_VECTOR_OPCODE + i);
    return OP_NOP;
}

uint32_t vector_memory_sources(Opcode op) {
    enum { FIRST = 1, SECOND = 2, THIRD = 4, FOURTH = 8 };
    static const uint8_t sources[SHAPE_COUNT] = {
        [SHAPE_UNARY] = FIRST,       [SHAPE_CONVERT] = FIRST,  [SHAPE_UNARY_BYTE] = FIRST,
        [SHAPE_PAIR] = SECOND,       [SHAPE_COUNTED] = SECOND, [SHAPE_COMMUTING] = FIRST | SECOND,
        [SHAPE_PAIR_BYTE] = SECOND,  [SHAPE_BLEND] = SECOND,   [SHAPE_FUSED] = SECOND,
        [SHAPE_FUSED_SCALAR] = THIRD};
    if (op == OP_BROADCAST) return FIRST;
    if (op == OP_WITH_LANE) return FOURTH;
    return op >= FIRST_VECTOR_OPCODE ? sources[vector_opcode(op).shape] : 0;
}
