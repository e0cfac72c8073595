// Unsafe, atomics, and the accessors of strings, spans and arrays.
#include "frontend/import/arithmetic.h"
#include "frontend/import/arrays.h"
#include "frontend/import/disguises.h"
#include "frontend/import/objects.h"
#include "frontend/import/raw-memory.h"
#include "frontend/intrinsics/intrinsics.h"
#include "frontend/intrinsics/vector-calls.h"
#include "frontend/load/definitions.h"
#include "frontend/load/type-layout.h"
#include "frontend/load/types.h"

static void push_address(Builder *builder, const Method *method, Location *address) {
    push(builder, (Value){.storage = method->result->storage, .parts = {address}});
}

// What a parameter or a result gives access to. Null for a pointer, which may lead to anything.
static Type *viewed_type(Type *type) {
    return type->kind == TYPE_BYREF ? type->element : type->kind == TYPE_POINTER ? NULL : type;
}

// Unsafe.As and its like. The location keeps the type that it really has. The type that the program claims is kept only
// for an array, where it picks the code for the elements.
static bool reinterpret(Builder *builder, Method *method, int detail) {
    (void)detail;
    Type *result = method->result;
    Type *from = result->storage == STORAGE_REF ? peek(builder, 0)->type : viewed_type(method->parameters.items[0]);
    if (viewed_type(result)) note_reinterpretation(builder, from, viewed_type(result));
    // What is written through the new view is read through the old.
    if (from && result->kind == TYPE_BYREF) note_reinterpretation(builder, result->element, from);
    push(builder, (Value){.storage = result->storage,
                          .type = result->kind == TYPE_VECTOR ? result : NULL,
                          .parts = {pop_scalar(builder, result->storage)}});
    return true;
}

static bool move_address(Builder *builder, Method *method, Opcode op, uint32_t scale) {
    Location *count = pop_scalar(builder, STORAGE_I8);
    if (scale != 1) count = emit_operation(builder, OP_MUL, STORAGE_I8, count, integer(builder, STORAGE_I8, scale));
    push_address(builder, method,
                 emit_operation(builder, op, method->result->storage, pop_scalar(builder, STORAGE_BYREF), count));
    return true;
}

static bool move_by_elements(Builder *builder, Method *method, int op) {
    return move_address(builder, method, op, size_of_type(type_argument(method)));
}

static bool move_by_bytes(Builder *builder, Method *method, int op) { return move_address(builder, method, op, 1); }

static bool byte_offset(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    Location *target = pop_scalar(builder, STORAGE_BYREF);
    push_scalar(builder, emit_operation(builder, OP_SUB, STORAGE_I8, target, pop_scalar(builder, STORAGE_BYREF)));
    return true;
}

static bool compare_addresses(Builder *builder, Method *method, int condition) {
    Location *b = method->parameters.count == 2 ? pop_scalar(builder, STORAGE_BYREF) : integer(builder, STORAGE_I8, 0);
    push_boolean(builder, emit_compare(builder, condition, pop_scalar(builder, STORAGE_BYREF), b));
    return true;
}

static bool null_address(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    push_scalar(builder, integer(builder, STORAGE_BYREF, 0));
    return true;
}

static bool read_value(Builder *builder, Method *method, int is_volatile) {
    note_reinterpretation(builder, viewed_type(method->parameters.items[0]), method->result);
    import_load_indirect(builder, method->result, is_volatile);
    return true;
}

static bool write_value(Builder *builder, Method *method, int is_volatile) {
    import_store_indirect(builder, method->parameters.items[1], is_volatile);
    return true;
}

typedef enum Opcodes { COPY_OBJECT, COPY_BLOCK, FILL_BLOCK, UNBOX, SIZE } Opcodes;

static bool as_opcode(Builder *builder, Method *method, int opcode) {
    switch ((Opcodes)opcode) {
    case COPY_OBJECT: import_copy_object(builder, type_argument(method)); break;
    case COPY_BLOCK: import_copy_block(builder); break;
    case FILL_BLOCK: import_fill_block(builder); break;
    case UNBOX: import_unbox(builder, type_argument(method)); break;
    case SIZE: push_scalar(builder, integer(builder, STORAGE_I4, size_of_type(type_argument(method)))); break;
    }
    return true;
}

static bool bit_cast(Builder *builder, Method *method, int detail) {
    (void)detail;
    Type *from = method->parameters.items[0];
    Type *to = method->result;
    note_reinterpretation(builder, from, to);
    if (from->kind != TYPE_VALUE || to->kind != TYPE_VALUE || size_of_type(from) != size_of_type(to)) return false;
    if (from == to) return true;
    if (from->storage == STORAGE_STRUCT || to->storage == STORAGE_STRUCT) return reinterpret_vector(builder, method);
    Location *bits = pop_scalar(builder, from->storage);
    if (storage_is_float(from->storage) != storage_is_float(to->storage))
        bits = emit_operation(builder, OP_BITCAST, to->storage, bits, NULL);
    push_scalar(builder, bits);
    static const ElementCode codes[STORAGE_COUNT] = {
        [STORAGE_I1] = ELEMENT_I1, [STORAGE_U1] = ELEMENT_U1, [STORAGE_I2] = ELEMENT_I2, [STORAGE_U2] = ELEMENT_U2};
    if (codes[to->storage] && to->storage != from->storage)
        import_conversion(builder, codes[to->storage], OVERFLOW_IGNORED);
    return true;
}

static bool atomic(Builder *builder, Method *method, int op) {
    Storage storage = method->result->storage;
    if (storage != STORAGE_U1 && storage != STORAGE_U2 && storage != STORAGE_I4 && storage != STORAGE_I8 &&
        storage != STORAGE_REF)
        return false;
    Location *sources[3] = {0};
    for (uint32_t i = method->parameters.count; i--;) sources[i] = pop_scalar(builder, i ? storage : STORAGE_BYREF);
    emit_null_check(builder, sources[0]);
    Value old = new_holder(builder, method->result);
    emit(builder, op, old.parts[0], method->parameters.count, sources)->access = storage;
    push(builder, old);
    return true;
}

static bool effect(Builder *builder, Method *method, int op) {
    if (!method->parameters.count)
        emit(builder, op, NULL, 0, NULL);
    else
        EMIT(builder, op, NULL, pop_scalar(builder, STORAGE_REF));
    return true;
}

static bool length(Builder *builder, Method *method, int detail) {
    (void)detail;
    push_scalar(builder, pop_length(builder));
    if (method->result->storage == STORAGE_I8) import_conversion(builder, ELEMENT_U8, OVERFLOW_IGNORED);
    return true;
}

static bool character(Builder *builder, Method *method, int detail) {
    (void)detail;
    Location *index = pop_scalar(builder, STORAGE_I4);
    Location *text = pop_scalar(builder, STORAGE_REF);
    push_scalar(builder, text);
    emit_bounds_check(builder, index, pop_length(builder));
    Location place = {.kind = LOCATION_ELEMENT, .base = text, .index = index, .scale = 2, .offset = STRING_DATA_OFFSET};
    push(builder, load(builder, place, method->result));
    return true;
}

// A span is an address and then a length.
static bool span_element(Builder *builder, Method *method, int detail) {
    (void)detail;
    Location *index = pop_scalar(builder, STORAGE_I4);
    Value span = load(builder, place_at(builder, pop_scalar(builder, STORAGE_BYREF)), method->owner);
    emit_bounds_check(builder, index, span.parts[1]);
    push_scalar(builder, span.parts[0]);
    push_scalar(builder, emit_operation(builder, OP_EXTEND_U4, STORAGE_I8, index, NULL));
    return move_by_elements(builder, method, OP_ADD);
}

static bool span_length(Builder *builder, Method *method, int detail) {
    (void)detail;
    push_scalar(builder, load(builder, place_at(builder, pop_scalar(builder, STORAGE_BYREF)), method->owner).parts[1]);
    return true;
}

static bool vector_data(Builder *builder, Method *method, int detail) {
    (void)detail;
    if (!method->arguments.count) return false;
    Location *array = pop_scalar(builder, STORAGE_REF);
    emit_null_check(builder, array);
    push_scalar(builder, emit_offset(builder, array, VECTOR_DATA_OFFSET));
    return true;
}

static bool initialize_array(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    Field *field = peek(builder, 0)->field;
    if (!field) return false;
    pop(builder);
    const Value *array = peek(builder, 0);
    Location source = static_place(builder, field);
    uint32_t size = size_of_type(field->type);
    if (array->length && array->length->kind == LOCATION_INTEGER && !(array->type->flags & TYPE_HAS_REFERENCES) &&
        array->length->integer == size / size_of_type(array->type->element) &&
        size % size_of_type(array->type->element) == 0) {
        Location target = {
            .kind = LOCATION_INDIRECT, .base = pop_scalar(builder, STORAGE_REF), .offset = VECTOR_DATA_OFFSET};
        store(builder, target, field->type, load(builder, source, field->type));
        return true;
    }
    push_scalar(builder, address_of(builder, source));
    push_scalar(builder, integer(builder, STORAGE_I8, size));
    call_known(builder, "Pencil.ImportedArrays", "Initialize", 3, NULL);
    return true;
}

static bool create_span(Builder *builder, Method *method, int detail) {
    (void)detail;
    Field *field = peek(builder, 0)->field;
    if (!field) return false;
    pop(builder);
    Value span = zero_value(builder, method->result);
    span.parts[0] = address_of(builder, static_place(builder, field));
    span.parts[1] = integer(builder, STORAGE_I4, size_of_type(field->type) / size_of_type(type_argument(method)));
    push(builder, span);
    return true;
}

static Type *vector_at(Builder *builder, uint32_t depth) {
    const Value *value = peek(builder, depth);
    bool is_vector = !value->boxed && value->type && value->type->kind == TYPE_VECTOR;
    return is_vector && value->type->element->kind != TYPE_POINTER &&
                   value->type->element->kind != TYPE_FUNCTION_POINTER
               ? value->type
               : NULL;
}

static bool copy_array(Builder *builder, Method *method, int detail) {
    (void)detail;
    uint32_t count = method->parameters.count;
    if ((count != 3 && count != 5) || LAST(&method->parameters)->storage != STORAGE_I4) return false;
    Type *from = vector_at(builder, count - 1);
    if (!from || from != vector_at(builder, count / 2)) return false;
    call_known(builder, "Pencil.Arrays", count == 3 ? "CopyPrefix" : "Copy", count, from->element);
    return true;
}

#define UNSAFE "System.Runtime.CompilerServices.Unsafe"
#define HELPERS "System.Runtime.CompilerServices.RuntimeHelpers"
#define INTERLOCKED "System.Threading.Interlocked"

const Intrinsic memory_intrinsics[] = {
    {UNSAFE, "As", 1, reinterpret, 0},
    {UNSAFE, "AsRef", 1, reinterpret, 0},
    {UNSAFE, "AsPointer", 1, reinterpret, 0},
    {UNSAFE, "Add", 2, move_by_elements, OP_ADD},
    {UNSAFE, "Subtract", 2, move_by_elements, OP_SUB},
    {UNSAFE, "AddByteOffset", 2, move_by_bytes, OP_ADD},
    {UNSAFE, "SubtractByteOffset", 2, move_by_bytes, OP_SUB},
    {UNSAFE, "ByteOffset", 2, byte_offset, 0},
    {UNSAFE, "AreSame", 2, compare_addresses, CONDITION_EQ},
    {UNSAFE, "IsAddressLessThan", 2, compare_addresses, CONDITION_ULT},
    {UNSAFE, "IsAddressGreaterThan", 2, compare_addresses, CONDITION_UGT},
    {UNSAFE, "IsAddressLessThanOrEqualTo", 2, compare_addresses, CONDITION_ULE},
    {UNSAFE, "IsAddressGreaterThanOrEqualTo", 2, compare_addresses, CONDITION_UGE},
    {UNSAFE, "IsNullRef", 1, compare_addresses, CONDITION_EQ},
    {UNSAFE, "NullRef", 0, null_address, 0},
    {UNSAFE, "Read", 1, read_value, false},
    {UNSAFE, "ReadUnaligned", 1, read_value, false},
    {UNSAFE, "Write", 2, write_value, false},
    {UNSAFE, "WriteUnaligned", 2, write_value, false},
    {UNSAFE, "Copy", 2, as_opcode, COPY_OBJECT},
    {UNSAFE, "CopyBlock", 3, as_opcode, COPY_BLOCK},
    {UNSAFE, "CopyBlockUnaligned", 3, as_opcode, COPY_BLOCK},
    {UNSAFE, "InitBlock", 3, as_opcode, FILL_BLOCK},
    {UNSAFE, "InitBlockUnaligned", 3, as_opcode, FILL_BLOCK},
    {UNSAFE, "Unbox", 1, as_opcode, UNBOX},
    {UNSAFE, "SizeOf", 0, as_opcode, SIZE},
    {UNSAFE, "SkipInit", 1, fold_call, 0},
    {UNSAFE, "BitCast", 1, bit_cast, 0},
    {INTERLOCKED, "Exchange", 2, atomic, OP_EXCHANGE},
    {INTERLOCKED, "ExchangeObject", 2, atomic, OP_EXCHANGE},
    {INTERLOCKED, "ExchangeAdd", 2, atomic, OP_EXCHANGE_ADD},
    {INTERLOCKED, "CompareExchange", 3, atomic, OP_COMPARE_EXCHANGE},
    {INTERLOCKED, "CompareExchangeObject", 3, atomic, OP_COMPARE_EXCHANGE},
    {INTERLOCKED, "MemoryBarrier", 0, effect, OP_FENCE},
    {"System.Threading.Volatile", "Read", 1, read_value, true},
    {"System.Threading.Volatile", "Write", 2, write_value, true},
    {"System.Threading.Volatile", "ReadBarrier", 0, effect, OP_ORDER},
    {"System.Threading.Volatile", "WriteBarrier", 0, effect, OP_ORDER},
    {"System.Threading.Thread", "FastPollGC", 0, fold_call, 0},
    {"System.GC", "KeepAlive", 1, effect, OP_KEEP_ALIVE},
    {"System.String", "get_Length", 0, length, 0},
    {"System.String", "get_Chars", 1, character, 0},
    {"System.Array", "get_Length", 0, length, 0},
    {"System.Array", "get_LongLength", 0, length, 0},
    {"System.Array", "get_NativeLength", 0, length, 0},
    {"System.Array", "Copy", ANY_COUNT, copy_array, 0},
    {"System.Span`1", "get_Item", 1, span_element, 0},
    {"System.ReadOnlySpan`1", "get_Item", 1, span_element, 0},
    {"System.Span`1", "get_Length", 0, span_length, 0},
    {"System.ReadOnlySpan`1", "get_Length", 0, span_length, 0},
    {"System.Runtime.InteropServices.MemoryMarshal", "GetArrayDataReference", 1, vector_data, 0},
    {HELPERS, "InitializeArray", 2, initialize_array, 0},
    {HELPERS, "CreateSpan", 1, create_span, 0},
    {HELPERS, "IsKnownConstant", 1, fold_call, false},
    {0},
};
