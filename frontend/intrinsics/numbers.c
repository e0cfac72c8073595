// Arithmetic that the processor has an instruction for.
#include "frontend/import/arithmetic.h"
#include "frontend/intrinsics/intrinsics.h"
#include "frontend/load/types.h"

static bool has_rich_arithmetic(const Builder *builder) {
    return program_target(builder->frontend->program).has_rich_arithmetic;
}

static bool float_operation(Builder *builder, Method *method, int op) {
    Storage storage = method->result->storage;
    if (!storage_is_float(storage) || (op != OP_SQRT && op != OP_ABS && !has_rich_arithmetic(builder))) return false;
    push_scalar(builder, emit_operation(builder, op, storage, pop_scalar(builder, storage), NULL));
    return true;
}

static bool multiply_add(Builder *builder, Method *method, int must_fuse) {
    if (must_fuse && !has_rich_arithmetic(builder)) return false;
    Storage storage = method->result->storage;
    Location *c = pop_scalar(builder, storage);
    Location *b = pop_scalar(builder, storage);
    Location *a = pop_scalar(builder, storage);
    push_scalar(builder,
                has_rich_arithmetic(builder)
                    ? EMIT(builder, OP_FMA, temporary(builder, storage, NULL), a, b, c)->destination
                    : emit_operation(builder, OP_ADD, storage, emit_operation(builder, OP_MUL, storage, a, b), c));
    return true;
}

// .NET promises only an estimate, so the exact result will do.
static bool reciprocal(Builder *builder, Method *method, int is_of_root) {
    Storage storage = method->result->storage;
    Location *value = pop_scalar(builder, storage);
    if (is_of_root) value = emit_operation(builder, OP_SQRT, storage, value, NULL);
    push_scalar(builder, emit_operation(builder, OP_DIV, storage, new_float(builder->function, storage, 1), value));
    return true;
}

static bool convert_natively(Builder *builder, Method *method, int detail) {
    (void)detail;
    Type *to = method->result;
    if (!type_is_primitive(to)) return false;
    if (to->element_code == ELEMENT_I4 || to->element_code == ELEMENT_I8 || to->element_code == ELEMENT_NATIVE_INT) {
        Location *value = pop_scalar(builder, method->parameters.items[0]->storage);
        push_scalar(builder, emit_operation(builder, OP_FLOAT_TO_INT, to->storage, value, NULL));
    } else {
        import_conversion(builder, to->element_code == ELEMENT_CHAR ? ELEMENT_U2 : to->element_code, OVERFLOW_IGNORED);
    }
    return true;
}

static bool count_bits(Builder *builder, Method *method, int op) {
    if (!has_rich_arithmetic(builder)) return false;
    Storage storage = method->parameters.items[0]->storage;
    push_scalar(builder, emit_operation(builder, op, storage, pop_scalar(builder, storage), NULL));
    import_conversion(builder, ELEMENT_I4, OVERFLOW_IGNORED);
    return true;
}

static bool logarithm(Builder *builder, Method *method, int detail) {
    (void)detail;
    if (!has_rich_arithmetic(builder)) return false;
    Storage storage = method->parameters.items[0]->storage;
    push_scalar(builder,
                emit_operation(builder, OP_OR, storage, pop_scalar(builder, storage), integer(builder, storage, 1)));
    count_bits(builder, method, OP_LEADING_ZEROS);
    push_scalar(builder, integer(builder, STORAGE_I4, storage_size(storage) * 8 - 1));
    import_binary(builder, OP_XOR);
    return true;
}

static bool rotate(Builder *builder, Method *method, int is_to_right) {
    (void)method;
    if (is_to_right) import_unary(builder, OP_NEG);
    import_shift(builder, OP_ROTATE_LEFT);
    return true;
}

static bool swap_bytes(Builder *builder, Method *method, int detail) {
    (void)detail;
    if (method->result->storage != STORAGE_I4 && method->result->storage != STORAGE_I8) return false;
    import_unary(builder, OP_BYTE_SWAP);
    return true;
}

static bool multiply_wide(Builder *builder, Method *method, int detail) {
    (void)detail;
    if (method->parameters.items[0] != method->parameters.items[1] ||
        method->parameters.items[0]->storage != STORAGE_I8)
        return false;
    Location *low = pop_scalar(builder, STORAGE_BYREF);
    Location *b = pop_scalar(builder, STORAGE_I8);
    Location *a = pop_scalar(builder, STORAGE_I8);
    store(builder, place_at(builder, low), method->result,
          scalar_value(emit_operation(builder, OP_MUL, STORAGE_I8, a, b)));
    Opcode high = method->result->element_code == ELEMENT_U8 ? OP_UMUL_HIGH : OP_MUL_HIGH;
    push_scalar(builder, emit_operation(builder, high, STORAGE_I8, a, b));
    return true;
}

#define BITS "System.Numerics.BitOperations"
#define MATH(name, count, expand, detail) \
    {"System.Math", name, count, expand, detail}, { "System.MathF", name, count, expand, detail }
#define FLOATS(name, count, expand, detail) \
    {"System.Double", name, count, expand, detail}, { "System.Single", name, count, expand, detail }

const Intrinsic number_intrinsics[] = {
    MATH("Sqrt", 1, float_operation, OP_SQRT),
    MATH("Abs", 1, float_operation, OP_ABS),
    MATH("Floor", 1, float_operation, OP_FLOOR),
    MATH("Ceiling", 1, float_operation, OP_CEILING),
    MATH("Truncate", 1, float_operation, OP_TRUNCATE),
    MATH("Round", 1, float_operation, OP_ROUND),
    MATH("FusedMultiplyAdd", 3, multiply_add, true),
    MATH("ReciprocalEstimate", 1, reciprocal, false),
    MATH("ReciprocalSqrtEstimate", 1, reciprocal, true),
    FLOATS("MultiplyAddEstimate", 3, multiply_add, false),
    FLOATS("ConvertToIntegerNative", 1, convert_natively, 0),
    {"System.Math", "BigMul", 3, multiply_wide, 0},
    {BITS, "PopCount", 1, count_bits, OP_POP_COUNT},
    {BITS, "LeadingZeroCount", 1, count_bits, OP_LEADING_ZEROS},
    {BITS, "TrailingZeroCount", 1, count_bits, OP_TRAILING_ZEROS},
    {BITS, "Log2", 1, logarithm, 0},
    {BITS, "RotateLeft", 2, rotate, false},
    {BITS, "RotateRight", 2, rotate, true},
    {"System.Buffers.Binary.BinaryPrimitives", "ReverseEndianness", 1, swap_bytes, 0},
    {"Pencil.Intrinsics", "TruncateToInt32", 1, convert_natively, 0},
    {"Pencil.Intrinsics", "TruncateToInt64", 1, convert_natively, 0},
    {"System.Numerics.Vector", "get_IsHardwareAccelerated", 0, fold_call, false},
    {"System.Runtime.Intrinsics.Vector64", "get_IsHardwareAccelerated", 0, fold_call, false},
    {"System.Runtime.Intrinsics.Vector128", "get_IsHardwareAccelerated", 0, fold_call, false},
    {"System.Runtime.Intrinsics.Vector256", "get_IsHardwareAccelerated", 0, fold_call, false},
    {"System.Runtime.Intrinsics.Vector512", "get_IsHardwareAccelerated", 0, fold_call, false},
    {0},
};
