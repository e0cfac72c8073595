// divide: turns integer division and remainder by a constant into multiplications and shifts, by the method of
// Granlund and Montgomery, "Division by invariant integers using multiplication". Needs: SSA.
//   before:  q = udiv x, 10          after:  a = extend_u4 x
//                                            b = mul a, 3435973837
//                                            c = ushr b, 35
//                                            q = narrow c
#include "opt/analysis/values.h"
#include "opt/scalar/scalar-passes.h"

__extension__ typedef unsigned __int128 Wide;

typedef struct Divider {
    Values *values;
    Instruction *position;
} Divider;

static Location *emit(const Divider *divider, Opcode op, Location *a, Location *b) {
    return values_emit(divider->values, divider->position, op, a->storage == STORAGE_I4 ? STORAGE_I4 : STORAGE_I8, a,
                       b);
}

static Location *emit_constant(const Divider *divider, Opcode op, Location *a, uint64_t b) {
    Storage storage = a->storage == STORAGE_I4 ? STORAGE_I4 : STORAGE_I8;
    return emit(divider, op, a, new_integer(divider->values->function, storage, (int64_t)b));
}

static Location *emit_shift(const Divider *divider, Opcode op, Location *a, int count) {
    return count ? emit(divider, op, a, new_integer(divider->values->function, STORAGE_I4, count)) : a;
}

static Location *emit_conversion(const Divider *divider, Opcode op, Location *a) {
    return values_emit(divider->values, divider->position, op, op == OP_NARROW ? STORAGE_I4 : STORAGE_I8, a, NULL);
}

// x / divisor is x * multiplier >> shift for each x below 2 to the `bits`.
typedef struct Reciprocal {
    Wide multiplier;
    int shift;
} Reciprocal;

// The divisor is below 2 to the 63, and is no power of two.
static Reciprocal find_reciprocal(uint64_t divisor, int bits, int least_shift) {
    for (int shift = least_shift;; shift++) {
        Wide power = (Wide)1 << shift;
        Wide multiplier = power / divisor + 1;
        if (multiplier * divisor - power <= (Wide)1 << (shift - bits)) return (Reciprocal){multiplier, shift};
    }
}

static Location *divide_unsigned(const Divider *divider, Location *x, uint64_t divisor) {
    if (!(divisor & (divisor - 1))) return emit_shift(divider, OP_USHR, x, __builtin_ctzll(divisor));
    int spare_bits = value_range(divider->values, x).low >= 0;
    if (x->storage == STORAGE_I4) {
        Reciprocal reciprocal = find_reciprocal(divisor, 32 - spare_bits, 32);
        Location *wide = emit_conversion(divider, OP_EXTEND_U4, x);
        if (reciprocal.multiplier > UINT32_MAX)
            return emit_conversion(divider, OP_NARROW,
                                   emit_constant(divider, OP_UMUL_HIGH, wide, UINT64_MAX / divisor + 1));
        Location *product = emit_constant(divider, OP_MUL, wide, (uint64_t)reciprocal.multiplier);
        return emit_conversion(divider, OP_NARROW, emit_shift(divider, OP_USHR, product, reciprocal.shift));
    }
    Reciprocal reciprocal = find_reciprocal(divisor, 64 - spare_bits, 64);
    Location *high = emit_constant(divider, OP_UMUL_HIGH, x, (uint64_t)reciprocal.multiplier);
    if (reciprocal.multiplier <= UINT64_MAX) return emit_shift(divider, OP_USHR, high, reciprocal.shift - 64);
    // The multiplier has 65 bits, so x is added to the upper half, in a way that cannot carry.
    Location *half = emit_shift(divider, OP_USHR, emit(divider, OP_SUB, x, high), 1);
    return emit_shift(divider, OP_USHR, emit(divider, OP_ADD, half, high), reciprocal.shift - 65);
}

static Location *divide_signed(const Divider *divider, Location *x, uint64_t divisor) {
    int width = 8 * (int)storage_size(x->storage);
    Location *sign = emit_shift(divider, OP_SHR, x, width - 1);
    if (!(divisor & (divisor - 1))) {
        int count = __builtin_ctzll(divisor);
        Location *bias = emit_shift(divider, OP_USHR, count == 1 ? x : sign, width - count);
        return emit_shift(divider, OP_SHR, emit(divider, OP_ADD, x, bias), count);
    }
    Reciprocal reciprocal = find_reciprocal(divisor, width - 1, width);
    Location *floored = NULL;
    if (x->storage == STORAGE_I4) {
        Location *product =
            emit_constant(divider, OP_MUL, emit_conversion(divider, OP_EXTEND_I4, x), (uint64_t)reciprocal.multiplier);
        floored = emit_conversion(divider, OP_NARROW, emit_shift(divider, OP_SHR, product, reciprocal.shift));
    } else {
        Location *high = emit_constant(divider, OP_MUL_HIGH, x, (uint64_t)reciprocal.multiplier);
        if (reciprocal.multiplier > INT64_MAX) high = emit(divider, OP_ADD, high, x);
        floored = emit_shift(divider, OP_SHR, high, reciprocal.shift - 64);
    }
    return emit(divider, OP_SUB, floored, sign);
}

static bool lower_division(Values *values, Instruction *instruction) {
    Opcode op = instruction->op;
    bool is_signed = op == OP_DIV || op == OP_REM;
    if ((!is_signed && op != OP_UDIV && op != OP_UREM) || instruction->sources[1]->kind != LOCATION_INTEGER)
        return false;
    Location *x = instruction->sources[0];
    int64_t written = instruction->sources[1]->integer;
    if (!location_is_variable(x) || written == storage_range(x->storage).low) return false;
    int64_t divisor = is_signed && written < 0 ? -written : written;
    if (divisor < 2) return false;
    Divider divider = {values, instruction};
    Location *quotient = (is_signed ? divide_signed : divide_unsigned)(&divider, x, (uint64_t)divisor);
    if (op == OP_REM || op == OP_UREM) {
        instruction_become(values->function, instruction, OP_SUB, x,
                           emit_constant(&divider, OP_MUL, quotient, (uint64_t)divisor));
    } else {
        instruction_become(values->function, instruction, written < 0 ? OP_NEG : OP_MOVE, quotient, NULL);
    }
    return true;
}

bool divide_by_constants(Function *function, const PassContext *context) {
    if (context->level == OPTIMIZE_SIZE) return false;
    Values values = values_new(function, context->scratch);
    bool has_changed = false;
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block) has_changed |= lower_division(&values, instruction);
    return has_changed;
}
