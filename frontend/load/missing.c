#include "frontend/load/missing.h"

#include "frontend/load/definitions.h"
#include "frontend/read/cargo.h"

static const Problem *new_load_problem(Frontend *frontend, const char *warning, LoadFailure failure) {
    Problem problem = {.message = warning, .failure = arena_copy(frontend->arena, &failure, sizeof failure)};
    return arena_copy(frontend->arena, &problem, sizeof problem);
}

static const char *qualified(Arena *arena, const char *name_space, const char *name) {
    return name_space && *name_space ? arena_format(arena, "%s.%s", name_space, name) : name;
}

// .NET's messages leave out the types that enclose a type, and its arguments.
static const char *short_name(Arena *arena, const Type *type) { return qualified(arena, type->name_space, type->name); }

const Problem *missing_assembly(Assembly *referrer, Token reference, const Assembly *found) {
    Arena *arena = referrer->frontend->arena;
    const char *wanted = assembly_display_name(referrer, reference);
    const char *warning =
        found ? arena_format(arena, "%s needs %s, but only an older version is there", referrer->name, wanted)
              : arena_format(arena, "%s needs %s.dll, which is missing. Put that beside the input, or name it with -r",
                             referrer->name, metadata_text(&referrer->metadata, reference, ASSEMBLY_REF_NAME));
    const char *message = arena_format(
        arena, "Could not load file or assembly '%s'. The system cannot find the file specified.\n%s", wanted,
        carry_advice(referrer->frontend, metadata_text(&referrer->metadata, reference, ASSEMBLY_REF_NAME)));
    return new_load_problem(referrer->frontend, warning, (LoadFailure){LACKS_ASSEMBLY, wanted, message, NULL});
}

static const Problem *unloadable_type(Assembly *assembly, const char *name, const char *reason, const char *warning) {
    const char *message = arena_format(assembly->frontend->arena, "Could not load type '%s' from assembly '%s'%s.",
                                       name, assembly->display_name, reason);
    return new_load_problem(assembly->frontend, warning, (LoadFailure){LACKS_TYPE, name, message, assembly});
}

static const char *of_other_version(const Assembly *referrer, const char *need, const Assembly *home) {
    if (home == referrer) return arena_format(referrer->frontend->arena, "%s needs %s", referrer->name, need);
    return arena_format(referrer->frontend->arena, "%s needs %s. Is %s.dll the right version?", referrer->name, need,
                        home->name);
}

const Problem *missing_type(Assembly *referrer, Assembly *home, const char *name_space, const char *name) {
    Arena *arena = referrer->frontend->arena;
    name = qualified(arena, name_space, name);
    return unloadable_type(
        home, name, "", of_other_version(referrer, arena_format(arena, "the type %s, which is missing", name), home));
}

const Problem *sealed_base(const Definition *type, const Type *base) {
    Arena *arena = type->assembly->frontend->arena;
    const char *need = arena_format(arena, "to derive from %s, which is sealed", type_name(arena, base));
    return unloadable_type(type->assembly, short_name(arena, type->type), " because the parent type is sealed",
                           of_other_version(type->assembly, need, type_definition(base)->assembly));
}

const Problem *broken_rule(const Definition *type, const char *reason) {
    Arena *arena = type->assembly->frontend->arena;
    return unloadable_type(type->assembly, short_name(arena, type->type), arena_format(arena, " because %s", reason),
                           arena_format(arena, ".NET would not load %s: %s", type_name(arena, type->type), reason));
}

const Problem *changed_kind(Assembly *referrer, const Type *type) {
    Arena *arena = referrer->frontend->arena;
    const char *need =
        arena_format(arena, "%s to be a %s", type_name(arena, type), type->kind == TYPE_VALUE ? "class" : "struct");
    return unloadable_type(referrer, short_name(arena, type), " due to value type mismatch",
                           of_other_version(referrer, need, type_definition(type)->assembly));
}

const Problem *missing_implementation(const Definition *type, const MethodDefinition *method) {
    Frontend *frontend = type->assembly->frontend;
    Arena *arena = frontend->arena;
    const char *name = short_name(arena, type->type);
    const char *need = arena_format(arena, "a body for %s.%s in %s", type_name(arena, method->owner->type),
                                    method->name, type_name(arena, type->type));
    const char *message =
        arena_format(arena, "Method '%s' in type '%s' from assembly '%s' does not have an implementation.",
                     method->name, name, type->assembly->display_name);
    return new_load_problem(frontend, of_other_version(type->assembly, need, method->owner->assembly),
                            (LoadFailure){LACKS_TYPE, name, message, NULL});
}

static void print_type(Buffer *text, const Type *type);

static void print_types(Buffer *text, const TypeList *types, const char *separator) {
    FOR_EACH (type, types) {
        if (type_index) buffer_print(text, separator);
        print_type(text, type);
    }
}

// As CoreCLR spells a type in a signature. Only numbers and void go without their namespace.
static void print_type(Buffer *text, const Type *type) {
    if (type->kind == TYPE_VECTOR || type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER ||
        type->kind == TYPE_BYREF) {
        print_type(text, type->element);
        buffer_print(text, type->kind == TYPE_POINTER ? "*" : type->kind == TYPE_BYREF ? " ByRef" : "[");
        for (uint32_t i = 1; type_is_array(type) && i < type->rank; i++) buffer_print(text, ",");
        if (type_is_array(type)) buffer_print(text, "]");
        return;
    }
    bool is_primitive = type->kind == TYPE_VALUE && type->storage != STORAGE_STRUCT && !(type->flags & TYPE_IS_ENUM);
    buffer_print(text, is_primitive ? type->name : short_name(text->arena, type));
    if (!type->arguments.count || type_source(type)->problem) return;
    buffer_print(text, "<");
    print_types(text, &type->arguments, ",");
    buffer_print(text, ">");
}

const Problem *missing_member(Assembly *referrer, Token reference, const Type *owner) {
    Arena *arena = referrer->frontend->arena;
    const char *name = arena_format(arena, "%s.%s", short_name(arena, owner),
                                    metadata_text(&referrer->metadata, reference, MEMBER_REF_NAME));
    Cursor blob = metadata_blob(&referrer->metadata, reference, MEMBER_REF_SIGNATURE);
    bool is_field = cursor_peek(blob) == SIGNATURE_FIELD;
    if (!is_field) {
        Signature signature = read_signature(referrer, blob, (Scope){0});
        Buffer text = {.arena = arena};
        print_type(&text, signature.result);
        buffer_format(&text, " %s(", name);
        print_types(&text, &signature.parameters, ", ");
        name = arena_format(arena, "%s)", buffer_text(&text));
    }
    const char *need = arena_format(arena, "the %s %s, which is missing", is_field ? "field" : "method", name);
    const char *message = arena_format(arena, "%s not found: '%s'.", is_field ? "Field" : "Method", name);
    const Assembly *home = type_definition(owner) ? type_definition(owner)->assembly : referrer->frontend->core;
    return new_load_problem(referrer->frontend, of_other_version(referrer, need, home),
                            (LoadFailure){is_field ? LACKS_FIELD : LACKS_METHOD, "", message, NULL});
}
