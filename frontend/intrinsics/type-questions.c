// Questions about types that are known when the program is compiled, and enums without boxes.
#include "frontend/import/arithmetic.h"
#include "frontend/import/objects.h"
#include "frontend/intrinsics/intrinsics.h"
#include "frontend/load/definitions.h"
#include "frontend/load/types.h"

static void push_runtime_type(Builder *builder, Location *type) {
    push(builder, (Value){.storage = STORAGE_REF, .type = builder->frontend->program->runtime_type, .parts = {type}});
}

static bool replace_with_type(Builder *builder, Type *type) {
    pop_lazily(builder);
    push_runtime_type(builder, type ? new_type_handle(builder->function, type) : integer(builder, STORAGE_REF, 0));
    return true;
}

static bool type_of_object(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    Type *boxed = peek(builder, 0)->boxed;
    if (boxed) return replace_with_type(builder, boxed);
    Location *object = pop_scalar(builder, STORAGE_REF);
    emit_null_check(builder, object);
    Location *type = temporary(builder, STORAGE_REF, builder->frontend->program->runtime_type);
    push_runtime_type(builder, EMIT(builder, OP_TYPE_OF, type, object)->destination);
    return true;
}

static bool type_of_handle(Builder *builder, Method *method, int detail) {
    (void)detail;
    push_runtime_type(builder, pop_as(builder, method->parameters.items[0]).parts[0]);
    return true;
}

// A RuntimeType equals only itself. Other subclasses of Type may say otherwise.
static bool compare_types(Builder *builder, Method *method, int condition) {
    (void)method;
    bool is_by_identity = false;
    for (uint32_t depth = 0; depth < 2; depth++) {
        const Value *value = peek(builder, depth);
        is_by_identity |= value->storage == STORAGE_REF && (value->type == builder->frontend->program->runtime_type ||
                                                            location_is_constant(value->parts[0]));
    }
    if (!is_by_identity) return false;
    Comparison test = pop_comparison(builder, condition, false);
    push_boolean(builder, emit_compare(builder, test.condition, test.a, test.b));
    return true;
}

typedef enum Question {
    IS_VALUE_TYPE,
    IS_ENUM,
    IS_PRIMITIVE,
    IS_INTERFACE,
    IS_BYREF_LIKE,
    IS_GENERIC,
    IS_ARRAY
} Question;

static bool answer(const Type *type, Question question) {
    switch (question) {
    case IS_VALUE_TYPE: return type->kind == TYPE_VALUE;
    case IS_ENUM: return type->flags & TYPE_IS_ENUM;
    case IS_PRIMITIVE: return type_is_primitive(type);
    case IS_INTERFACE: return type->kind == TYPE_INTERFACE;
    case IS_BYREF_LIKE: return type->flags & TYPE_IS_BYREF_LIKE;
    case IS_GENERIC: return type->arguments.count && type->kind != TYPE_FUNCTION_POINTER;
    default: return type_is_array(type);
    }
}

static bool ask(Builder *builder, Method *method, int question) {
    const Type *type = constant_type(builder, 0);
    return type && fold_call(builder, method, answer(type, question));
}

static bool is_assignable(Builder *builder, Method *method, int depth_of_source) {
    Type *from = constant_type(builder, (uint32_t)depth_of_source);
    Type *to = constant_type(builder, !depth_of_source);
    if (!from || !to || ((from->flags | to->flags) & TYPE_IS_OPEN) || from->kind > TYPE_ARRAY || to->kind > TYPE_ARRAY)
        return false;
    return fold_call(builder, method,
                     type_is_assignable(from, to) || ((to->flags & TYPE_IS_NULLABLE) && to->element == from));
}

static bool enum_underlying_type(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    const Type *type = constant_type(builder, 0);
    return type && (type->flags & TYPE_IS_ENUM) && replace_with_type(builder, type->element);
}

static bool nullable_underlying_type(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    const Type *type = constant_type(builder, 0);
    return type && replace_with_type(builder, type->flags & TYPE_IS_NULLABLE ? type->element : NULL);
}

static bool generic_definition(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    const Type *type = constant_type(builder, 0);
    return type && type->definition && replace_with_type(builder, type->definition);
}

static bool holds_managed_pointers(Type *type) {
    if (type->storage != STORAGE_STRUCT) return type->storage == STORAGE_REF || type->storage == STORAGE_BYREF;
    type_lay_out(type);
    if (type->flags & TYPE_IS_BYREF_LIKE) {
        FOR_EACH (field, &type->fields)
            if (holds_managed_pointers(field->type)) return true;
    }
    return type->flags & TYPE_HAS_REFERENCES;
}

static bool contains_references(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, holds_managed_pointers(type_argument(method)));
}

static bool is_bitwise_equatable(Builder *builder, Method *method, int detail) {
    (void)detail;
    const Type *type = type_argument(method);
    return fold_call(builder, method,
                     type->kind == TYPE_VALUE && type->storage != STORAGE_STRUCT && !storage_is_float(type->storage));
}

static bool enums_equal(Builder *builder, Method *method, int detail) {
    (void)detail;
    if (!(type_argument(method)->flags & TYPE_IS_ENUM)) return false;
    Comparison test = pop_comparison(builder, CONDITION_EQ, false);
    push_boolean(builder, emit_compare(builder, test.condition, test.a, test.b));
    return true;
}

static bool compare_enums(Builder *builder, Method *method, int detail) {
    (void)detail;
    const Type *type = type_argument(method);
    if (!(type->flags & TYPE_IS_ENUM)) return false;
    // CompareTo of the narrow integers gives their difference.
    if (storage_size(type->storage) < 4) {
        import_binary(builder, OP_SUB);
        return true;
    }
    bool is_unsigned = type->element_code == ELEMENT_U4 || type->element_code == ELEMENT_U8 ||
                       type->element_code == ELEMENT_NATIVE_UINT;
    Comparison test = pop_comparison(builder, is_unsigned ? CONDITION_UGT : CONDITION_GT, false);
    push_scalar(builder, emit_compare(builder, test.condition, test.a, test.b));
    push_scalar(builder, emit_compare(builder, test.condition, test.b, test.a));
    import_binary(builder, OP_SUB);
    return true;
}

static bool has_flag(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    const Type *type = peek(builder, 1)->boxed;
    if (!type || type != peek(builder, 0)->boxed || !(type->flags & TYPE_IS_ENUM) || storage_is_float(type->storage))
        return false;
    Location *flag = pop_lazily(builder).parts[0];
    Location *common =
        emit_operation(builder, OP_AND, storage_widened(type->storage), pop_lazily(builder).parts[0], flag);
    push_boolean(builder, emit_compare(builder, CONDITION_EQ, common, flag));
    return true;
}

#define TYPE "System.Type"
#define HELPERS "System.Runtime.CompilerServices.RuntimeHelpers"

const Intrinsic type_intrinsics[] = {
    {"System.Object", "GetType", 0, type_of_object, 0},
    {TYPE, "GetTypeFromHandle", 1, type_of_handle, 0},
    {TYPE, "op_Equality", 2, compare_types, CONDITION_EQ},
    {TYPE, "op_Inequality", 2, compare_types, CONDITION_NE},
    {TYPE, "get_IsValueType", 0, ask, IS_VALUE_TYPE},
    {TYPE, "get_IsEnum", 0, ask, IS_ENUM},
    {TYPE, "get_IsPrimitive", 0, ask, IS_PRIMITIVE},
    {TYPE, "get_IsInterface", 0, ask, IS_INTERFACE},
    {TYPE, "get_IsByRefLike", 0, ask, IS_BYREF_LIKE},
    {TYPE, "get_IsGenericType", 0, ask, IS_GENERIC},
    {TYPE, "get_IsArray", 0, ask, IS_ARRAY},
    {TYPE, "IsAssignableFrom", 1, is_assignable, 0},
    {TYPE, "IsAssignableTo", 1, is_assignable, 1},
    {TYPE, "GetEnumUnderlyingType", 0, enum_underlying_type, 0},
    {TYPE, "GetGenericTypeDefinition", 0, generic_definition, 0},
    {"System.Enum", "GetUnderlyingType", 1, enum_underlying_type, 0},
    {"System.Nullable", "GetUnderlyingType", 1, nullable_underlying_type, 0},
    {HELPERS, "IsReferenceOrContainsReferences", 0, contains_references, 0},
    {HELPERS, "IsBitwiseEquatable", 0, is_bitwise_equatable, 0},
    {HELPERS, "EnumEquals", 2, enums_equal, 0},
    {HELPERS, "EnumCompareTo", 2, compare_enums, 0},
    {"System.Enum", "HasFlag", 1, has_flag, 0},
    {0},
};
