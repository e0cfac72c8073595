#include "frontend/debug/inspect.h"

#include "frontend/import/importer.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"
#include "frontend/reach/reach-state.h"
#include "frontend/read/cil.h"

enum { NEEDS_CLASS = 0x4, NEEDS_STRUCT = 0x8, NEEDS_CONSTRUCTOR = 0x10 }; // ECMA-335 II.23.1.7

// The choice of type arguments for one method.
typedef struct Choice {
    Assembly *assembly;
    const TypeList *candidates;
    TypeList of_type, of_method;
} Choice;

void frontend_name_variables(Frontend *frontend) { frontend->importer->names_variables = true; }
bool frontend_has_main(const Frontend *frontend) { return frontend->entry_point != NULL; }
bool method_has_cil(const Method *method) { return method_code(method) != NULL; }

void frontend_report_pdbs(const Frontend *frontend, Diagnostics *diagnostics) {
    FOR_EACH (warning, &frontend->assemblies->pdb_warnings) {
        bool is_new = true;
        FOR_EACH (known, &diagnostics->warnings) is_new &= strcmp(known, warning) != 0;
        if (is_new) PUSH(diagnostics->arena, &diagnostics->warnings, arena_format(diagnostics->arena, "%s", warning));
    }
}

uint32_t method_input_row(const Method *method) {
    const MethodDefinition *definition = method->source ? method_definition(method) : NULL;
    const Assembly *assembly = definition ? definition->owner->assembly : NULL;
    return assembly && assembly == assembly->frontend->input ? token_row(definition->token) : 0;
}

Method *thunk_target(const Method *method) {
    MethodKind kind = method->source ? method_source(method)->kind : METHOD_DEFINED;
    bool passes_on =
        kind == METHOD_UNBOX || kind == METHOD_OPEN_DELEGATE || kind == METHOD_CALLBACK || kind == METHOD_CALLBACK_BODY;
    return passes_on ? method_source(method)->subject : NULL;
}

static bool has_plain_constructor(const Type *type) {
    MethodDefinition *method = type_definition(type) ? methods_named(type_definition(type), ".ctor") : NULL;
    while (method && parameter_count_of(method)) method = method->next_overload;
    return method && !(type->flags & TYPE_IS_ABSTRACT);
}

static TypeList constraints_of(const Choice *choice, Token parameter) {
    const Metadata *metadata = &choice->assembly->metadata;
    TypeList types = {0};
    TokenRange rows = metadata_find(metadata, TABLE_GENERIC_PARAM_CONSTRAINT, CONSTRAINT_OWNER, parameter);
    for (Token row = rows.first; row < rows.end; row++) {
        Type *type = resolve_type(choice->assembly, metadata_cell(metadata, row, CONSTRAINT_TYPE),
                                  (Scope){&choice->of_type, &choice->of_method});
        PUSH(choice->assembly->frontend->arena, &types, type);
    }
    return types;
}

static bool meets_constraints(const Choice *choice, Token parameter, Type *argument) {
    uint32_t flags = metadata_cell(&choice->assembly->metadata, parameter, GENERIC_PARAM_FLAGS);
    bool is_value = argument->kind == TYPE_VALUE;
    if (flags & (is_value ? NEEDS_CLASS : NEEDS_STRUCT)) return false;
    if ((flags & NEEDS_CONSTRUCTOR) && !is_value && !has_plain_constructor(argument)) return false;
    TypeList constraints = constraints_of(choice, parameter);
    FOR_EACH (constraint, &constraints)
        if (!type_is_assignable(argument, constraint)) return false;
    return true;
}

// Where no candidate fits, the first constraint stands for the types that would.
static void choose_argument(Choice *choice, Token parameter, Type **argument) {
    FOR_EACH (candidate, choice->candidates) {
        *argument = candidate;
        if (meets_constraints(choice, parameter, candidate)) return;
    }
    *argument = choice->assembly->frontend->program->object_type;
    TypeList constraints = constraints_of(choice, parameter);
    if (constraints.count) *argument = constraints.items[0];
}

static void choose_arguments(Choice *choice, Token owner, TypeList *arguments) {
    TokenRange rows = metadata_find(&choice->assembly->metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, owner);
    for (Token row = rows.first; row < rows.end; row++)
        PUSH(choice->assembly->frontend->arena, arguments, choice->candidates->items[0]);
    // A constraint may name a later parameter, so the second round sees what the first has chosen.
    for (uint32_t i = 0; i < 2 * arguments->count; i++)
        choose_argument(choice, rows.first + i % arguments->count, &arguments->items[i % arguments->count]);
}

static TypeList input_types(Frontend *frontend) {
    TypeList types = {0};
    for (uint32_t row = 1; row <= metadata_row_count(&frontend->input->metadata, TABLE_TYPE_DEF); row++) {
        Type *type = load_definition(frontend->input, token_new(TABLE_TYPE_DEF, row))->type;
        PUSH(frontend->arena, &types, type);
    }
    return types;
}

static TypeList candidate_arguments(Frontend *frontend, const TypeList *own, const char *pattern) {
    static const ElementCode codes[] = {ELEMENT_I4,      ELEMENT_STRING, ELEMENT_OBJECT, ELEMENT_R8,
                                        ELEMENT_I8,      ELEMENT_R4,     ELEMENT_U1,     ELEMENT_CHAR,
                                        ELEMENT_BOOLEAN, ELEMENT_I2,     ELEMENT_U4,     ELEMENT_U8};
    Arena *arena = frontend->arena;
    TypeList types = {0};
    for (size_t i = 0; i < COUNT_OF(codes); i++) PUSH(arena, &types, primitive_type(frontend, codes[i]));
    FOR_EACH (type, own)
        if (type_index && !(type->flags & (TYPE_IS_OPEN | TYPE_IS_ABSTRACT | TYPE_IS_BYREF_LIKE)))
            PUSH(arena, &types, type);
    PUSH(arena, &types, known_type(frontend, "System.DayOfWeek"));
    PUSH(arena, &types, known_type(frontend, "System.Action"));
    TypeList candidates = {0};
    FOR_EACH (type, &types)
        if (pattern && strstr(pattern, arena_format(arena, "<%s>", type_name(arena, type))))
            PUSH(arena, &candidates, type);
    FOR_EACH (type, &types) PUSH(arena, &candidates, type);
    return candidates;
}

MethodList frontend_input_methods(Frontend *frontend, const char *pattern) {
    MethodList methods = {0};
    TypeList types = input_types(frontend);
    TypeList candidates = candidate_arguments(frontend, &types, pattern);
    FOR_EACH (type, &types) {
        Definition *definition = type_definition(type);
        Choice choice = {.assembly = frontend->input, .candidates = &candidates};
        choose_arguments(&choice, definition->token, &choice.of_type);
        if (has_failed(frontend)) break;
        Type *owner = choice.of_type.count ? instantiate_type(frontend, definition, choice.of_type.items) : type;
        for (Token token = definition->methods.first; token < definition->methods.end; token++) {
            MethodDefinition *code = load_method_definition(definition, token);
            if (!has_cil(code)) continue;
            choice.of_method = (TypeList){0};
            choose_arguments(&choice, token, &choice.of_method);
            Method *method = instantiate_method(frontend, code, owner, &choice.of_method);
            PUSH(frontend->arena, &methods, method);
        }
    }
    return methods;
}

void frontend_add_roots(Frontend *frontend, const MethodList *methods) {
    Arena *arena = frontend->arena;
    TypeList *types = &frontend->reach->extra_types;
    if (!frontend->entry_point) *types = input_types(frontend); // A library's users may make any of them.
    FOR_EACH (method, methods) {
        PUSH(arena, &frontend->reach->extra_roots, method);
        FOR_EACH (parameter, &method->parameters) {
            Type *type = parameter->kind == TYPE_BYREF ? parameter->element : parameter;
            if (type->storage == STORAGE_REF) PUSH(arena, types, type);
        }
        if (method->owner->kind == TYPE_CLASS) PUSH(arena, types, method->owner);
        FOR_EACH (argument, &method->arguments) PUSH(arena, types, argument);
    }
}
