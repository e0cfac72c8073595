// Puts a type's members in the catalog, with their code.
#include "frontend/bodies.h"
#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/fields.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"
#include "frontend/reflection/invokers.h"
#include "frontend/reflection/state.h"

bool is_first_time(Reflection *reflection, uint64_t key) {
    if (map_get(&reflection->kept_members, key)) return false;
    map_put(reflection->arena, &reflection->kept_members, key, reflection);
    return true;
}

void need_object(Reflection *reflection, Type *type) {
    if (!type->use->is_constructed) PUSH(reflection->arena, &reflection->needs.objects, type);
}

uint32_t need_code(Reflection *reflection, Method *method) {
    if (!method) return 0;
    if (!(method->flags & METHOD_IS_REACHED)) PUSH(reflection->arena, &reflection->needs.methods, method);
    uint32_t number = catalog_code(reflection->catalog, method);
    if (number > reflection->code.count) PUSH(reflection->arena, &reflection->code, method);
    return number;
}

// Values of the type cross reflection in boxes, and a binder gathers the arguments for `params` in an array.
static void need_values(Reflection *reflection, Type *type) {
    catalog_type(reflection->catalog, type);
    if (type->kind == TYPE_BYREF) type = type->element;
    if (type->kind == TYPE_VALUE || type->kind == TYPE_VECTOR) need_object(reflection, type);
}

static bool can_have_code(Type *type) {
    if (type->flags & TYPE_IS_OPEN) return false;
    type_lay_out(type);
    return !type_source(type)->problem;
}

void keep_method(Reflection *reflection, Type *owner, MethodDefinition *definition, const TypeList *arguments) {
    Frontend *frontend = reflection->frontend;
    catalog_method(reflection->catalog, definition);
    bool is_constructor = !strcmp(definition->name, ".ctor");
    bool is_abstract = definition->flags & METHOD_ABSTRACT;
    if (!can_have_code(owner) || (is_abstract && (definition->flags & MEMBER_STATIC)) ||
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
    FOR_EACH (parameter, &method->parameters) need_values(reflection, parameter);
    catalog_type(reflection->catalog, method->result);
}

void keep_field(Reflection *reflection, Type *owner, Token token) {
    if (!can_have_code(owner) || !is_first_time(reflection, member_key(owner, token))) return;
    if (metadata_cell(&type_definition(owner)->assembly->metadata, token, FIELD_FLAGS) & FIELD_LITERAL) return;
    Field *field = prepare_field(reflection->frontend, load_field(reflection->frontend, owner, token));
    if (field_source(field)->problem) return;
    CatalogEntry entry = {.token = token};
    if (field->is_static)
        entry.code = need_code(reflection, static_address_thunk(reflection->frontend, field));
    else
        entry.offset = field->offset + (owner->kind == TYPE_VALUE ? OBJECT_DATA_OFFSET : 0);
    catalog_entry(reflection->catalog, owner, entry);
    need_values(reflection, field->type);
}

void keep_initializer(Reflection *reflection, Type *type) {
    if (!is_first_time(reflection, member_key(type, AS_INITIALIZER)) || !can_have_code(type) ||
        !static_constructor(reflection->frontend, type))
        return;
    uint32_t code = need_code(reflection, initializer_thunk(reflection->frontend, type));
    catalog_entry(reflection->catalog, type, (CatalogEntry){.token = CATALOG_INITIALIZER, .code = code});
}

// A signature that names the type's parameters must lead to a compiled type, so each is read with the arguments.
static void list_members(Reflection *reflection, Type *type) {
    Definition *definition = type_definition(type);
    bool has_arguments = type->definition && !(type->flags & TYPE_IS_OPEN);
    FOR_EACH_ROW (token, definition->methods) {
        MethodDefinition *method = load_method_definition(definition, token);
        catalog_method(reflection->catalog, method);
        if (!has_arguments || (cursor_peek(method->signature) & SIGNATURE_GENERIC)) continue;
        Signature signature = read_signature(definition->assembly, method->signature, type_scope(type));
        catalog_type(reflection->catalog, signature.result);
        FOR_EACH (parameter, &signature.parameters) catalog_type(reflection->catalog, parameter);
    }
    FOR_EACH_ROW (token, definition->fields)
        if (has_arguments) catalog_type(reflection->catalog, load_field(reflection->frontend, type, token)->type);
    catalog_members(reflection->catalog, definition);
}

// ECMA-335 I.10.4 gives accessors their flag.
static uint32_t kinds_of(const MethodDefinition *method) {
    if (method->name[0] == '.') return CONSTRUCTORS;
    bool is_accessor = (method->flags & METHOD_SPECIAL_NAME) && strncmp(method->name, "op_", strlen("op_")) != 0;
    return is_accessor ? METHODS | PROPERTIES : METHODS;
}

// No listing of a type shows the private methods of its base.
static void keep_code(Reflection *reflection, Type *type, uint32_t kinds, bool is_base) {
    Definition *definition = type_definition(type);
    FOR_EACH_ROW (token, definition->methods) {
        MethodDefinition *method = load_method_definition(definition, token);
        if (is_base && (method->flags & MEMBER_ACCESS_MASK) == MEMBER_PRIVATE) continue;
        if (kinds & kinds_of(method)) keep_method(reflection, type, method, &(TypeList){0});
    }
    FOR_EACH_ROW (token, definition->fields)
        if (kinds & FIELDS) keep_field(reflection, type, token);
    if (kinds & CONSTRUCTORS) keep_initializer(reflection, type);
}

void keep_members(Reflection *reflection, Type *type, uint32_t kinds) {
    for (Token role = AS_OWNER; type && type->kind <= TYPE_VALUE; type = type->base, role = AS_BASE) {
        if (!is_first_time(reflection, member_key(type, role + kinds)) || !catalog_type(reflection->catalog, type) ||
            has_failed(reflection->frontend))
            return;
        if (is_first_time(reflection, member_key(type, AS_LISTED))) list_members(reflection, type);
        if (kinds) keep_code(reflection, type, kinds, role == AS_BASE);
        // A listing of fields takes in the statics of interfaces.
        FOR_EACH (interface, &type->interfaces) keep_members(reflection, interface, kinds & FIELDS);
        kinds &= ~(uint32_t)CONSTRUCTORS;
    }
}
