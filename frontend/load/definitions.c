#include "frontend/load/definitions.h"

#include "frontend/load/loader.h"
#include "frontend/load/missing.h"
#include "frontend/load/recovery.h"
#include "frontend/load/unfinished.h"
#include "frontend/read/assembly.h"
#include "frontend/read/growth.h"
#include "frontend/read/type-index.h"

typedef struct Primitive {
    const char *name;
    Storage storage;
} Primitive;

static const Primitive primitives[ELEMENT_CODE_COUNT] = {
    [ELEMENT_VOID] = {"System.Void", STORAGE_VOID},
    [ELEMENT_BOOLEAN] = {"System.Boolean", STORAGE_U1},
    [ELEMENT_CHAR] = {"System.Char", STORAGE_U2},
    [ELEMENT_I1] = {"System.SByte", STORAGE_I1},
    [ELEMENT_U1] = {"System.Byte", STORAGE_U1},
    [ELEMENT_I2] = {"System.Int16", STORAGE_I2},
    [ELEMENT_U2] = {"System.UInt16", STORAGE_U2},
    [ELEMENT_I4] = {"System.Int32", STORAGE_I4},
    [ELEMENT_U4] = {"System.UInt32", STORAGE_I4},
    [ELEMENT_I8] = {"System.Int64", STORAGE_I8},
    [ELEMENT_U8] = {"System.UInt64", STORAGE_I8},
    [ELEMENT_R4] = {"System.Single", STORAGE_R4},
    [ELEMENT_R8] = {"System.Double", STORAGE_R8},
    [ELEMENT_STRING] = {"System.String", STORAGE_REF},
    [ELEMENT_TYPED_REFERENCE] = {"System.TypedReference", STORAGE_STRUCT},
    [ELEMENT_NATIVE_INT] = {"System.IntPtr", STORAGE_I8},
    [ELEMENT_NATIVE_UINT] = {"System.UIntPtr", STORAGE_I8},
    [ELEMENT_OBJECT] = {"System.Object", STORAGE_REF},
};

static Definition *new_definition(Assembly *assembly, TypeKind kind, const char *name) {
    Frontend *frontend = assembly->frontend;
    Definition *definition = NEW(frontend->arena, Definition);
    TypeSource *source = NEW(frontend->arena, TypeSource);
    *source = (TypeSource){.definition = definition, .weight = 1};
    Type *type = program_add_type(frontend->program, kind, STORAGE_REF);
    type->source = source;
    type->name = name;
    type->assembly = assembly->display_name;
    type->element_code = ELEMENT_CLASS;
    *definition = (Definition){.assembly = assembly, .type = type};
    return definition;
}

Type *new_unusable_type(Assembly *referrer, const char *name, const Problem *problem) {
    Type *type = new_definition(referrer, TYPE_CLASS, name)->type;
    type_source(type)->problem = problem;
    return type;
}

static Definition *broken_definition(const Assembly *assembly) {
    return type_definition(assembly->frontend->loader->broken_type);
}

// Goes by name, so that loading a type does not load its base.
static bool extends(const Assembly *assembly, Token type, const char *name) {
    const Metadata *metadata = &assembly->metadata;
    Token base = metadata_cell(metadata, type, TYPE_DEF_BASE);
    bool can_be_core = token_table(base) == TABLE_TYPE_REF ||
                       (token_table(base) == TABLE_TYPE_DEF && assembly == assembly->frontend->core);
    _Static_assert((int)TYPE_REF_NAME == (int)TYPE_DEF_NAME && (int)TYPE_REF_NAMESPACE == (int)TYPE_DEF_NAMESPACE, "");
    return can_be_core && !strcmp(metadata_text(metadata, base, TYPE_REF_NAME), name) &&
           !strcmp(metadata_text(metadata, base, TYPE_REF_NAMESPACE), "System");
}

static void load_enum(Definition *definition) {
    Frontend *frontend = definition->assembly->frontend;
    const Metadata *metadata = &definition->assembly->metadata;
    Type *type = definition->type;
    uint8_t code = 0;
    FOR_EACH_ROW (field, definition->fields) {
        if (!(metadata_cell(metadata, field, FIELD_FLAGS) & MEMBER_STATIC))
            code = cursor_peek(cursor_at(metadata_blob(metadata, field, FIELD_SIGNATURE), 1));
        Token constant = metadata_find_one(metadata, TABLE_CONSTANT, CONSTANT_PARENT, field);
        if (!constant) continue;
        Cursor value = metadata_blob(metadata, constant, CONSTANT_VALUE);
        uint64_t bits = cursor_integer(&value, value.size < 8 ? value.size : 8);
        PUSH(frontend->arena, &type->enum_members, (EnumMember){metadata_text(metadata, field, FIELD_NAME), bits});
    }
    if ((code < ELEMENT_BOOLEAN || code > ELEMENT_R8) && code != ELEMENT_NATIVE_INT && code != ELEMENT_NATIVE_UINT) {
        metadata_report_damage(metadata, "an enum has no underlying type");
        code = ELEMENT_I4;
    }
    type->flags |= TYPE_IS_ENUM;
    if (metadata_attribute(metadata, definition->token, "FlagsAttribute", NULL)) type->flags |= TYPE_IS_FLAGS_ENUM;
    type->element_code = code;
    type->storage = primitives[code].storage;
    type->element = primitive_type(frontend, code);
}

static void classify(Definition *definition) {
    const Assembly *assembly = definition->assembly;
    Type *type = definition->type;
    bool is_enum = extends(assembly, definition->token, "Enum");
    if (type->attributes & TYPE_ATTRIBUTE_INTERFACE) {
        type->kind = TYPE_INTERFACE;
    } else if (is_enum ||
               (extends(assembly, definition->token, "ValueType") && !type_is_known(type, "System", "Enum"))) {
        type->kind = TYPE_VALUE;
        type->storage = STORAGE_STRUCT;
        type->element_code = ELEMENT_VALUE_TYPE;
        type->flags |= TYPE_IS_SEALED;
        if (is_enum)
            load_enum(definition);
        else if (metadata_attribute(&assembly->metadata, definition->token, "IsByRefLikeAttribute", NULL))
            type->flags |= TYPE_IS_BYREF_LIKE;
    } else if (extends(assembly, definition->token, "MulticastDelegate")) {
        type->flags |= TYPE_IS_DELEGATE;
    }
    if (type->attributes & TYPE_ATTRIBUTE_SEALED) type->flags |= TYPE_IS_SEALED;
    if (type->attributes & TYPE_ATTRIBUTE_ABSTRACT) type->flags |= TYPE_IS_ABSTRACT;
    for (uint8_t code = 0; assembly == assembly->frontend->core && code < ELEMENT_CODE_COUNT; code++) {
        if (!primitives[code].name || !type_is_known(type, "System", primitives[code].name + strlen("System.")))
            continue;
        type->element_code = code;
        type->storage = primitives[code].storage;
    }
}

static void load_parameters(Definition *definition) {
    Frontend *frontend = definition->assembly->frontend;
    const Metadata *metadata = &definition->assembly->metadata;
    Type *type = definition->type;
    TokenRange rows = metadata_find(metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, definition->token);
    if (!range_count(rows)) return;
    type->flags |= TYPE_IS_OPEN;
    uint8_t *variances = NEW_ARRAY(frontend->arena, uint8_t, range_count(rows));
    FOR_EACH_ROW (row, rows) {
        const char *name = metadata_text(metadata, row, GENERIC_PARAM_NAME);
        Type *parameter = new_definition(definition->assembly, TYPE_PARAMETER, name)->type;
        parameter->flags = TYPE_IS_OPEN;
        parameter->enclosing = type;
        parameter->element_code = ELEMENT_TYPE_PARAMETER;
        PUSH(frontend->arena, &type->arguments, parameter);
        uint32_t flags = metadata_cell(metadata, row, GENERIC_PARAM_FLAGS);
        variances[type->arguments.count - 1] = flags & 1 ? COVARIANT : flags & 2 ? CONTRAVARIANT : INVARIANT;
        if (flags & 3) type->variances = variances;
    }
}

static const char *read_text(Arena *arena, Cursor *arguments) {
    Cursor text = cursor_blob(arguments);
    return arena_format(arena, "%.*s", (int)text.size, text.bytes);
}

static Definition *aliased_definition(Assembly *stubs, Token token) {
    Frontend *frontend = stubs->frontend;
    Cursor arguments;
    if (!metadata_attribute(&stubs->metadata, token, "AliasAttribute", &arguments)) return NULL;
    const char *name = read_text(frontend->arena, &arguments);
    const char *assembly_name = read_text(frontend->arena, &arguments);
    Assembly *assembly = assembly_find_for(stubs, assembly_name);
    Definition *real = assembly ? find_definition(assembly, name) : broken_definition(stubs);
    if (!real->token) {
        report_error(frontend->diagnostics, "%s: this framework has no %s in %s.dll, which pencil needs",
                     frontend->assemblies->framework, name, assembly_name);
    }
    return real;
}

void read_definition(Definition *definition) {
    const Metadata *metadata = &definition->assembly->metadata;
    definition->fields = metadata_list(metadata, definition->token, TYPE_DEF_FIELDS);
    definition->methods = metadata_list(metadata, definition->token, TYPE_DEF_METHODS);
    definition->type->attributes = metadata_cell(metadata, definition->token, TYPE_DEF_FLAGS);
    classify(definition);
    load_parameters(definition);
}

Definition *load_definition(Assembly *assembly, Token token) {
    Frontend *frontend = assembly->frontend;
    const Metadata *metadata = &assembly->metadata;
    if (!metadata_check(metadata, token, TABLE_TYPE_DEF)) return broken_definition(assembly);
    Definition **known = &loaded_rows(assembly)->definitions[token_row(token)];
    if (*known) return *known;
    if (!enter_nested(frontend, assembly)) return broken_definition(assembly);
    Token nesting = metadata_find_one(metadata, TABLE_NESTED_CLASS, NESTED_CLASS_NESTED, token);
    uint32_t visibility = metadata_cell(metadata, token, TYPE_DEF_FLAGS) & TYPE_ATTRIBUTE_VISIBILITY_MASK;
    if (!nesting && visibility >= TYPE_ATTRIBUTE_NESTED_PUBLIC)
        metadata_report_damage(metadata, "a nested type lies in no other");
    Type *enclosing =
        nesting ? resolve_definition(assembly, metadata_cell(metadata, nesting, NESTED_CLASS_ENCLOSING))->type : NULL;
    Definition *definition = *known =
        new_definition(assembly, TYPE_CLASS, metadata_text(metadata, token, TYPE_DEF_NAME));
    definition->token = token;
    Type *type = definition->type;
    const char *name_space = metadata_text(metadata, token, TYPE_DEF_NAMESPACE);
    type->name_space = *name_space && !enclosing ? name_space : NULL;
    type->enclosing = enclosing;
    if (is_unfinished(metadata, token))
        await_definition(definition);
    else
        read_definition(definition);
    if (assembly == frontend->stubs) definition->real = aliased_definition(assembly, token);
    leave_nested(frontend);
    if (!has_failed(frontend)) return definition;
    *known = NULL;
    return broken_definition(assembly);
}

static Definition *stand_in(Assembly *referrer, const char *name_space, const char *name, const Problem *problem) {
    Type *type = new_unusable_type(referrer, name, problem);
    type->name_space = *name_space ? name_space : NULL;
    return type_definition(type);
}

static Definition *find_top_level(Assembly *referrer, Assembly *home, const char *name_space, const char *name);

static Definition *find_through(Assembly *referrer, Token assembly_ref, const char *name_space, const char *name) {
    Frontend *frontend = referrer->frontend;
    const Growth *growth = referrer->metadata.growth;
    Assembly *meant = growth ? map_get(&growth->assemblies, assembly_ref) : NULL;
    if (meant) return find_top_level(referrer, meant, name_space, name);
    if (referrer == frontend->stubs && is_public_in_core(frontend, name_space, name))
        return find_top_level(referrer, frontend->core, name_space, name);
    Assembly *home = assembly_find_for(referrer, metadata_text(&referrer->metadata, assembly_ref, ASSEMBLY_REF_NAME));
    if (home && assembly_satisfies(home, referrer, assembly_ref))
        return find_top_level(referrer, home, name_space, name);
    return stand_in(referrer, name_space, name, missing_assembly(referrer, assembly_ref, home));
}

static Definition *find_top_level(Assembly *referrer, Assembly *home, const char *name_space, const char *name) {
    Token token = assembly_type_token(home, 0, name_space, name);
    if (!token) return stand_in(referrer, name_space, name, missing_type(referrer, home, name_space, name));
    if (token_table(token) == TABLE_TYPE_DEF) return load_definition(home, token);
    if (!enter_nested(home->frontend, home)) return broken_definition(home);
    Token forwarded_to = metadata_cell(&home->metadata, token, EXPORTED_TYPE_HOME);
    Definition *definition = find_through(home, forwarded_to, name_space, name);
    leave_nested(home->frontend);
    return definition;
}

static Definition *find_nested(Assembly *referrer, Definition *enclosing, const char *name_space, const char *name) {
    const Problem *problem = type_source(enclosing->type)->problem;
    if (!enclosing->token && (!problem->failure || !problem->failure->home)) return enclosing;
    Assembly *home = enclosing->token ? enclosing->assembly : problem->failure->home;
    Token token = enclosing->token ? assembly_type_token(home, enclosing->token, name_space, name) : 0;
    return token ? load_definition(home, token) : stand_in(referrer, "", name, missing_type(referrer, home, "", name));
}

static Definition *follow_reference(Assembly *assembly, Token token) {
    const Metadata *metadata = &assembly->metadata;
    const char *name_space = metadata_text(metadata, token, TYPE_REF_NAMESPACE);
    const char *name = metadata_text(metadata, token, TYPE_REF_NAME);
    Token scope = metadata_cell(metadata, token, TYPE_REF_SCOPE);
    switch (token_table(scope)) {
    case TABLE_TYPE_REF: return find_nested(assembly, resolve_definition(assembly, scope), name_space, name);
    case TABLE_ASSEMBLY_REF: return find_through(assembly, scope, name_space, name);
    default: return find_top_level(assembly, assembly, name_space, name);
    }
}

Definition *resolve_definition(Assembly *assembly, Token token) {
    if (token_table(token) == TABLE_TYPE_DEF) {
        Definition *definition = load_definition(assembly, token);
        return definition->real ? definition->real : definition;
    }
    if (!metadata_check(&assembly->metadata, token, TABLE_TYPE_REF)) return broken_definition(assembly);
    Definition **known = &loaded_rows(assembly)->referenced_types[token_row(token)];
    if (*known) return *known;
    if (!enter_nested(assembly->frontend, assembly)) return broken_definition(assembly);
    Definition *definition = follow_reference(assembly, token);
    leave_nested(assembly->frontend);
    if (has_failed(assembly->frontend)) return broken_definition(assembly);
    bool may_be_found_later =
        assembly->frontend->assemblies->resolve && lacks_assembly(type_source(definition->type)->problem);
    return may_be_found_later ? definition : (*known = definition);
}

Definition *find_definition(Assembly *assembly, const char *name) {
    char *rest = arena_format(assembly->frontend->arena, "%s", name);
    Definition *definition = find_top_level(assembly, assembly, "", strsep(&rest, "+"));
    while (rest) definition = find_nested(assembly, definition, "", strsep(&rest, "+"));
    return definition;
}

Type *known_type(Frontend *frontend, const char *name) {
    Type *type = string_map_get(&frontend->loader->known, name);
    if (type) return type;
    Assembly *assembly = strncmp(name, "Pencil.", strlen("Pencil.")) ? frontend->core : frontend->stubs;
    type = find_definition(assembly, name)->type;
    if (type_source(type)->problem)
        report_error(frontend->diagnostics, "%s: it has no type %s, which pencil needs", assembly->path, name);
    if (!has_failed(frontend)) string_map_put(frontend->arena, &frontend->loader->known, name, type);
    return type;
}

Type *primitive_type(Frontend *frontend, ElementCode code) {
    if (code >= ELEMENT_CODE_COUNT || !primitives[code].name) return NULL;
    if (!frontend->loader->primitives[code])
        frontend->loader->primitives[code] = known_type(frontend, primitives[code].name);
    return frontend->loader->primitives[code];
}

bool type_is_known(const Type *type, const char *name_space, const char *name) {
    const Definition *definition = type_definition(type);
    return definition && definition->token && definition->assembly == definition->assembly->frontend->core &&
           type->name_space && !strcmp(type->name, name) && !strcmp(type->name_space, name_space);
}
