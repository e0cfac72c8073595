// Finds the bits that a narrowing keeps in the value that they were packed from.
//   before:  wide = or (extend_u4 x), (shl (extend_u4 y), 32);  n = narrow (ushr wide, 32)       after:  n = y
#include "opt/scalar/simplify.h"

// Some bits of an integer, from the least significant that is wanted.
typedef struct Bits {
    Location *value; // Null if they are all zero.
    int64_t offset;
    bool is_unpacked; // They were found in one side of an `or`.
} Bits;

static int64_t bit_count(Storage storage) { return 8 * (int64_t)storage_size(storage); }

// How many low bits of its source a conversion keeps, or zero.
static int64_t kept_bit_count(Opcode op) {
    switch (op) {
    case OP_EXTEND_I1:
    case OP_EXTEND_U1: return 8;
    case OP_EXTEND_I2:
    case OP_EXTEND_U2: return 16;
    case OP_EXTEND_I4:
    case OP_EXTEND_U4:
    case OP_NARROW: return 32;
    default: return 0;
    }
}

// Follows `count` bits, which lie within the value, back through shifts, conversions and `or` to where they came from.
static Bits trace(const Values *values, Bits bits, int64_t count, uint32_t steps_left) {
    Range range = value_range(values, bits.value);
    if (range.low >= 0 && !(range.high >> bits.offset)) return (Bits){0};
    const Instruction *definition = value_definition(values, bits.value);
    if (!definition || !definition->source_count || !steps_left--) return bits;
    Bits inner = {definition->sources[0], bits.offset, bits.is_unpacked};
    int64_t width = bit_count(bits.value->storage);
    if (definition->op == OP_OR) {
        inner.is_unpacked = true;
        Bits left = trace(values, inner, count, steps_left);
        inner.value = definition->sources[1];
        Bits right = trace(values, inner, count, steps_left);
        return !left.value ? right : !right.value ? left : bits;
    }
    if (definition->op == OP_SHL || definition->op == OP_USHR) {
        if (definition->sources[1]->kind != LOCATION_INTEGER) return bits;
        int64_t distance = definition->sources[1]->integer & (width - 1);
        inner.offset += definition->op == OP_SHL ? -distance : distance;
        if (inner.offset + count <= 0) return (Bits){0};
    } else {
        width = kept_bit_count(definition->op);
    }
    return inner.offset >= 0 && inner.offset + count <= width ? trace(values, inner, count, steps_left) : bits;
}

bool simplify_unpacking(Values *values, Instruction *instruction) {
    enum { LONGEST_TRACE = 12 };
    Opcode op = instruction->op;
    int64_t count = op == OP_EXTEND_I4 || op == OP_EXTEND_U4 ? 0 : kept_bit_count(op);
    if (!count) return false;
    Bits found = trace(values, (Bits){.value = instruction->sources[0]}, count, LONGEST_TRACE);
    if (!found.value || !found.is_unpacked || found.offset || found.value->storage != STORAGE_I4) return false;
    return become(values, instruction, op == OP_NARROW ? OP_MOVE : op, found.value, NULL);
}
