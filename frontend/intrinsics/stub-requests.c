// What the stubs ask of the compiler. corlib-stubs/Intrinsics.cs says what each does.
#include "base/unicode.h"
#include "frontend/import/delegates.h"
#include "frontend/import/objects.h"
#include "frontend/intrinsics/collector-settings.h"
#include "frontend/intrinsics/intrinsics.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/load/type-layout.h"
#include "frontend/load/types.h"

static bool run_main(Builder *builder, Method *method, int detail) {
    (void)detail;
    Frontend *frontend = builder->frontend;
    Type *module = load_definition(frontend->input, token_new(TABLE_TYPE_DEF, 1))->type;
    if (frontend->program->output_kind != OUTPUT_EXECUTABLE) {
        emit_initialization(builder, module);
        return fold_call(builder, method, 0);
    }
    if (!frontend->entry_point) {
        emit(builder, OP_UNREACHABLE, NULL, 0, NULL);
        return true;
    }
    Method *entry = instantiate_method(frontend, frontend->entry_point, frontend->entry_point->owner->type, NULL);
    Location *exit_code = pop_scalar(builder, STORAGE_BYREF);
    if (!entry->parameters.count) pop(builder);
    emit_initialization(builder, module);
    import_call(builder, entry, CALL_PLAIN);
    if (entry->result->storage == STORAGE_VOID)
        push(builder, load(builder, place_at(builder, exit_code), method->result));
    return true;
}

static bool has_no_main(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, builder->frontend->program->output_kind != OUTPUT_EXECUTABLE);
}

static bool has_native_libraries(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, program_target(builder->frontend->program).has_dynamic_loader);
}

static bool has_linked_code(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, builder->frontend->program->has_linked_code);
}

static bool is_open(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, builder->frontend->program->is_open);
}

static bool input_name(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    const char *name = builder->frontend->input->name;
    Buffer text = utf8_to_utf16(builder->scratch, name, strlen(name));
    Data *string = program_string(builder->frontend->program, buffer_text(&text), (uint32_t)(text.size / 2));
    push_scalar(builder, new_data_address(builder->function, string, 0));
    return true;
}

static bool thread_state(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    push_scalar(builder, emit(builder, OP_THREAD_STATE, temporary(builder, STORAGE_I8, NULL), 0, NULL)->destination);
    return true;
}

static bool new_string(Builder *builder, Method *method, int detail) {
    (void)detail;
    Instruction *allocation =
        EMIT(builder, OP_NEW_VECTOR, temporary(builder, STORAGE_REF, method->result), pop_scalar(builder, STORAGE_I8));
    allocation->type = method->result;
    push_scalar(builder, allocation->destination);
    return true;
}

static MethodDefinition *default_constructor(const Type *type) {
    bool can_construct = type_definition(type) && !(type->flags & TYPE_IS_ABSTRACT);
    MethodDefinition *constructor = can_construct ? methods_named(type_definition(type), ".ctor") : NULL;
    while (constructor && parameter_count_of(constructor)) constructor = constructor->next_overload;
    return constructor;
}

static bool element_constructor(Builder *builder, Method *method, int detail) {
    (void)detail;
    Type *element = type_is_array(type_argument(method)) ? type_argument(method)->element : NULL;
    MethodDefinition *constructor = element && element->kind == TYPE_VALUE ? default_constructor(element) : NULL;
    Method *code = constructor ? instantiate_method(builder->frontend, constructor, element, NULL) : NULL;
    push_scalar(builder, code ? new_function_address(builder->function, code) : integer(builder, STORAGE_I8, 0));
    return true;
}

static void new_default(Builder *builder, Type *type) {
    MethodDefinition *constructor = default_constructor(type);
    if (constructor && (constructor->flags & MEMBER_ACCESS_MASK) == MEMBER_PUBLIC) {
        import_new_object(builder, instantiate_method(builder->frontend, constructor, type, NULL));
        return;
    }
    if (type->kind != TYPE_VALUE || constructor) {
        push_scalar(builder, new_type_handle(builder->function, type));
        call_known(builder, "Pencil.Activation", "ThrowNoConstructor", 1, NULL);
    }
    push(builder, zero_value(builder, type));
}

static bool new_of_argument(Builder *builder, Method *method, int detail) {
    (void)detail;
    new_default(builder, type_argument(method));
    return true;
}

static bool new_of_instance(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    Type *argument = constant_type(builder, 0);
    const Type *generic = constant_type(builder, 1);
    if (!argument || !generic) return false;
    builder->stack.count -= 2;
    new_default(builder, instantiate_with(builder->frontend, generic, argument));
    return true;
}

static bool declares_override(const Type *type, const char *name) {
    const MethodDefinition *method = type_definition(type) ? methods_named(type_definition(type), name) : NULL;
    while (method && (method->flags & (METHOD_VIRTUAL | METHOD_NEW_SLOT)) != METHOD_VIRTUAL)
        method = method->next_overload;
    return method != NULL;
}

static bool is_inline_array(const Type *type) {
    const Definition *definition = type->kind == TYPE_VALUE ? type_definition(type) : NULL;
    return definition &&
           metadata_attribute(&definition->assembly->metadata, definition->token, "InlineArrayAttribute", NULL);
}

static bool inline_array(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, is_inline_array(type_argument(method)));
}

static bool overlaps_another(const Type *type, const Field *field) {
    if (!(type->attributes & TYPE_ATTRIBUTE_EXPLICIT)) return false;
    FOR_EACH (other, &type->fields)
        if (other != field && other->offset - field->offset < size_of_type(field->type)) return true;
    return false;
}

static bool has_plain_bits(Type *type) {
    if (type->storage != STORAGE_STRUCT) return type->storage != STORAGE_REF && !storage_is_float(type->storage);
    type_lay_out(type);
    uint64_t size = 0;
    FOR_EACH (field, &type->fields) {
        bool is_struct = field->type->storage == STORAGE_STRUCT;
        if (is_struct && (declares_override(field->type, "Equals") || declares_override(field->type, "GetHashCode")))
            return false;
        if (!has_plain_bits(field->type) || overlaps_another(type, field)) return false;
        size += size_of_type(field->type);
    }
    return size == type->size && !is_inline_array(type);
}

static bool can_compare_bits(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, has_plain_bits(type_argument(method)));
}

// A pointer cannot be a type argument.
static Type *argument_for(Builder *builder, const Field *field) {
    return field->type->kind > TYPE_ARRAY ? primitive_type(builder->frontend, ELEMENT_NATIVE_UINT) : field->type;
}

static bool fields_equal(Builder *builder, Method *method, int detail) {
    (void)detail;
    Type *type = type_argument(method);
    type_lay_out(type);
    Location *b = pop_scalar(builder, STORAGE_BYREF);
    Location *a = pop_scalar(builder, STORAGE_BYREF);
    Location *result = temporary(builder, STORAGE_I4, NULL);
    EMIT(builder, OP_MOVE, result, integer(builder, STORAGE_I4, 0));
    Block *done = new_block(builder);
    FOR_EACH (field, &type->fields) {
        push_scalar(builder, emit_offset(builder, a, field->offset));
        push_scalar(builder, emit_offset(builder, b, field->offset));
        call_known(builder, "Pencil.ValueTypes", "FieldEquals", 2, argument_for(builder, field));
        Block *next = new_block(builder);
        emit_branch(builder, CONDITION_EQ, pop_scalar(builder, STORAGE_I4), integer(builder, STORAGE_I4, 0), done,
                    next);
        start_block(builder, next);
    }
    EMIT(builder, OP_MOVE, result, integer(builder, STORAGE_I4, 1));
    emit_jump(builder, done);
    start_block(builder, done);
    push_boolean(builder, emit_copy(builder, result, NULL));
    return true;
}

static bool hash_fields(Builder *builder, Method *method, int detail) {
    (void)detail;
    Type *type = type_argument(method);
    type_lay_out(type);
    Location *address = pop_scalar(builder, STORAGE_BYREF);
    FOR_EACH (field, &type->fields) {
        push_scalar(builder, emit_offset(builder, address, field->offset));
        call_known(builder, "Pencil.ValueTypes", "FieldHash", 2, argument_for(builder, field));
    }
    return true;
}

static bool overrides(Builder *builder, Method *method, int detail) {
    (void)detail;
    const char *name = constant_text(builder);
    const Type *declaring = constant_type(builder, 1);
    if (!name || !declaring) return false;
    Type *type = type_argument(method);
    type_load_hierarchy(type);
    while (type && type != declaring && !declares_override(type, name)) type = type->base;
    return fold_call(builder, method, type && type != declaring);
}

static bool multicast_thunk(Builder *builder, Method *method, int detail) {
    (void)detail;
    Method *invoke = delegate_invoke(builder->frontend, type_argument(method));
    push_scalar(builder, invoke ? new_function_address(builder->function, derived_method(builder->frontend, invoke,
                                                                                         METHOD_MULTICAST, 0, NULL))
                                : integer(builder, STORAGE_I8, 0));
    return true;
}

static bool unsupported(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    const char *message = constant_text(builder);
    if (message) abandon(builder, new_problem(builder->frontend, false, "%s", message));
    return message != NULL;
}

static bool needs_late_compiler(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    const char *reason = constant_text(builder);
    if (!reason) return false;
    pop(builder);
    if (!builder->frontend->program->is_open) abandon(builder, new_late_problem(builder->frontend, reason));
    return true;
}

// Its CIL is a call of itself, which the JIT replaces.
static bool needs_virtual_machine(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    const char *name = method_name(builder->scratch, builder->method);
    abandon(builder, new_problem(builder->frontend, false, "%s is part of the .NET virtual machine", name));
    return true;
}

#define INTRINSICS "Pencil.Intrinsics"

const Intrinsic compiler_intrinsics[] = {
    {INTRINSICS, "RunMain", 2, run_main, 0},
    {INTRINSICS, "get_IsLibrary", 0, has_no_main, 0},
    {INTRINSICS, "get_HasLinkedCode", 0, has_linked_code, 0},
    {"Pencil.Binding", "get_HasNativeLibraries", 0, has_native_libraries, 0},
    {"Pencil.Late", "get_IsOpen", 0, is_open, 0},
    {INTRINSICS, "InputName", 0, input_name, 0},
    {"Pencil.CollectorSettings", "BuiltIn", 0, built_in_collector_settings, 0},
    {INTRINSICS, "ThreadState", 0, thread_state, 0},
    {INTRINSICS, "NewString", 1, new_string, 0},
    {INTRINSICS, "New", 0, new_of_argument, 0},
    {INTRINSICS, "New", 2, new_of_instance, 0},
    {INTRINSICS, "ElementConstructor", 0, element_constructor, 0},
    {INTRINSICS, "CanCompareBits", 0, can_compare_bits, 0},
    {INTRINSICS, "IsInlineArray", 0, inline_array, 0},
    {INTRINSICS, "FieldsEqual", 2, fields_equal, 0},
    {INTRINSICS, "HashFields", 2, hash_fields, 0},
    {INTRINSICS, "Overrides", 2, overrides, 0},
    {INTRINSICS, "MulticastThunk", 0, multicast_thunk, 0},
    {INTRINSICS, "Unsupported", 1, unsupported, 0},
    {INTRINSICS, "NeedsLateCompiler", 1, needs_late_compiler, 0},
    {"System.Runtime.CompilerServices.RuntimeHelpers", "GetMethodTable", 1, needs_virtual_machine, 0},
    {0},
};
