#include "late/emit/rules.h"

#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/methods.h"
#include "frontend/load/missing.h"

typedef struct Rows {
    const Metadata *metadata;
    Token type;
    bool is_interface, is_enum, is_delegate;
} Rows;

static const char *initializer_fault(const Rows *rows, Token method) {
    static const uint8_t plain[] = {0, 0, ELEMENT_VOID};
    if (strcmp(metadata_text(rows->metadata, method, METHOD_DEF_NAME), ".cctor") != 0) return NULL;
    Cursor signature = metadata_blob(rows->metadata, method, METHOD_DEF_SIGNATURE);
    bool is_plain = signature.size == sizeof plain && !memcmp(signature.bytes, plain, sizeof plain);
    return is_plain ? NULL : "its static constructor has parameters or a result";
}

static const char *method_fault(const Rows *rows, Token method) {
    uint32_t flags = metadata_cell(rows->metadata, method, METHOD_DEF_FLAGS);
    bool is_runtimes =
        (metadata_cell(rows->metadata, method, METHOD_DEF_IMPL_FLAGS) & IMPL_CODE_TYPE_MASK) == IMPL_RUNTIME;
    const char *name = metadata_text(rows->metadata, method, METHOD_DEF_NAME);
    bool is_of_delegates = !strcmp(name, ".ctor") || !strcmp(name, "Invoke");
    bool may_be_runtimes = is_of_delegates || !strcmp(name, "BeginInvoke") || !strcmp(name, "EndInvoke");
    if (rows->is_enum) return "it is an enum with a method";
    if ((flags & METHOD_ABSTRACT) && !(flags & METHOD_VIRTUAL)) return "it has an abstract method that is not virtual";
    if (is_runtimes && (!rows->is_delegate || !may_be_runtimes || (flags & MEMBER_STATIC)))
        return "it leaves a method to the runtime that is not one of a delegate's";
    if (rows->is_delegate && is_of_delegates && !is_runtimes)
        return "it is a delegate that does not leave its constructor and Invoke to the runtime";
    return initializer_fault(rows, method);
}

static const char *fields_fault(const Rows *rows) {
    const Metadata *metadata = rows->metadata;
    uint32_t count = 0;
    bool is_primitive = false;
    FOR_EACH_ROW (field, metadata_list(metadata, rows->type, TYPE_DEF_FIELDS)) {
        if (metadata_cell(metadata, field, FIELD_FLAGS) & MEMBER_STATIC) continue;
        count++;
        is_primitive = is_primitive_code(cursor_peek(cursor_at(metadata_blob(metadata, field, FIELD_SIGNATURE), 1)));
        Token layout = metadata_find_one(metadata, TABLE_FIELD_LAYOUT, FIELD_LAYOUT_FIELD, field);
        if (layout && metadata_cell(metadata, layout, FIELD_LAYOUT_OFFSET) > INT32_MAX)
            return "it has a field with a negative offset";
    }
    if (rows->is_interface && count) return "it is an interface with an instance field";
    if (rows->is_enum && (count != 1 || !is_primitive)) return "it is an enum that does not hold just one number";
    return NULL;
}

static bool extends(const Definition *definition, const char *name) {
    Assembly *assembly = definition->assembly;
    Token base = metadata_cell(&assembly->metadata, definition->token, TYPE_DEF_BASE);
    return token_table(base) == TABLE_TYPE_REF &&
           type_is_known(resolve_definition(assembly, base)->type, "System", name);
}

static const char *type_fault(const Definition *definition) {
    const Metadata *metadata = &definition->assembly->metadata;
    Token type = definition->token;
    uint32_t flags = metadata_cell(metadata, type, TYPE_DEF_FLAGS);
    Rows rows = {metadata, type, flags & TYPE_ATTRIBUTE_INTERFACE, extends(definition, "Enum"),
                 extends(definition, "MulticastDelegate")};
    if (rows.is_interface && metadata_cell(metadata, type, TYPE_DEF_BASE) && !extends(definition, "Object"))
        return "it is an interface with a base class";
    if (extends(definition, "Array") || extends(definition, "Delegate"))
        return "only the runtime's own types may derive from its base class";
    if (rows.is_delegate && !(flags & TYPE_ATTRIBUTE_SEALED)) return "delegate classes must be sealed";
    FOR_EACH_ROW (parameter, metadata_find(metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, type)) {
        bool is_variant = metadata_cell(metadata, parameter, GENERIC_PARAM_FLAGS) & (COVARIANT | CONTRAVARIANT);
        if (is_variant && !rows.is_interface && !rows.is_delegate)
            return "only an interface or a delegate can have a variant type parameter";
    }
    const char *fault = fields_fault(&rows);
    FOR_EACH_ROW (method, metadata_list(metadata, type, TYPE_DEF_METHODS))
        if (!fault) fault = method_fault(&rows, method);
    return fault;
}

const Problem *broken_row_rule(const Definition *definition) {
    const char *fault = type_fault(definition);
    return fault ? broken_rule(definition, fault) : NULL;
}

static const char *supertype_fault(const Definition *definition, Token token) {
    const Type *supertype = token ? resolve_type(definition->assembly, token, type_scope(definition->type)) : NULL;
    if (!supertype || type_source(supertype)->problem) return NULL;
    if (!type_definition(supertype) || supertype->kind == TYPE_PARAMETER)
        return "it derives from an array, a pointer or a type parameter";
    return supertype->arguments.count && !supertype->definition ? "its supertype lacks type arguments" : NULL;
}

// An override may return another class than the method that it overrides.
static bool can_override(const MethodDefinition *body, const MethodDefinition *declaration, const Type *owner) {
    Signature wanted = read_signature(declaration->owner->assembly, declaration->signature, type_scope(owner));
    Scope scope = type_scope(body->owner->type);
    Type *result = read_signature(body->owner->assembly, body->signature, scope).result;
    if (owner->kind == TYPE_CLASS && result->storage == STORAGE_REF && wanted.result->storage == STORAGE_REF)
        wanted.result = result;
    return method_has_signature(body, scope, &wanted);
}

static const char *overrides_fault(Definition *definition, Arena *scratch) {
    Assembly *assembly = definition->assembly;
    const Metadata *metadata = &assembly->metadata;
    Scope scope = type_scope(definition->type);
    BytesMap bodies = {0}; // By what they override.
    FOR_EACH_ROW (row, metadata_find(metadata, TABLE_METHOD_IMPL, METHOD_IMPL_CLASS, definition->token)) {
        Type *owner = NULL;
        MethodDefinition *body =
            resolve_method_definition(assembly, metadata_cell(metadata, row, METHOD_IMPL_BODY), scope, &owner);
        MethodDefinition *declaration =
            resolve_method_definition(assembly, metadata_cell(metadata, row, METHOD_IMPL_DECLARATION), scope, &owner);
        if (!body || !declaration) return "it overrides a method that cannot be found";
        // A builder names the method of a generic type that it has not instantiated, and means any instance.
        if (!owner->definition && owner->arguments.count) continue;
        if (!can_override(body, declaration, owner)) return "it overrides a method with one of another signature";
        const void *key[] = {owner, declaration};
        const MethodDefinition *other = bytes_map_get(&bodies, key, sizeof key);
        if (other && other != body) return "it overrides a method twice";
        bytes_map_put(scratch, &bodies, key, sizeof key, body);
    }
    return NULL;
}

const Problem *broken_inheritance_rule(Definition *definition) {
    const Metadata *metadata = &definition->assembly->metadata;
    const char *fault = supertype_fault(definition, metadata_cell(metadata, definition->token, TYPE_DEF_BASE));
    FOR_EACH_ROW (row, metadata_find(metadata, TABLE_INTERFACE_IMPL, INTERFACE_IMPL_CLASS, definition->token))
        if (!fault) fault = supertype_fault(definition, metadata_cell(metadata, row, INTERFACE_IMPL_INTERFACE));
    Arena scratch = {0};
    if (!fault) fault = overrides_fault(definition, &scratch);
    arena_free(&scratch);
    return fault ? broken_rule(definition, fault) : NULL;
}

static const Problem *missing_body(Definition *definition, Type *supertype) {
    Frontend *frontend = definition->assembly->frontend;
    if (!supertype->definition) return NULL;
    Definition *demanding = type_definition(supertype);
    FOR_EACH_ROW (token, demanding->methods) {
        MethodDefinition *wanted = load_method_definition(demanding, token);
        if ((wanted->flags & (METHOD_ABSTRACT | METHOD_FINAL)) != METHOD_ABSTRACT ||
            (cursor_peek(wanted->signature) & SIGNATURE_GENERIC))
            continue;
        Method *method = instantiate_method(frontend, wanted, supertype, NULL);
        const Method *body = has_failed(frontend) ? NULL : find_implementation(frontend, definition->type, method);
        // One with several targets loads, and throws when it is called.
        if (body && method_source(body)->kind == METHOD_NO_TARGET && !method_source(body)->index)
            return missing_implementation(definition, wanted);
    }
    return NULL;
}

const Problem *missing_generic_body(Definition *definition) {
    const Type *type = definition->type;
    if (type->flags & (TYPE_IS_ABSTRACT | TYPE_IS_OPEN)) return NULL;
    const Problem *problem = NULL;
    for (Type *base = type->base; base && !problem; base = base->base) problem = missing_body(definition, base);
    FOR_EACH (interface, &type->interfaces)
        if (!problem) problem = missing_body(definition, interface);
    return problem;
}
