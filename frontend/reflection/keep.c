// Which members of a kept type are listed, and which have code.
#include "frontend/bodies.h"
#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/fields.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"
#include "frontend/reflection/invokers.h"
#include "frontend/reflection/state.h"

enum {
    MOST_OWN_METHODS = 20000,
    FARTHEST_IN_PACKAGES = 6,
};

static bool has_same_bytes(Cursor a, Cursor b) {
    return a.size == b.size && (!a.size || !memcmp(a.bytes, b.bytes, a.size));
}

// Empty if the assembly names no company, or has the SDK's default, which is the name of the assembly.
static Cursor company_of(const Assembly *assembly) {
    Cursor arguments;
    if (!metadata_attribute(&assembly->metadata, token_new(TABLE_ASSEMBLY, 1), "AssemblyCompanyAttribute", &arguments))
        return (Cursor){0};
    Cursor company = cursor_blob(&arguments);
    Cursor name = {.bytes = (const uint8_t *)assembly->name, .size = strlen(assembly->name)};
    return has_same_bytes(company, name) ? (Cursor){0} : company;
}

static Cursor key_of(const Assembly *assembly) {
    return metadata_blob(&assembly->metadata, token_new(TABLE_ASSEMBLY, 1), ASSEMBLY_PUBLIC_KEY);
}

bool is_own_assembly(Assembly *assembly) {
    Reflection *reflection = assembly->frontend->reflection;
    const bool *known = map_get(&reflection->own_assemblies, (uintptr_t)assembly);
    if (known) return *known;
    const Assembly *input = assembly->frontend->input;
    Cursor company = company_of(assembly), key = key_of(assembly);
    bool is_own = !assembly->is_framework && (!company.size || has_same_bytes(company, company_of(input))) &&
                  (!key.size || has_same_bytes(key, key_of(input))) &&
                  metadata_row_count(&assembly->metadata, TABLE_METHOD_DEF) <= MOST_OWN_METHODS;
    is_own |= assembly == input;
    map_put(reflection->arena, &reflection->own_assemblies, (uintptr_t)assembly,
            arena_copy(reflection->arena, &is_own, sizeof is_own));
    return is_own;
}

bool is_own_type(const Type *type) {
    const Definition *definition = type_definition(type);
    return definition && definition->token && is_own_assembly(definition->assembly);
}

bool is_of_package(const Type *type) {
    const Definition *definition = type_definition(type);
    return definition && definition->token && !definition->assembly->is_framework &&
           !is_own_assembly(definition->assembly);
}

// Whether a compiler made the type: C# starts such names with '<', and F# puts an '@' in them. Anonymous types do not
// count, because programs reflect on them.
bool is_generated_type(const Type *type) {
    if (type->enclosing && is_generated_type(type->enclosing)) return true;
    return (type->name[0] == '<' || strchr(type->name, '@')) && !strstr(type->name, "AnonymousType");
}

bool is_literal(const Reflection *reflection, const char *name) { return string_map_get(&reflection->literals, name); }

void need_method(Reflection *reflection, Method *method) {
    if (method && !(method->flags & METHOD_IS_REACHED)) PUSH(reflection->arena, &reflection->needs.methods, method);
}

void need_object(Reflection *reflection, Type *type) {
    if (!type->use->is_constructed) PUSH(reflection->arena, &reflection->needs.objects, type);
}

void need_array_of(Reflection *reflection, Type *type) {
    if ((type->flags & (TYPE_IS_OPEN | TYPE_IS_BYREF_LIKE)) || type->storage == STORAGE_VOID) return;
    need_object(reflection, vector_type(reflection->frontend, type));
}

static uint32_t need_code(Reflection *reflection, Method *method) {
    need_method(reflection, method);
    return catalog_code(reflection->catalog, method);
}

// Values of the type cross reflection in boxes.
static void need_box(Reflection *reflection, Type *type) {
    catalog_type(reflection->catalog, type);
    if (type->kind == TYPE_BYREF) type = type->element;
    if (type->kind == TYPE_VALUE) need_object(reflection, type);
}

static KeptType *kept_type(Reflection *reflection, Type *type) {
    KeptType *kept = map_get(&reflection->kept_types, type->id);
    if (kept) return kept;
    kept = NEW(reflection->arena, KeptType);
    *kept = (KeptType){.type = type, .distance = UINT32_MAX};
    map_put(reflection->arena, &reflection->kept_types, type->id, kept);
    PUSH(reflection->arena, &reflection->kept, kept);
    return kept;
}

void keep_type(Reflection *reflection, Type *type, Keep level, uint32_t distance) {
    if (!catalog_type(reflection->catalog, type) || type->kind > TYPE_ARRAY || !level) return;
    KeptType *kept = kept_type(reflection, type);
    if (level <= kept->level && distance >= kept->distance) return;
    if (level > kept->level) kept->level = level;
    if (distance < kept->distance) kept->distance = distance;
    if (!kept->is_pending) PUSH(reflection->arena, &reflection->pending, kept);
    kept->is_pending = true;
}

static Keep data_level(const Reflection *reflection) { return reflection->lists_methods ? KEEP_PUBLIC : KEEP_DATA; }

static bool has_ancestor(Type *type, const char *name_space, const char *name) {
    type_load_hierarchy(type);
    while (type && !type_is_known(type, name_space, name)) type = type->base;
    return type != NULL;
}

static bool may_be_argument(Type *type) {
    bool is_static = (type->flags & TYPE_IS_ABSTRACT) && (type->flags & TYPE_IS_SEALED);
    if (is_static || (type->flags & TYPE_IS_BYREF_LIKE) || type->storage == STORAGE_VOID) return false;
    if (type_is_array(type)) return true;
    if (is_generated_type(type) || has_ancestor(type, "System", "Attribute")) return false;
    // Enumerators and the machinery of `async` are in every program, and are no one's data.
    const char *name_space = type->name_space ? type->name_space : "";
    return is_own_type(type) || (!(type->enclosing && type->definition) && !strstr(name_space, ".CompilerServices"));
}

void keep_data_type(Reflection *reflection, Type *type) {
    if (type->kind == TYPE_BYREF) type = type->element;
    if (type->kind > TYPE_ARRAY || (type->flags & TYPE_IS_OPEN) || type_source(type)->problem) return;
    if (reflection->guessed_end || type->depth > DEEPEST_KEPT_TYPE) {
        keep_type(reflection, type, KEEP_NAMED, UINT32_MAX);
        return;
    }
    KeptType *kept = kept_type(reflection, type);
    if (kept->is_argument) return;
    kept->is_argument = true;
    if (may_be_argument(type)) {
        keep_type(reflection, type, data_level(reflection), 1);
        PUSH(reflection->arena, &reflection->arguments, type);
    }
    if (type_is_array(type)) keep_data_type(reflection, type->element);
    FOR_EACH (argument, &type->arguments) keep_data_type(reflection, argument);
}

bool is_first_time(Reflection *reflection, uint64_t key) {
    if (map_get(&reflection->kept_members, key)) return false;
    map_put(reflection->arena, &reflection->kept_members, key, reflection);
    return true;
}

static bool can_have_code(const Reflection *reflection, Type *type) {
    if (!is_reached(reflection, MAY_USE_MEMBERS) || (type->flags & TYPE_IS_OPEN)) return false;
    type_lay_out(type);
    return !type_source(type)->problem;
}

void keep_method(Reflection *reflection, Type *owner, MethodDefinition *definition, const TypeList *arguments) {
    Frontend *frontend = reflection->frontend;
    catalog_method(reflection->catalog, definition);
    bool is_constructor = !strcmp(definition->name, ".ctor");
    bool is_abstract = definition->flags & METHOD_ABSTRACT;
    if (!can_have_code(reflection, owner) || (is_abstract && (definition->flags & MEMBER_STATIC)) ||
        (definition->name[0] == '.' && !is_constructor) ||
        ((owner->flags & TYPE_IS_DELEGATE) && strcmp(definition->name, "Invoke") != 0) ||
        open_signature(definition).generic_count != arguments->count)
        return;
    Method *method = instantiate_method(frontend, definition, owner, arguments);
    if (is_constructor && owner == frontend->program->string_type) method = string_maker(frontend, method);
    if (!method || method_source(method)->problem || !is_first_time(reflection, method->id)) return;
    FOR_EACH (parameter, &method->parameters)
        if (type_source(parameter)->problem) return;
    if (type_source(method->result)->problem) return;

    CatalogEntry entry = {.token = definition->token, .arguments = catalog_arguments(reflection->catalog, arguments)};
    if (method_is_overridable(method) && !method_is_static(method)) {
        entry.resolver = need_code(reflection, resolver_thunk(frontend, method));
    } else if (!is_abstract) {
        entry.code = need_code(reflection, method);
        if (!(owner->flags & TYPE_IS_BYREF_LIKE)) entry.boxed = need_code(reflection, boxed_entry(frontend, method));
    }
    entry.invoker = need_code(reflection, invoker_thunk(frontend, method));
    catalog_entry(reflection->catalog, owner, entry);
    if (is_constructor) need_object(reflection, owner);
    if (is_constructor && !definition->owner->assembly->is_framework)
        FOR_EACH (parameter, &method->parameters) note_service(reflection, parameter);
    FOR_EACH (parameter, &method->parameters) need_box(reflection, parameter);
    catalog_type(reflection->catalog, method->result);
}

void keep_field(Reflection *reflection, Type *owner, Token token) {
    if (!can_have_code(reflection, owner) || !is_first_time(reflection, member_key(owner, token))) return;
    if (metadata_cell(&type_definition(owner)->assembly->metadata, token, FIELD_FLAGS) & FIELD_LITERAL) return;
    Field *field = prepare_field(reflection->frontend, load_field(reflection->frontend, owner, token));
    if (field_source(field)->problem) return;
    CatalogEntry entry = {.token = token};
    if (field->is_static)
        entry.code = need_code(reflection, static_address_thunk(reflection->frontend, field));
    else
        entry.offset = field->offset + (owner->kind == TYPE_VALUE ? OBJECT_DATA_OFFSET : 0);
    catalog_entry(reflection->catalog, owner, entry);
    need_box(reflection, field->type);
}

// Keeps the type of one member of `kept`: that of a property, a field or, in the user's own types, a parameter.
static void keep_member_type(Reflection *reflection, const KeptType *kept, Type *type) {
    if (kept->level < KEEP_DATA || (type->flags & TYPE_IS_OPEN) || type->depth > DEEPEST_KEPT_TYPE) return;
    bool is_of_framework = type_definition(kept->type)->assembly->is_framework;
    if (is_own_type(kept->type) || (is_of_framework && kept->distance <= 1 && type_is_primitive(type))) {
        keep_data_type(reflection, type);
    } else if (is_of_framework ? kept->distance <= 1 && type->kind == TYPE_VALUE
                               : kept->distance < FARTHEST_IN_PACKAGES) {
        keep_type(reflection, type, KEEP_DATA, kept->distance + 1);
    }
}

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static bool is_accessor(const MethodDefinition *method) {
    return (method->flags & METHOD_SPECIAL_NAME) && method->name[0] != '.' && !starts_with(method->name, "op_");
}

static bool is_named(const BytesMap *literals, const MethodDefinition *method) {
    const char *stem = is_accessor(method) ? strchr(method->name, '_') : NULL;
    return string_map_get(literals, method->name) || (stem && string_map_get(literals, stem + 1));
}

// Late-bound code may go on to use the members of the method's result, and converts arguments to its parameters' types.
static void keep_for_binder(Reflection *reflection, Type *owner, const MethodDefinition *method) {
    Signature signature = read_signature(method->owner->assembly, method->signature, type_scope(owner));
    if (signature.result->depth <= DEEPEST_KEPT_TYPE) keep_type(reflection, signature.result, KEEP_DATA, UINT32_MAX);
    FOR_EACH (parameter, &signature.parameters)
        if (parameter->depth <= DEEPEST_KEPT_TYPE) keep_type(reflection, parameter, KEEP_NAMED, UINT32_MAX);
}

static Keep level_needed(const MethodDefinition *method) {
    bool is_public = (method->flags & MEMBER_ACCESS_MASK) == MEMBER_PUBLIC;
    if (!strcmp(method->name, ".ctor")) return KEEP_CONSTRUCTORS;
    if (!is_public && (method->owner->assembly->is_framework || !is_accessor(method))) return KEEP_WHOLE;
    return (method->flags & METHOD_SPECIAL_NAME) || method->owner->type->flags & TYPE_IS_DELEGATE ? KEEP_DATA
                                                                                                  : KEEP_PUBLIC;
}

static bool is_listed(const MethodDefinition *method) {
    uint32_t access = method->flags & MEMBER_ACCESS_MASK;
    return !method->owner->assembly->is_framework || method->name[0] == '.' || access == MEMBER_FAMILY ||
           access >= MEMBER_FAMILY_OR_ASSEMBLY;
}

static void keep_methods(Reflection *reflection, const KeptType *kept, bool is_generated) {
    Type *type = kept->type;
    Definition *definition = type_definition(type);
    for (Token token = definition->methods.first; token < definition->methods.end; token++) {
        MethodDefinition *method = load_method_definition(definition, token);
        bool has_name = kept->level >= KEEP_NAMED && is_named(&reflection->literals, method);
        bool has_code = !is_generated && (has_name || kept->level >= level_needed(method));
        if (has_code || is_listed(method)) catalog_method(reflection->catalog, method);
        if (!has_code || (type->flags & TYPE_IS_OPEN)) continue;
        if (cursor_peek(method->signature) & SIGNATURE_GENERIC) {
            if (has_name || kept->level == KEEP_WHOLE) add_generic_method(reflection, type, method);
            continue;
        }
        keep_method(reflection, type, method, &(TypeList){0});
        if (reflection->binds_late && is_named(&reflection->own_literals, method))
            keep_for_binder(reflection, type, method);
        bool is_used_on_data = has_name && kept->is_argument;
        if (!is_own_type(type) && !is_accessor(method) && !is_used_on_data) continue;
        Signature signature = read_signature(definition->assembly, method->signature, type_scope(type));
        // Code that calls a method by name may do so on its result too, as with GetEnumerator and then MoveNext.
        if (is_used_on_data) keep_type(reflection, signature.result, KEEP_NAMED, UINT32_MAX);
        if (!is_own_type(type) && !is_accessor(method)) continue;
        keep_member_type(reflection, kept, signature.result);
        FOR_EACH (parameter, &signature.parameters) keep_member_type(reflection, kept, parameter);
    }
}

static void keep_fields(Reflection *reflection, const KeptType *kept, bool is_generated) {
    const Definition *definition = type_definition(kept->type);
    const Metadata *metadata = &definition->assembly->metadata;
    for (Token token = definition->fields.first; token < definition->fields.end; token++) {
        uint32_t flags = metadata_cell(metadata, token, FIELD_FLAGS);
        bool is_public = (flags & MEMBER_ACCESS_MASK) == MEMBER_PUBLIC;
        if ((flags & MEMBER_STATIC) && (is_generated || (!is_public && definition->assembly->is_framework))) continue;
        bool has_name = kept->level >= KEEP_NAMED && is_literal(reflection, metadata_text(metadata, token, FIELD_NAME));
        if (kept->level < KEEP_DATA && !has_name) continue;
        keep_field(reflection, kept->type, token);
        if (!is_generated && !(kept->type->flags & TYPE_IS_OPEN) && (is_public || is_own_type(kept->type)))
            keep_member_type(reflection, kept, load_field(reflection->frontend, kept->type, token)->type);
    }
}

static void keep_members(Reflection *reflection, const KeptType *kept) {
    Type *type = kept->type;
    Keep inherited = kept->level < data_level(reflection) ? kept->level : data_level(reflection);
    if (type->base) keep_type(reflection, type->base, inherited, kept->distance);
    FOR_EACH (interface, &type->interfaces)
        keep_type(reflection, interface, inherited < KEEP_NAMED ? inherited : KEEP_NAMED, UINT32_MAX);
    if (type_is_array(type)) return;
    bool is_generated = is_generated_type(type);
    keep_methods(reflection, kept, is_generated);
    keep_fields(reflection, kept, is_generated);
    catalog_members(reflection->catalog, type_definition(type));
    if (kept->level < KEEP_CONSTRUCTORS || is_generated || !can_have_code(reflection, type)) return;
    // Code that makes a class by reflection often makes and fills the type arguments of its base too, such as the
    // Settings of a Command<Settings>.
    if (type->base && !type_definition(type)->assembly->is_framework)
        FOR_EACH (argument, &type->base->arguments)
            if (is_of_package(argument)) keep_type(reflection, argument, KEEP_DATA, UINT32_MAX);
    if (type->kind == TYPE_VALUE || is_own_type(type)) need_object(reflection, type);
    if (is_own_type(type) && static_constructor(reflection->frontend, type) &&
        is_first_time(reflection, member_key(type, AS_INITIALIZER))) {
        uint32_t code = need_code(reflection, initializer_thunk(reflection->frontend, type));
        catalog_entry(reflection->catalog, type, (CatalogEntry){.token = CATALOG_INITIALIZER, .code = code});
    }
}

void keep_pending_types(Reflection *reflection) {
    if (!is_reached(reflection, MAY_LIST_MEMBERS)) return;
    FOR_EACH (kept, &reflection->pending) {
        kept->is_pending = false;
        if (has_failed(reflection->frontend)) break;
        if (kept->type->depth > DEEPEST_KEPT_TYPE && kept->distance) kept->level = KEEP_LISTED;
        keep_members(reflection, kept);
    }
    reflection->pending.count = 0;
}
