#include "frontend/import/arithmetic.h"

#include "frontend/import/calls.h"
#include "frontend/load/definitions.h"

static const char conversions[] = "Pencil.Conversions";

static Value pop_number(Builder *builder) {
    Value value = pop(builder);
    if (value.storage != STORAGE_STRUCT) return value;
    reject(builder, "a struct is used as a number");
    return scalar_value(integer(builder, STORAGE_I4, 0));
}

static Location *widen(Builder *builder, Value value, Storage storage, bool is_unsigned) {
    if (value.storage == STORAGE_I4 && storage_is_word(storage) && is_unsigned)
        return emit_operation(builder, OP_EXTEND_U4, STORAGE_I8, value.parts[0], NULL);
    return coerce_scalar(builder, value, storage);
}

// ECMA-335 III.1.5
static Storage common_storage(Storage a, Storage b) {
    if (storage_is_float(a) || storage_is_float(b)) return a == STORAGE_R4 && b == STORAGE_R4 ? STORAGE_R4 : STORAGE_R8;
    return a == STORAGE_I4 && b == STORAGE_I4 ? STORAGE_I4 : STORAGE_I8;
}

static bool is_managed(Storage storage) { return storage == STORAGE_REF || storage == STORAGE_BYREF; }

void import_unary(Builder *builder, Opcode op) {
    Value value = pop_number(builder);
    if (op == OP_NOT && storage_is_float(value.storage)) reject(builder, "a float is used as an integer");
    push_scalar(builder,
                emit_operation(builder, op, common_storage(value.storage, value.storage), value.parts[0], NULL));
}

static void float_binary(Builder *builder, Opcode op, Location *a, Location *b) {
    if (op == OP_REM) {
        push_scalar(builder, a);
        push_scalar(builder, b);
        call_known(builder, conversions, a->storage == STORAGE_R4 ? "RemainderSingle" : "Remainder", 2, NULL);
        return;
    }
    if (op != OP_ADD && op != OP_SUB && op != OP_MUL && op != OP_DIV) reject(builder, "a float is used as an integer");
    push_scalar(builder, emit_operation(builder, op, a->storage, a, b));
}

static void check_division(Builder *builder, Opcode op, Location *dividend, Location *divisor) {
    bool is_signed = op == OP_DIV || op == OP_REM;
    if (!is_signed && op != OP_UDIV && op != OP_UREM) return;
    bool is_known = divisor->kind == LOCATION_INTEGER;
    if (!is_known || divisor->integer == 0) EMIT(builder, OP_CHECK_DIVISOR, NULL, divisor);
    if (is_signed && (!is_known || divisor->integer == -1)) EMIT(builder, OP_CHECK_QUOTIENT, NULL, dividend, divisor);
}

void import_binary(Builder *builder, Opcode op) {
    Value right = pop_number(builder);
    Value left = pop_number(builder);
    Storage storage = common_storage(left.storage, right.storage);
    bool is_unsigned = op == OP_UADD_CHECKED || op == OP_USUB_CHECKED || op == OP_UMUL_CHECKED;
    Location *a = widen(builder, left, storage, is_unsigned);
    Location *b = widen(builder, right, storage, is_unsigned);
    if (storage_is_float(storage)) {
        float_binary(builder, op, a, b);
        return;
    }
    if ((op == OP_ADD || op == OP_SUB) && is_managed(left.storage) != is_managed(right.storage))
        storage = STORAGE_BYREF;
    check_division(builder, op, a, b);
    Value result = scalar_value(emit_operation(builder, op, storage, a, b));
    if ((op == OP_AND || op == OP_OR || op == OP_XOR) && left.narrow == right.narrow) result.narrow = left.narrow;
    push(builder, result);
}

void import_shift(Builder *builder, Opcode op) {
    Location *count = pop_scalar(builder, STORAGE_I4);
    Storage storage = peek(builder, 0)->storage == STORAGE_I4 ? STORAGE_I4 : STORAGE_I8;
    push_scalar(builder, emit_operation(builder, op, storage, pop_scalar(builder, storage), count));
}

// A test for null needs no box, and no result of isinst.
Comparison pop_zero_test(Builder *builder, Condition condition) {
    Value value = pop_lazily(builder);
    if (!value.boxed && (value.storage == STORAGE_R4 || value.storage == STORAGE_R8))
        return (Comparison){condition, value.parts[0], new_float(builder->function, value.storage, 0)};
    Location *tested = value.boxed ? integer(builder, STORAGE_I4, 1) : value.presence;
    if (!tested) tested = coerce_scalar(builder, value, value.storage == STORAGE_I4 ? STORAGE_I4 : STORAGE_I8);
    return (Comparison){condition, tested, integer(builder, tested->storage, 0)};
}

Comparison pop_comparison(Builder *builder, Condition condition, bool is_branch) {
    const Value *top = peek(builder, 0);
    bool is_null = !top->boxed && top->storage == STORAGE_REF && location_is_integer(top->parts[0], 0);
    if (is_null && (condition == CONDITION_EQ || condition == CONDITION_NE || condition == CONDITION_UGT)) {
        pop(builder);
        return pop_zero_test(builder, condition == CONDITION_EQ ? CONDITION_EQ : CONDITION_NE);
    }
    Value right = pop_number(builder);
    Value left = pop_number(builder);
    Storage storage = common_storage(left.storage, right.storage);
    // Beside a native integer, CoreCLR zero-extends an int32 for an unsigned branch, but not for a comparison.
    bool is_unsigned = is_branch && (condition == CONDITION_NE || condition >= CONDITION_ULT);
    Location *a = widen(builder, left, storage, is_unsigned);
    return (Comparison){condition, a, widen(builder, right, storage, is_unsigned)};
}

static bool is_unsigned_code(ElementCode code) {
    return code == ELEMENT_U1 || code == ELEMENT_U2 || code == ELEMENT_U4 || code == ELEMENT_U8 ||
           code == ELEMENT_NATIVE_UINT;
}

static void check_overflow(Builder *builder, Condition condition, Location *a, int64_t bound) {
    Location *b = integer(builder, a->storage, bound);
    bool holds = false;
    if (!condition_is_known(condition, a, b, &holds) || !holds)
        EMIT(builder, OP_CHECK_OVERFLOW, NULL, a, b)->condition = condition;
}

static void check_range(Builder *builder, Location *source, bool is_source_unsigned, uint32_t bits, bool is_unsigned) {
    uint32_t source_bits = storage_size(source->storage) * 8;
    uint32_t magnitude_bits = bits - !is_unsigned;
    int64_t greatest = (int64_t)(UINT64_MAX >> (64 - magnitude_bits));
    if (magnitude_bits >= source_bits - !is_source_unsigned) {
        if (is_unsigned && !is_source_unsigned) check_overflow(builder, CONDITION_GE, source, 0);
    } else if (is_unsigned || is_source_unsigned) {
        check_overflow(builder, CONDITION_ULE, source, greatest);
    } else {
        Location *shifted =
            emit_operation(builder, OP_ADD, source->storage, source, integer(builder, source->storage, greatest + 1));
        check_overflow(builder, CONDITION_ULE, shifted, greatest * 2 + 1);
    }
}

static void convert_integer(Builder *builder, Value value, ElementCode to, Overflow overflow) {
    static const Opcode extensions[STORAGE_COUNT] = {[STORAGE_I1] = OP_EXTEND_I1,
                                                     [STORAGE_U1] = OP_EXTEND_U1,
                                                     [STORAGE_I2] = OP_EXTEND_I2,
                                                     [STORAGE_U2] = OP_EXTEND_U2};
    Type *type = primitive_type(builder->frontend, to);
    if (overflow)
        check_range(builder, value.parts[0], overflow == OVERFLOW_UNSIGNED, storage_size(type->storage) * 8,
                    is_unsigned_code(to));
    Value result = empty_value(type);
    bool zero_extends = overflow ? overflow == OVERFLOW_UNSIGNED || is_unsigned_code(to) : is_unsigned_code(to);
    result.parts[0] = widen(builder, value, result.storage, zero_extends);
    if (result.narrow && result.narrow != value.narrow)
        result.parts[0] = emit_operation(builder, extensions[result.narrow], STORAGE_I4, result.parts[0], NULL);
    push(builder, result);
}

// A conversion to a narrow type goes through int32, where it saturates.
static void convert_float_to_integer(Builder *builder, ElementCode to, bool is_checked) {
    static const char *const names[2][4] = {{"ToInt32", "ToUInt32", "ToInt64", "ToUInt64"},
                                            {"CheckedToInt32", "CheckedToUInt32", "CheckedToInt64", "CheckedToUInt64"}};
    uint32_t size = storage_size(primitive_type(builder->frontend, to)->storage);
    call_known(builder, conversions, names[is_checked][(size == 8) * 2 + (size >= 4 && is_unsigned_code(to))], 1, NULL);
    if (size < 4) convert_integer(builder, pop_number(builder), to, is_checked ? OVERFLOW_SIGNED : OVERFLOW_IGNORED);
}

void import_conversion(Builder *builder, ElementCode to, Overflow overflow) {
    Value value = pop_number(builder);
    if (to == ELEMENT_R4 || to == ELEMENT_R8) {
        Storage storage = to == ELEMENT_R4 ? STORAGE_R4 : STORAGE_R8;
        push_scalar(builder, storage_is_float(value.storage)
                                 ? coerce_scalar(builder, value, storage)
                                 : emit_operation(builder, OP_INT_TO_FLOAT, storage, value.parts[0], NULL));
    } else if (storage_is_float(value.storage)) {
        push(builder, value);
        convert_float_to_integer(builder, to, overflow != OVERFLOW_IGNORED);
    } else {
        convert_integer(builder, value, to, overflow);
    }
}

void import_unsigned_to_float(Builder *builder, Storage to) {
    Value value = pop_number(builder);
    if (value.storage == STORAGE_I4) {
        push_scalar(builder,
                    emit_operation(builder, OP_INT_TO_FLOAT, to, widen(builder, value, STORAGE_I8, true), NULL));
        return;
    }
    push(builder, value);
    if (!storage_is_float(value.storage))
        call_known(builder, conversions, to == STORAGE_R4 ? "UInt64ToSingle" : "UInt64ToDouble", 1, NULL);
}

void import_finite_check(Builder *builder) {
    Value value = pop_number(builder);
    push(builder, value);
    push(builder, value);
    call_known(builder, conversions, "CheckFinite", 1, NULL);
}
