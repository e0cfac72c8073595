// Vector128, Vector256 and Vector<T>. The methods that are not here are built on those that are, or run lane by lane.
#include "frontend/intrinsics/vector-calls.h"
#include "frontend/load/definitions.h"
#include "frontend/load/type-layout.h"

static Location *constant(const VectorCall *call, uint64_t bits) {
    return new_vector_constant(call->out.function, call->storage, lane_size(call->lane), bits);
}

static Location *number(const VectorCall *call, uint32_t value) {
    Storage storage = lane_storage(call->lane);
    return lane_is_float(call->lane) ? new_float(call->out.function, storage, value)
                                     : new_integer(call->out.function, storage, value);
}

// Where the argument is a number, this gives a vector with that number in each lane.
static Location *operand(const VectorCall *call, uint32_t index) {
    Location *argument = call->arguments[index];
    return call->kinds[index] == 's' ? build_broadcast(&call->out, call->storage, call->lane, argument) : argument;
}

typedef enum Property { COUNT, ZERO, ONE, ALL_BITS, INDICES } Property;

static Location *property(VectorCall *call, int which) {
    Location *lanes[MOST_VECTOR_ARGUMENTS];
    switch ((Property)which) {
    case COUNT: return build_byte(&call->out, lane_count(call));
    case ZERO: return constant(call, 0);
    case ONE: return constant(call, (uint64_t)number(call, 1)->integer);
    case ALL_BITS: return constant(call, UINT64_MAX);
    case INDICES: break;
    }
    for (uint32_t i = 0; i < lane_count(call); i++) lanes[i] = number(call, i);
    return vector_starting_with(call, lanes, lane_count(call), call->lane);
}

static Location *create(VectorCall *call, int detail) {
    (void)detail;
    if (strspn(call->kinds, "s") != call->count && strspn(call->kinds, "v") != call->count) return NULL;
    if (call->count > 1) return build_instruction(&call->out, OP_VECTOR_OF, call->result, call->count, call->arguments);
    if (call->kinds[0] == 's') return operand(call, 0);
    return BUILD(&call->out, OP_VECTOR_OF, call->result, call->arguments[0], call->arguments[0]);
}

static Location *create_scalar(VectorCall *call, int detail) {
    (void)detail;
    return vector_starting_with(call, call->arguments, 1, call->lane);
}

// The address may be followed by a count of lanes.
static Location *address_from(const VectorCall *call, uint32_t index) {
    Location *address = call->arguments[index];
    if (index + 1 == call->count) return address;
    Location *size = integer(call->builder, STORAGE_I8, lane_size(call->lane));
    Location *offset = emit_operation(call->builder, OP_MUL, STORAGE_I8, call->arguments[index + 1], size);
    return emit_operation(call->builder, OP_ADD, STORAGE_BYREF, address, offset);
}

static Location *load_all(VectorCall *call, int detail) {
    (void)detail;
    return load_through(call, address_from(call, 0), call->storage);
}

static Location *store_all(VectorCall *call, int detail) {
    (void)detail;
    return store_through(call, address_from(call, 1), call->storage, call->arguments[0]);
}

// For an index that is not a constant within range, the library goes through memory or throws.
static Location *element(VectorCall *call, int detail) {
    (void)detail;
    Location *index = call->count > 1 ? call->arguments[1] : build_byte(&call->out, 0);
    if (index->kind != LOCATION_INTEGER || (uint64_t)index->integer >= lane_count(call)) return NULL;
    Location *vector = call->arguments[0];
    if (call->kinds[0] == 'p') vector = load_through(call, vector, call->storage);
    if (call->count < 3) return build_lane(&call->out, call->lane, vector, (uint32_t)index->integer);
    return build_with_lane(&call->out, call->lane, vector, (uint32_t)index->integer, call->arguments[2]);
}

static Location *half(VectorCall *call, int index) {
    if (call->count == 1) return build_half(&call->out, call->arguments[0], (uint32_t)index);
    return build_with_lane(&call->out, call->lane, call->arguments[0], (uint32_t)index, call->arguments[1]);
}

static Location *one_instruction(VectorCall *call, int operation) {
    Opcode op = find_vector_opcode(operation, call->lane);
    if (!op) return NULL;
    for (uint32_t i = 0; i < call->count; i++) call->arguments[i] = operand(call, i);
    return build_instruction(&call->out, op, call->storage, call->count, call->arguments);
}

static Location *multiply(VectorCall *call, int then_adds) {
    Location *a = operand(call, 0);
    Location *product = build_product(&call->out, call->lane, a, operand(call, 1));
    return then_adds ? build_reduction(&call->out, VECTOR_ADD, call->lane, product) : product;
}

static Location *and_not(VectorCall *call, int detail) {
    (void)detail;
    return build_operation(&call->out, VECTOR_AND_NOT, call->lane, call->arguments[1], call->arguments[0]);
}

static Location *select_bits(VectorCall *call, int detail) {
    (void)detail;
    Location *const *arguments = call->arguments;
    Location *chosen = build_operation(&call->out, VECTOR_AND, call->lane, arguments[0], arguments[1]);
    Location *others = build_operation(&call->out, VECTOR_AND_NOT, call->lane, arguments[0], arguments[2]);
    return build_operation(&call->out, VECTOR_OR, call->lane, chosen, others);
}

static Location *unary(VectorCall *call, int op) {
    Location *vector = call->arguments[0];
    switch (op) {
    case OP_NOT: return build_not(&call->out, vector);
    case OP_NEG: return build_negation(&call->out, call->lane, vector);
    case OP_ABS: return build_absolute(&call->out, call->lane, vector);
    case OP_ADD: return build_reduction(&call->out, VECTOR_ADD, call->lane, vector);
    default: return build_rounding(&call->out, op, call->lane, vector);
    }
}

static Location *native_extreme(VectorCall *call, int operation) {
    return build_extreme(&call->out, operation, call->lane, call->arguments[0], call->arguments[1]);
}

// The library itself takes care of NaN and of the sign of zero.
static Location *extreme(VectorCall *call, int operation) {
    return lane_is_float(call->lane) ? NULL : native_extreme(call, operation);
}

static Location *shift(VectorCall *call, int op) {
    return build_shift(&call->out, op, call->lane, call->arguments[0], call->arguments[1]);
}

static Location *sign_bits(VectorCall *call, int detail) {
    (void)detail;
    return build_sign_bits(&call->out, call->lane, call->arguments[0]);
}

static Location *compare(VectorCall *call, int condition) {
    return build_comparison(&call->out, condition, call->lane, call->arguments[0], call->arguments[1]);
}

static Location *holds_of_any(VectorCall *call, int condition) {
    Location *bits = build_sign_bits(&call->out, LANE_U1, compare(call, condition));
    return emit_compare(call->builder, CONDITION_NE, bits, build_byte(&call->out, 0));
}

static Location *holds_of_all(VectorCall *call, int condition) {
    if (condition == CONDITION_EQ && !lane_is_float(call->lane)) {
        Location *difference = one_instruction(call, VECTOR_XOR);
        return BUILD(&call->out, OP_VPTEST_Z, STORAGE_I4, difference, difference);
    }
    Location *bits = build_sign_bits(&call->out, LANE_U1, compare(call, condition));
    return emit_compare(call->builder, CONDITION_EQ, bits,
                        integer(call->builder, STORAGE_I4, UINT32_MAX >> (32 - storage_size(call->storage))));
}

static Location *differ(VectorCall *call, int detail) {
    (void)detail;
    return emit_compare(call->builder, CONDITION_EQ, holds_of_all(call, CONDITION_EQ), build_byte(&call->out, 0));
}

static Location *shuffle(VectorCall *call, int is_checked) {
    return build_shuffle(&call->out, call->lane, call->arguments[0], call->arguments[1], is_checked);
}

static Location *widen(VectorCall *call, int is_upper) {
    return build_widening(&call->out, call->lane, call->arguments[0], is_upper);
}

static Location *narrow(VectorCall *call, int saturates) {
    bool clamps = saturates && !lane_is_float(call->lane);
    return (clamps ? build_saturation : build_narrowing)(&call->out, call->lane, call->arguments[0],
                                                         call->arguments[1]);
}

// The processor converts both NaN and a number that is too large to the least integer. .NET wants zero for the first,
// and the greatest integer for the second.
static Location *convert_saturating(VectorCall *call, int detail) {
    enum { TWO_TO_THE_31 = 0x4f000000 };
    (void)detail;
    const VectorBuilder *out = &call->out;
    Location *vector = call->arguments[0];
    Location *is_number = build_comparison(out, CONDITION_EQ, LANE_R4, vector, vector);
    Location *converted =
        BUILD(out, OP_VCVTTPS2DQ, call->storage, BUILD(out, OP_VANDPS, call->storage, vector, is_number));
    Location *is_too_much = build_comparison(out, CONDITION_GE, LANE_R4, vector, constant(call, TWO_TO_THE_31));
    return BUILD(out, OP_VPXOR, call->storage, converted, is_too_much);
}

typedef struct Row {
    const char *names; // Each has a space before and after it.
    const char *kinds; // Likewise, of the arguments as in VectorCall. Null allows all.
    VectorExpansion *expand;
    int detail;
} Row;

#define COMPARISON(name, condition)                                                                   \
    {" " name " ", " vv ", compare, condition}, {" " name "Any ", " vv ", holds_of_any, condition}, { \
        " " name "All ", " vv ", holds_of_all, condition                                              \
    }

static const Row rows[] = {
    {" get_Count get_ElementCount ", "  ", property, COUNT},
    {" get_Zero ", "  ", property, ZERO},
    {" get_One ", "  ", property, ONE},
    {" get_AllBitsSet ", "  ", property, ALL_BITS},
    {" get_Indices ", "  ", property, INDICES},
    {" Create ", NULL, create, 0},
    {" CreateScalar CreateScalarUnsafe ", " s ", create_scalar, 0},
    {" Load LoadUnsafe LoadAligned LoadAlignedNonTemporal ", " p ps ", load_all, 0},
    {" Store StoreUnsafe StoreAligned StoreAlignedNonTemporal ", " vp vps ", store_all, 0},
    {" GetElement WithElement ToScalar get_Item ", " v vs vss ps ", element, 0},
    {" GetLower WithLower ", " v vv ", half, 0},
    {" GetUpper WithUpper ", " v vv ", half, 1},
    {" op_Addition Add ", " vv ", one_instruction, VECTOR_ADD},
    {" op_Subtraction Subtract ", " vv ", one_instruction, VECTOR_SUBTRACT},
    {" op_Division Divide ", " vv vs ", one_instruction, VECTOR_DIVIDE},
    {" op_BitwiseAnd BitwiseAnd ", " vv ", one_instruction, VECTOR_AND},
    {" op_BitwiseOr BitwiseOr ", " vv ", one_instruction, VECTOR_OR},
    {" op_ExclusiveOr Xor ", " vv ", one_instruction, VECTOR_XOR},
    {" AddSaturate ", " vv ", one_instruction, VECTOR_ADD_SATURATE},
    {" SubtractSaturate ", " vv ", one_instruction, VECTOR_SUBTRACT_SATURATE},
    {" Sqrt SquareRoot ", " v ", one_instruction, VECTOR_SQRT},
    {" FusedMultiplyAdd MultiplyAddEstimate ", " vvv ", one_instruction, VECTOR_MULTIPLY_ADD},
    {" ShiftLeft ", " vv ", one_instruction, VECTOR_SHL_VARIABLE},
    {" ConvertToSingle ", " v ", one_instruction, VECTOR_TO_SINGLE},
    {" ConvertToInt32Native ", " v ", one_instruction, VECTOR_TRUNCATE_TO_INT32},
    {" ConvertToInt32 ", " v ", convert_saturating, 0},
    {" op_Multiply Multiply ", " vv vs sv ", multiply, false},
    {" Dot ", " vv ", multiply, true},
    {" AndNot ", " vv ", and_not, 0},
    {" ConditionalSelect ", " vvv ", select_bits, 0},
    {" op_OnesComplement OnesComplement ", " v ", unary, OP_NOT},
    {" op_UnaryNegation Negate ", " v ", unary, OP_NEG},
    {" Abs ", " v ", unary, OP_ABS},
    {" Sum ", " v ", unary, OP_ADD},
    {" Floor ", " v ", unary, OP_FLOOR},
    {" Ceiling ", " v ", unary, OP_CEILING},
    {" Truncate ", " v ", unary, OP_TRUNCATE},
    {" Round ", " v ", unary, OP_ROUND},
    {" Min MinNumber ", " vv ", extreme, VECTOR_MIN},
    {" Max MaxNumber ", " vv ", extreme, VECTOR_MAX},
    {" MinNative ", " vv ", native_extreme, VECTOR_MIN},
    {" MaxNative ", " vv ", native_extreme, VECTOR_MAX},
    {" op_LeftShift ShiftLeft ", " vs ", shift, OP_SHL},
    {" op_UnsignedRightShift ShiftRightLogical ", " vs ", shift, OP_USHR},
    {" op_RightShift ShiftRightArithmetic ", " vs ", shift, OP_SHR},
    {" ExtractMostSignificantBits ", " v ", sign_bits, 0},
    COMPARISON("Equals", CONDITION_EQ),
    COMPARISON("LessThan", CONDITION_LT),
    COMPARISON("LessThanOrEqual", CONDITION_LE),
    COMPARISON("GreaterThan", CONDITION_GT),
    COMPARISON("GreaterThanOrEqual", CONDITION_GE),
    {" op_Equality ", " vv ", holds_of_all, CONDITION_EQ},
    {" op_Inequality ", " vv ", differ, 0},
    {" Shuffle ", " vv ", shuffle, true},
    {" ShuffleNative ", " vv ", shuffle, false},
    {" WidenLower ", " v ", widen, false},
    {" WidenUpper ", " v ", widen, true},
    {" Narrow ", " vv ", narrow, false},
    {" NarrowWithSaturation ", " vv ", narrow, true},
};

// The name of an explicit implementation starts with that of its interface.
static const char *plain_name(const char *name) { return strrchr(name, '.') ? strrchr(name, '.') + 1 : name; }

static bool reinterprets(const char *name) {
    return !strncmp(name, "As", strlen("As")) || !strncmp(name, "ToVector256", strlen("ToVector256")) ||
           !strcmp(name, "op_Explicit") || !strcmp(name, "op_UnaryPlus");
}

static bool expand(Builder *builder, Method *method, int detail) {
    (void)detail;
    if (reinterprets(plain_name(method->name))) return reinterpret_vector(builder, method);
    VectorCall call;
    if (!begin_vector_call(&call, builder, method) || !call.storage) return false;
    if (method->result->storage == STORAGE_STRUCT && !vector_storage(method->result)) return false;
    const char *name = arena_format(builder->scratch, " %s ", plain_name(method->name));
    const char *kinds = arena_format(builder->scratch, " %s ", call.kinds);
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (!strstr(row->names, name) || (row->kinds && !strstr(row->kinds, kinds))) continue;
        bool shifts_unsigned = row->expand == shift && row->detail == OP_SHR && lane_is_unsigned(call.lane);
        return end_vector_call(&call, row->expand(&call, shifts_unsigned ? OP_USHR : row->detail));
    }
    return false;
}

const Intrinsic *find_portable_vector_intrinsic(const MethodDefinition *method) {
    static const Intrinsic accelerated = {.expand = fold_call, .detail = true};
    static const Intrinsic portable = {.expand = expand};
    const Type *type = method->owner->type;
    if (strncmp(type->name, "Vector", strlen("Vector")) != 0) return NULL;
    if (!vector_storage(type) && !type_is_known(type, "System.Numerics", "Vector") &&
        !type_is_known(type, "System.Runtime.Intrinsics", "Vector128") &&
        !type_is_known(type, "System.Runtime.Intrinsics", "Vector256"))
        return NULL;
    return strcmp(plain_name(method->name), "get_IsHardwareAccelerated") ? &portable : &accelerated;
}
