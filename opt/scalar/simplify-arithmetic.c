// Rules for arithmetic and conversions. Floats keep every bit: only constants fold, and division by a power of two.
#include <math.h>

#include "ir/evaluate.h"
#include "opt/scalar/simplify.h"

static bool is_integer(const Location *value) { return value->kind == LOCATION_INTEGER; }
static int width_of(const Location *value) { return 8 * (int)storage_size(value->storage); }
static bool is_power_of_two(int64_t value) { return value > 0 && !(value & (value - 1)); }

static bool become_with(Values *values, Instruction *instruction, Opcode op, Location *first, int64_t second) {
    bool is_count = op == OP_SHL || op == OP_SHR || op == OP_USHR || op == OP_ROTATE_LEFT;
    Storage storage = is_count || first->storage == STORAGE_I4 ? STORAGE_I4 : STORAGE_I8;
    return become(values, instruction, op, first, new_integer(values->function, storage, second));
}

// The definition of `value` if it is `op something, constant`.
static const Instruction *defined_with_constant(const Values *values, const Location *value, Opcode op) {
    const Instruction *definition = value_defined_by(values, value, op);
    return definition && is_integer(definition->sources[1]) ? definition : NULL;
}

static bool fold_constants(Values *values, Instruction *instruction) {
    int64_t operands[MOST_RESULTS];
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        if (instruction->sources[i]->kind > LOCATION_FLOAT) return false;
        operands[i] = instruction->sources[i]->integer;
    }
    Location result = {.storage = instruction->destination->storage};
    result.kind = storage_is_float(result.storage) ? LOCATION_FLOAT : LOCATION_INTEGER;
    return evaluate(instruction->op, result.storage, instruction->sources[0]->storage, operands, &result.integer) &&
           become_value(values, instruction, new_location(values->function, result));
}

static bool simplify_float(Values *values, Instruction *instruction) {
    if (instruction->op != OP_DIV || instruction->sources[1]->kind != LOCATION_FLOAT) return false;
    enum { LARGEST_EXPONENT = 100 }; // The reciprocal is then a normal number at either width.
    double divisor = location_float(instruction->sources[1]);
    int exponent = 0;
    if (fabs(frexp(divisor, &exponent)) != 0.5 || exponent > LARGEST_EXPONENT || exponent < -LARGEST_EXPONENT)
        return false;
    Location *reciprocal = new_float(values->function, instruction->sources[1]->storage, 1 / divisor);
    return become(values, instruction, OP_MUL, instruction->sources[0], reciprocal);
}

static bool simplify_sum(Values *values, Instruction *instruction, Location *a, int64_t b) {
    if (!b) return become_value(values, instruction, a);
    int32_t offset;
    if (a->kind == LOCATION_SLOT_ADDRESS && !__builtin_add_overflow(a->offset, b, &offset))
        return become_value(values, instruction, new_slot_address(values->function, a->slot, offset));
    if (a->kind == LOCATION_DATA && !__builtin_add_overflow(a->offset, b, &offset) && (uint32_t)offset <= a->data->size)
        return become_value(values, instruction, new_data_address(values->function, a->data, offset));
    const Instruction *inner = defined_with_constant(values, a, OP_ADD);
    return inner && become_with(values, instruction, OP_ADD, inner->sources[0],
                                (int64_t)((uint64_t)inner->sources[1]->integer + (uint64_t)b));
}

static bool simplify_mask(Values *values, Instruction *instruction, Location *a, int64_t mask) {
    if (!mask) return become_integer(values, instruction, 0);
    Range range = value_range(values, a);
    bool is_low_bits = mask > 0 && !((uint64_t)mask & ((uint64_t)mask + 1));
    if (mask == -1 || (is_low_bits && range.low >= 0 && range.high <= mask))
        return become_value(values, instruction, a);
    const Instruction *inner = defined_with_constant(values, a, OP_AND);
    return inner && become_with(values, instruction, OP_AND, inner->sources[0], inner->sources[1]->integer & mask);
}

static bool simplify_shift(Values *values, Instruction *instruction, Location *a, int64_t written_count) {
    int64_t count = written_count & (width_of(a) - 1);
    if (!count) return become_value(values, instruction, a);
    if (count != written_count) return become_with(values, instruction, instruction->op, a, count);
    const Instruction *inner = defined_with_constant(values, a, instruction->op);
    if (!inner) return false;
    count += inner->sources[1]->integer & (width_of(a) - 1);
    return count < width_of(a) && become_with(values, instruction, instruction->op, inner->sources[0], count);
}

static bool simplify_with_constant(Values *values, Instruction *instruction, Location *a, int64_t b) {
    switch (instruction->op) {
    case OP_ADD: return simplify_sum(values, instruction, a, b);
    case OP_SUB: return become_with(values, instruction, OP_ADD, a, (int64_t)(0 - (uint64_t)b));
    case OP_MUL:
        if (!b) return become_integer(values, instruction, 0);
        if (b == -1) return become(values, instruction, OP_NEG, a, NULL);
        return is_power_of_two(b) && become_with(values, instruction, OP_SHL, a, __builtin_ctzll((uint64_t)b));
    case OP_DIV: return b == 1 && become_value(values, instruction, a);
    case OP_REM: return b == 1 && become_integer(values, instruction, 0);
    case OP_UDIV:
        return is_power_of_two(b) && become_with(values, instruction, OP_USHR, a, __builtin_ctzll((uint64_t)b));
    case OP_UREM: return is_power_of_two(b) && become_with(values, instruction, OP_AND, a, b - 1);
    case OP_AND: return simplify_mask(values, instruction, a, b);
    case OP_OR: return b == -1 ? become_integer(values, instruction, -1) : !b && become_value(values, instruction, a);
    case OP_XOR:
        return b == -1 ? become(values, instruction, OP_NOT, a, NULL) : !b && become_value(values, instruction, a);
    case OP_SHL:
    case OP_SHR:
    case OP_USHR:
    case OP_ROTATE_LEFT: return simplify_shift(values, instruction, a, b);
    case OP_ADD_CHECKED:
    case OP_UADD_CHECKED:
    case OP_SUB_CHECKED:
    case OP_USUB_CHECKED: return !b && become_value(values, instruction, a);
    case OP_MUL_CHECKED:
    case OP_UMUL_CHECKED: return b == 1 && become_value(values, instruction, a);
    default: return false;
    }
}

static bool find_rotation(Values *values, Instruction *instruction, const Location *left, const Location *right) {
    const Instruction *up = defined_with_constant(values, left, OP_SHL);
    const Instruction *down = defined_with_constant(values, right, OP_USHR);
    return up && down && up->sources[0] == down->sources[0] &&
           up->sources[1]->integer + down->sources[1]->integer == width_of(left) &&
           become(values, instruction, OP_ROTATE_LEFT, up->sources[0], up->sources[1]);
}

static bool simplify_difference(Values *values, Instruction *instruction, Location *a, Location *b) {
    if (same_value(a, b)) return become_integer(values, instruction, 0);
    if (location_is_integer(a, 0)) return become(values, instruction, OP_NEG, b, NULL);
    if (a->kind == b->kind &&
        ((a->kind == LOCATION_SLOT_ADDRESS && a->slot == b->slot) || (a->kind == LOCATION_DATA && a->data == b->data)))
        return become_integer(values, instruction, (int64_t)a->offset - b->offset);
    const Instruction *sum = value_defined_by(values, a, OP_ADD);
    if (!sum) return false;
    if (same_value(sum->sources[0], b)) return become_value(values, instruction, sum->sources[1]);
    return same_value(sum->sources[1], b) && become_value(values, instruction, sum->sources[0]);
}

static bool simplify_binary(Values *values, Instruction *instruction) {
    Location *a = instruction->sources[0];
    Location *b = instruction->sources[1];
    Opcode op = instruction->op;
    if ((opcode_effects(op) & COMMUTES) && is_integer(a) && !is_integer(b))
        return become(values, instruction, op, b, a);
    if (is_integer(b) && simplify_with_constant(values, instruction, a, b->integer)) return true;
    switch (op) {
    case OP_SUB: return simplify_difference(values, instruction, a, b);
    case OP_XOR: return a == b && become_integer(values, instruction, 0);
    case OP_AND: return a == b && become_value(values, instruction, a);
    case OP_OR:
        if (a == b) return become_value(values, instruction, a);
        return find_rotation(values, instruction, a, b) || find_rotation(values, instruction, b, a);
    case OP_DIV:
    case OP_REM:
        return value_range(values, a).low >= 0 && value_range(values, b).low >= 0 &&
               become(values, instruction, op == OP_DIV ? OP_UDIV : OP_UREM, a, b);
    case OP_SHL:
    case OP_SHR:
    case OP_USHR:
    case OP_ROTATE_LEFT: { // C# masks each count, and so does the instruction.
        const Instruction *mask = defined_with_constant(values, b, OP_AND);
        return mask && !(~mask->sources[1]->integer & (width_of(a) - 1)) &&
               become(values, instruction, op, a, mask->sources[0]);
    }
    default: return false;
    }
}

static bool simplify_extension(Values *values, Instruction *instruction, Storage narrow) {
    Location *source = instruction->sources[0];
    Range range = value_range(values, source);
    Range fitting = storage_range(narrow);
    if (range.low >= fitting.low && range.high <= fitting.high) return become_value(values, instruction, source);
    const Instruction *inner = value_definition(values, source);
    bool keeps_low_bits =
        inner && (inner->op == OP_EXTEND_I2 || inner->op == OP_EXTEND_U2 ||
                  (storage_size(narrow) == 1 && (inner->op == OP_EXTEND_I1 || inner->op == OP_EXTEND_U1)));
    return keeps_low_bits && become(values, instruction, instruction->op, inner->sources[0], NULL);
}

static bool simplify_unary(Values *values, Instruction *instruction) {
    Location *source = instruction->sources[0];
    const Instruction *inner = value_definition(values, source);
    switch (instruction->op) {
    case OP_NEG:
    case OP_NOT:
    case OP_BYTE_SWAP:
    case OP_BITCAST:
        return inner && inner->op == instruction->op && become_value(values, instruction, inner->sources[0]);
    case OP_EXTEND_I1: return simplify_extension(values, instruction, STORAGE_I1);
    case OP_EXTEND_U1: return simplify_extension(values, instruction, STORAGE_U1);
    case OP_EXTEND_I2: return simplify_extension(values, instruction, STORAGE_I2);
    case OP_EXTEND_U2: return simplify_extension(values, instruction, STORAGE_U2);
    case OP_EXTEND_I4:
        return value_range(values, source).low >= 0 && become(values, instruction, OP_EXTEND_U4, source, NULL);
    case OP_NARROW:
        return inner && (inner->op == OP_EXTEND_I4 || inner->op == OP_EXTEND_U4) &&
               become_value(values, instruction, inner->sources[0]);
    case OP_FLOAT_TO_INT:
        return inner && inner->op == OP_FLOAT_TO_FLOAT && inner->sources[0]->storage == STORAGE_R4 &&
               become(values, instruction, OP_FLOAT_TO_INT, inner->sources[0], NULL);
    case OP_FLOAT_TO_FLOAT:
        return source->storage == instruction->destination->storage && become_value(values, instruction, source);
    default: return false;
    }
}

bool simplify_arithmetic(Values *values, Instruction *instruction) {
    if (fold_constants(values, instruction)) return true;
    if (instruction->source_count == 1)
        return simplify_unary(values, instruction) || simplify_unpacking(values, instruction);
    if (storage_is_float(instruction->sources[0]->storage)) return simplify_float(values, instruction);
    return instruction->source_count == 2 && simplify_binary(values, instruction);
}
