// The classes of System.Runtime.Intrinsics.X86 that x86-64-v3 has. A method that is not in the table here is the
// instruction that ir/vector-opcodes.h gives for its name and its lanes.
#include "frontend/intrinsics/vector-calls.h"
#include "frontend/load/definitions.h"

static uint32_t last_byte(const VectorCall *call) { return (uint8_t)call->arguments[call->count - 1]->integer; }

// A conversion reads as many lanes as it gives.
static Location *load_for_conversion(const VectorCall *call, Lane from) {
    uint32_t size = lane_count(call) * lane_size(from);
    if (size > 2)
        return load_through(call, call->arguments[0], size == 4 ? STORAGE_R4 : size == 8 ? STORAGE_R8 : STORAGE_V16);
    return BUILD(&call->out, OP_BITCAST, STORAGE_R4, load_through(call, call->arguments[0], STORAGE_U2));
}

enum { NO_BYTE = -1 };

// A scalar operation with one argument takes the other lanes of its result from that argument too.
static Location *instruction_with(const VectorCall *call, VectorOperation operation, int byte) {
    Location *sources[4] = {call->arguments[0], call->arguments[1], call->arguments[2]};
    Lane lane = call->lane;
    if (!strcmp(call->kinds, "p") && find_lane_of(call->method->parameters.items[0], &lane))
        sources[0] = load_for_conversion(call, lane);
    Opcode op = find_vector_opcode(operation, lane);
    if (!op) return NULL;
    uint32_t count = (uint32_t)opcode_source_count(op);
    if (call->count + (byte != NO_BYTE) < count) sources[1] = sources[0];
    if (byte != NO_BYTE) sources[count - 1] = build_byte(&call->out, (uint32_t)byte);
    Location *result = build_instruction(&call->out, op, call->result, count, sources);
    return result ? result : sources[0];
}

static Location *one_instruction(VectorCall *call, int operation) { return instruction_with(call, operation, NO_BYTE); }

static Location *round_lanes(VectorCall *call, int mode) {
    return instruction_with(call, strstr(call->method->name, "Scalar") ? VECTOR_ROUND_SCALAR : VECTOR_ROUND, mode);
}

static Location *duplicate(VectorCall *call, int selector) {
    return instruction_with(call, VECTOR_PERMUTE, call->lane == LANE_R8 ? 0 : selector);
}

static Location *swapped(VectorCall *call, int op) {
    return BUILD(&call->out, op, call->result, call->arguments[1], call->arguments[0]);
}

static Location *in_order(VectorCall *call, int op) {
    return build_instruction(&call->out, op, call->result, call->count, call->arguments);
}

static Location *shift(VectorCall *call, int operation) {
    if (call->kinds[1] == 'v') return one_instruction(call, operation);
    _Static_assert(VECTOR_SHL_CONSTANT == VECTOR_SHL + 1 && VECTOR_SHR_CONSTANT == VECTOR_SHR + 1 &&
                       VECTOR_USHR_CONSTANT == VECTOR_USHR + 1,
                   "each shift by a constant follows its other form");
    if (call->arguments[1]->kind == LOCATION_INTEGER)
        return instruction_with(call, operation + 1, (int)last_byte(call));
    Location *zero = build_byte(&call->out, 0);
    Location *count = BUILD(&call->out, OP_VECTOR_OF, STORAGE_V16, call->arguments[1], zero, zero, zero);
    return build_operation(&call->out, operation, call->lane, call->arguments[0], count);
}

static bool take_prefix(const char **text, const char *prefix) {
    bool has_it = !strncmp(*text, prefix, strlen(prefix));
    if (has_it) *text += strlen(prefix);
    return has_it;
}

static Location *compare(VectorCall *call, int detail) {
    (void)detail;
    static const struct {
        const char *name;
        uint8_t predicate;
        Condition condition;
    } relations[] = {{"Equal", 0, CONDITION_EQ},
                     {"LessThan", 1, CONDITION_LT},
                     {"LessThanOrEqual", 2, CONDITION_LE},
                     {"Unordered", 3, CONDITION_COUNT},
                     {"NotEqual", 4, CONDITION_NE},
                     {"NotLessThan", 5, CONDITION_UGE},
                     {"NotLessThanOrEqual", 6, CONDITION_UGT},
                     {"Ordered", 7, CONDITION_COUNT},
                     {"NotGreaterThanOrEqual", 9, CONDITION_ULT},
                     {"NotGreaterThan", 10, CONDITION_ULE},
                     {"GreaterThanOrEqual", 13, CONDITION_GE},
                     {"GreaterThan", 14, CONDITION_GT}};
    const char *name = call->method->name + strlen("Compare");
    VectorOperation operation = take_prefix(&name, "Scalar") ? VECTOR_COMPARE_SCALAR : VECTOR_COMPARE;
    if (!*name) return instruction_with(call, operation, (int)last_byte(call) % 32);
    // The ordered and the unordered comparison differ only in a flag that .NET never reads.
    if (call->result == STORAGE_I4 && !take_prefix(&name, "Ordered")) take_prefix(&name, "Unordered");
    for (size_t i = 0; i < COUNT_OF(relations); i++) {
        if (strcmp(name, relations[i].name) != 0) continue;
        if (!lane_is_float(call->lane))
            return build_comparison(&call->out, relations[i].condition, call->lane, call->arguments[0],
                                    call->arguments[1]);
        if (call->result != STORAGE_I4) return instruction_with(call, operation, relations[i].predicate);
        Location *a = build_lane(&call->out, call->lane, call->arguments[0], 0);
        return emit_compare(call->builder, relations[i].condition, a,
                            build_lane(&call->out, call->lane, call->arguments[1], 0));
    }
    return NULL;
}

static Location *test_neither(VectorCall *call, int detail) {
    (void)detail;
    Location *zero = one_instruction(call, VECTOR_TEST_Z);
    Location *either = BUILD(&call->out, OP_OR, STORAGE_I4, zero, one_instruction(call, VECTOR_TEST_C));
    return emit_compare(call->builder, CONDITION_EQ, either, build_byte(&call->out, 0));
}

// Lanes.

static Location *extract(VectorCall *call, int detail) {
    (void)detail;
    if (call->result == STORAGE_V16) return build_half(&call->out, call->arguments[0], last_byte(call) % 2);
    return build_lane(&call->out, call->lane, call->arguments[0], last_byte(call) % lane_count(call));
}

static Location *insert(VectorCall *call, int detail) {
    (void)detail;
    const VectorBuilder *out = &call->out;
    Location *const *arguments = call->arguments;
    uint32_t byte = last_byte(call);
    if (call->kinds[1] == 's')
        return build_with_lane(out, call->lane, arguments[0], byte % lane_count(call), arguments[1]);
    if (call->storage == STORAGE_V32) return build_with_lane(out, call->lane, arguments[0], byte % 2, arguments[1]);
    // insertps: the byte names the source's lane, the result's, and those to clear.
    Location *vector =
        build_with_lane(out, LANE_R4, arguments[0], byte >> 4 & 3, build_lane(out, LANE_R4, arguments[1], byte >> 6));
    if (byte % 16 == 0) return vector;
    return BUILD(out, OP_VBLENDPS, STORAGE_V16, vector, new_vector_constant(out->function, STORAGE_V16, 1, 0),
                 build_byte(out, byte % 16));
}

static Location *move_scalar(VectorCall *call, int detail) {
    (void)detail;
    if (call->count == 2) return instruction_with(call, VECTOR_BLEND, 1);
    Location *first = build_lane(&call->out, call->lane, call->arguments[0], 0);
    return vector_starting_with(call, &first, 1, call->lane);
}

static Location *convert_from_scalar(VectorCall *call, int detail) {
    (void)detail;
    if (call->count == 1) return vector_starting_with(call, call->arguments, 1, call->lane);
    Location *value = call->arguments[1];
    if (call->kinds[1] == 'v') value = build_lane(&call->out, call->lane == LANE_R4 ? LANE_R8 : LANE_R4, value, 0);
    value =
        BUILD(&call->out, call->kinds[1] == 'v' ? OP_FLOAT_TO_FLOAT : OP_INT_TO_FLOAT, lane_storage(call->lane), value);
    return build_with_lane(&call->out, call->lane, call->arguments[0], 0, value);
}

static Location *convert_to_scalar(VectorCall *call, int truncates) {
    Location *value = build_lane(&call->out, call->lane, call->arguments[0], 0);
    if (!lane_is_float(call->lane)) return value;
    if (!truncates) value = BUILD(&call->out, OP_ROUND, value->storage, value);
    return BUILD(&call->out, OP_FLOAT_TO_INT, call->result, value);
}

static Location *broadcast(VectorCall *call, int is_of_half) {
    Location *value = call->arguments[0];
    if (call->kinds[0] == 'p') value = load_through(call, value, is_of_half ? STORAGE_V16 : lane_storage(call->lane));
    if (is_of_half) return BUILD(&call->out, OP_VECTOR_OF, STORAGE_V32, value, value);
    return build_broadcast(&call->out, call->result, call->lane, value);
}

// Memory. An access that is said to be aligned is no different from one that is not.

typedef enum Extent { LOWER_EIGHT, UPPER_EIGHT, FIRST_LANE, WHOLE } Extent;

static Location *load_part(VectorCall *call, int extent) {
    if (extent == WHOLE) return load_through(call, call->arguments[0], call->result);
    if (extent == FIRST_LANE) {
        Location *first = load_through(call, call->arguments[0], lane_storage(call->lane));
        return vector_starting_with(call, &first, 1, call->lane);
    }
    Location *value = load_through(call, call->arguments[1], STORAGE_R8);
    return build_with_lane(&call->out, LANE_R8, call->arguments[0], (uint32_t)extent, value);
}

static Location *store_part(VectorCall *call, int extent) {
    Location *value = call->arguments[1];
    if (extent == FIRST_LANE) value = build_lane(&call->out, call->lane, value, 0);
    if (extent < FIRST_LANE) value = build_lane(&call->out, LANE_R8, value, (uint32_t)extent);
    return store_through(call, call->arguments[0], value->storage, value);
}

// One load for each lane, which few processors do faster with vpgather. A lane that the mask leaves out reads a copy
// of the first argument in its place. The library's own code takes a scale that is not a constant, or is wrong.
static Location *gather(VectorCall *call, int is_masked) {
    Builder *builder = call->builder;
    const VectorBuilder *out = &call->out;
    Location *scale = call->arguments[call->count - 1];
    Location *indexes = call->arguments[1 + is_masked];
    Lane lane;
    Lane index_lane;
    if (scale->kind != LOCATION_INTEGER || scale->integer > 8 || __builtin_popcountll((uint64_t)scale->integer) != 1 ||
        !find_lane_of(call->method->result, &lane) ||
        !find_lane_of(call->method->parameters.items[1 + is_masked], &index_lane))
        return NULL;
    Slot *kept = is_masked ? new_slot_for(builder, call->method->result) : NULL;
    if (kept) store_through(call, new_slot_address(out->function, kept, 0), call->result, call->arguments[0]);
    Location *lanes[MOST_VECTOR_ARGUMENTS];
    uint32_t size = lane_size(lane);
    uint32_t count = 0;
    for (; count < storage_size(call->result) / size && count < storage_size(indexes->storage) / lane_size(index_lane);
         count++) {
        Location *index = build_lane(out, index_lane, indexes, count);
        if (index_lane == LANE_I4) index = BUILD(out, OP_EXTEND_I4, STORAGE_I8, index);
        Location *offset = BUILD(out, OP_MUL, STORAGE_I8, index, integer(builder, STORAGE_I8, scale->integer));
        Location *address = BUILD(out, OP_ADD, STORAGE_I8, call->arguments[is_masked], offset);
        if (kept) {
            Location *mask = build_lane(out, integer_lane(size, false), call->arguments[3], count);
            address = emit_select(builder, CONDITION_LT, mask, integer(builder, mask->storage, 0), address,
                                  new_slot_address(out->function, kept, (int32_t)(count * size)));
        }
        lanes[count] = load_through(call, address, lane_storage(lane));
    }
    return vector_starting_with(call, lanes, count, lane);
}

static Location *prefetch(VectorCall *call, int level) {
    BUILD(&call->out, OP_PREFETCH, STORAGE_VOID, call->arguments[0], build_byte(&call->out, (uint32_t)level));
    return call->arguments[0];
}

static Location *fence(VectorCall *call, int detail) {
    (void)detail;
    emit(call->builder, OP_FENCE, NULL, 0, NULL);
    return build_byte(&call->out, 0);
}

// Integers.

static Location *and_not(VectorCall *call, int detail) {
    (void)detail;
    if (call->storage) return one_instruction(call, VECTOR_AND_NOT);
    return BUILD(&call->out, OP_AND, call->result, BUILD(&call->out, OP_NOT, call->result, call->arguments[0]),
                 call->arguments[1]);
}

static Location *lowest_bit(VectorCall *call, int op) {
    Location *value = call->arguments[0];
    Location *other = op == OP_NEG
                          ? BUILD(&call->out, OP_NEG, call->result, value)
                          : BUILD(&call->out, OP_ADD, call->result, value, integer(call->builder, call->result, -1));
    return BUILD(&call->out, op == OP_NEG ? OP_AND : op, call->result, value, other);
}

static Location *extended(const VectorCall *call, Location *value) {
    return value->storage == STORAGE_I4 ? emit_operation(call->builder, OP_EXTEND_U4, STORAGE_I8, value, NULL) : value;
}

static Location *bit_field(VectorCall *call, int detail) {
    (void)detail;
    if (call->count != 2) return NULL;
    if (call->result == STORAGE_I8) call->arguments[1] = extended(call, call->arguments[1]);
    return in_order(call, OP_BIT_FIELD);
}

static Location *crc(VectorCall *call, int detail) {
    (void)detail;
    Storage data = call->method->parameters.items[1]->storage;
    return in_order(call, data == STORAGE_U1 ? OP_CRC32_U1 : data == STORAGE_U2 ? OP_CRC32_U2 : OP_CRC32);
}

static Location *multiply_wide(VectorCall *call, int detail) {
    (void)detail;
    const VectorBuilder *out = &call->out;
    Location *a = extended(call, call->arguments[0]);
    Location *b = extended(call, call->arguments[1]);
    Location *product = BUILD(out, OP_MUL, STORAGE_I8, a, b);
    bool is_wide = call->result == STORAGE_I8;
    if (call->count == 3)
        store_through(call, call->arguments[2], call->result,
                      is_wide ? product : BUILD(out, OP_NARROW, STORAGE_I4, product));
    if (is_wide) return BUILD(out, OP_UMUL_HIGH, STORAGE_I8, a, b);
    return BUILD(out, OP_NARROW, STORAGE_I4, BUILD(out, OP_USHR, STORAGE_I8, product, build_byte(out, 32)));
}

typedef struct Row {
    const char *name; // A final * stands for any rest.
    VectorExpansion *expand;
    int detail;
} Row;

#define AS_ROW(name, method) {method, one_instruction, VECTOR_##name},

// The first that fits counts.
static const Row rows[] = {{"ShiftLeftLogical", shift, VECTOR_SHL},
                           {"ShiftRightLogical", shift, VECTOR_USHR},
                           {"ShiftRightArithmetic", shift, VECTOR_SHR},
                           {"Compare*", compare, 0},
                           {"TestNotZAndNotC", test_neither, 0},
                           {"RoundToNearestInteger*", round_lanes, 8},
                           {"RoundToNegativeInfinity*", round_lanes, 9},
                           {"Floor*", round_lanes, 9},
                           {"RoundToPositiveInfinity*", round_lanes, 10},
                           {"Ceiling*", round_lanes, 10},
                           {"RoundToZero*", round_lanes, 11},
                           {"RoundCurrentDirection*", round_lanes, 4},
                           {"MoveAndDuplicate", duplicate, 0},
                           {"MoveLowAndDuplicate", duplicate, 0xa0},
                           {"DuplicateEvenIndexed", duplicate, 0xa0},
                           {"MoveHighAndDuplicate", duplicate, 0xf5},
                           {"DuplicateOddIndexed", duplicate, 0xf5},
                           {"MoveHighToLow", swapped, OP_VUNPCKHPD},
                           {"MoveLowToHigh", in_order, OP_VUNPCKLPD},
                           {"MoveScalar", move_scalar, 0},
                           {"PermuteVar8x32", swapped, OP_VPERMD},
                           {"Extract", extract, 0},
                           {"ExtractVector128", extract, 0},
                           {"Insert*", insert, 0},
                           {"ConvertScalarTo*", convert_from_scalar, 0},
                           {"ConvertToInt32WithTruncation", convert_to_scalar, true},
                           {"ConvertToInt64WithTruncation", convert_to_scalar, true},
                           {"ConvertToInt*", convert_to_scalar, false},
                           {"ConvertToUInt*", convert_to_scalar, false},
                           {"ConvertToVector256Int16", one_instruction, VECTOR_TO_INT16},
                           {"ConvertToVector256Int32", one_instruction, VECTOR_TO_INT32},
                           {"ConvertToVector256Int32WithTruncation", one_instruction, VECTOR_TRUNCATE_TO_INT32},
                           {"ConvertToVector256Int64", one_instruction, VECTOR_TO_INT64},
                           {"ConvertToVector256Single", one_instruction, VECTOR_TO_SINGLE},
                           {"ConvertToVector256Double", one_instruction, VECTOR_TO_DOUBLE},
                           {"BroadcastScalarTo*", broadcast, false},
                           {"LoadAndDuplicateToVector128", broadcast, false},
                           {"BroadcastVector128ToVector256", broadcast, true},
                           {"LoadFence", fence, 0},
                           {"StoreFence", fence, 0},
                           {"MemoryFence", fence, 0},
                           {"LoadLow", load_part, LOWER_EIGHT},
                           {"LoadHigh", load_part, UPPER_EIGHT},
                           {"LoadScalarVector128", load_part, FIRST_LANE},
                           {"Load*", load_part, WHOLE},
                           {"StoreLow", store_part, LOWER_EIGHT},
                           {"StoreHigh", store_part, UPPER_EIGHT},
                           {"StoreScalar", store_part, FIRST_LANE},
                           {"Store", store_part, WHOLE},
                           {"StoreAligned", store_part, WHOLE},
                           {"StoreNonTemporal", store_part, WHOLE},
                           {"GatherVector*", gather, false},
                           {"GatherMaskVector*", gather, true},
                           {"PrefetchNonTemporal", prefetch, 0},
                           {"Prefetch0", prefetch, 1},
                           {"Prefetch1", prefetch, 2},
                           {"Prefetch2", prefetch, 3},
                           {"AndNot", and_not, 0},
                           {"ExtractLowestSetBit", lowest_bit, OP_NEG},
                           {"GetMaskUpToLowestSetBit", lowest_bit, OP_XOR},
                           {"ResetLowestSetBit", lowest_bit, OP_AND},
                           {"BitFieldExtract", bit_field, 0},
                           {"ZeroHighBits", in_order, OP_LOW_BITS},
                           {"ParallelBitDeposit", in_order, OP_DEPOSIT_BITS},
                           {"ParallelBitExtract", in_order, OP_GATHER_BITS},
                           {"TrailingZeroCount", in_order, OP_TRAILING_ZEROS},
                           {"LeadingZeroCount", in_order, OP_LEADING_ZEROS},
                           {"PopCount", in_order, OP_POP_COUNT},
                           {"MultiplyNoFlags", multiply_wide, 0},
                           {"Crc32", crc, 0},
                           VECTOR_OPERATIONS(AS_ROW)};

static const Row *find_row(const char *name) {
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        size_t stem = strcspn(row->name, "*");
        if (!strncmp(name, row->name, stem) && (row->name[stem] || !name[stem])) return row;
    }
    return NULL;
}

// The immediate byte is part of the instruction. If it is not a constant, there has to be one instruction for each
// value.
static Location *expand_for_each_byte(VectorCall *call, const Row *row) {
    Builder *builder = call->builder;
    Block *top = builder->block;
    Block *done = new_block(builder);
    Location *result = temporary(builder, call->result, NULL);
    EMIT(builder, OP_SWITCH, NULL, call->arguments[call->count - 1]);
    for (uint32_t successor = 0; successor <= UINT8_MAX; successor++) {
        start_block(builder, call->out.block = function_add_block(builder->function, top->handler));
        PUSH(&builder->function->arena, &top->successors, builder->block);
        call->arguments[call->count - 1] = build_byte(&call->out, (uint8_t)(successor - 1));
        EMIT(builder, OP_MOVE, result, row->expand(call, row->detail));
        emit_jump(builder, done);
    }
    start_block(builder, done);
    return emit_copy(builder, result, NULL);
}

static bool expand(Builder *builder, Method *method, int detail) {
    (void)detail;
    const Row *row = find_row(method->name);
    VectorCall call;
    if (!begin_vector_call(&call, builder, method)) return false;
    bool needs_constant = call.storage && call.count > 1 && LAST(&method->parameters)->storage == STORAGE_U1 &&
                          row->expand != shift && row->expand != gather;
    if (needs_constant && call.arguments[call.count - 1]->kind != LOCATION_INTEGER)
        return method == builder->method && end_vector_call(&call, expand_for_each_byte(&call, row));
    if (needs_constant) call.arguments[call.count - 1] = build_byte(&call.out, last_byte(&call));
    return end_vector_call(&call, row->expand(&call, row->detail));
}

const Intrinsic *find_x86_intrinsic(const MethodDefinition *method) {
    static const char *const classes[] = {"Sse",  "Sse2", "Sse3", "Ssse3", "Sse41", "Sse42", "Avx",
                                          "Avx2", "Fma",  "Bmi1", "Bmi2",  "Lzcnt", "Popcnt"};
    static const Intrinsic supported = {.expand = fold_call, .detail = true};
    static const Intrinsic instruction = {.expand = expand};
    const Type *type = method->owner->type;
    if (type->enclosing && !strcmp(type->name, "X64")) type = type->enclosing;
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (!type_is_known(type, "System.Runtime.Intrinsics.X86", classes[i])) continue;
        if (!strcmp(method->name, "get_IsSupported")) return &supported;
        return find_row(method->name) ? &instruction : NULL;
    }
    return NULL;
}
