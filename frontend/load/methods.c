#include "frontend/load/methods.h"

#include "frontend/load/definitions.h"
#include "frontend/load/hierarchy.h"
#include "frontend/load/loader.h"
#include "frontend/load/missing.h"
#include "frontend/load/stubs.h"
#include "frontend/load/types.h"
#include "frontend/load/unfinished.h"
#include "frontend/read/assembly.h"
#include "frontend/read/metal-assembly.h"

MethodDefinition *load_method_definition(Definition *owner, Token token) {
    ensure_bound(owner);
    Assembly *assembly = owner->assembly;
    MethodDefinition **known = &loaded_rows(assembly)->methods[token_row(token)];
    if (*known) return *known;
    const Metadata *metadata = &assembly->metadata;
    *known = NEW(assembly->frontend->arena, MethodDefinition);
    **known = (MethodDefinition){.owner = owner,
                                 .token = token,
                                 .name = metadata_text(metadata, token, METHOD_DEF_NAME),
                                 .flags = (uint16_t)metadata_cell(metadata, token, METHOD_DEF_FLAGS),
                                 .impl_flags = (uint16_t)metadata_cell(metadata, token, METHOD_DEF_IMPL_FLAGS),
                                 .signature = metadata_blob(metadata, token, METHOD_DEF_SIGNATURE)};
    return *known;
}

MethodDefinition *methods_named(Definition *definition, const char *name) {
    ensure_bound(definition);
    BytesMap *names = &definition->method_names;
    for (uint32_t i = names->count ? 0 : range_count(definition->methods); i; i--) {
        MethodDefinition *method = load_method_definition(definition, range_row(definition->methods, i - 1));
        if (method->owner != definition) {
            metadata_report_damage(&definition->assembly->metadata, "two types share a method");
            return NULL;
        }
        method->next_overload = string_map_get(names, method->name);
        string_map_put(definition->assembly->frontend->arena, names, method->name, method);
    }
    return string_map_get(names, name);
}

MethodDefinition *find_method(Definition *definition, Scope scope, const char *name, const Signature *signature) {
    MethodDefinition *method = methods_named(definition, name);
    while (method && !method_has_signature(method, scope, signature)) method = method->next_overload;
    return method;
}

uint32_t parameter_count_of(const MethodDefinition *definition) {
    Cursor blob = definition->signature;
    if (cursor_u8(&blob) & SIGNATURE_GENERIC) cursor_compressed(&blob);
    return cursor_compressed(&blob);
}

const char *imported_symbol(const MethodDefinition *definition, const char **library) {
    const Metadata *metadata = &definition->owner->assembly->metadata;
    Token row = metadata_find_one(metadata, TABLE_IMPL_MAP, IMPL_MAP_MEMBER, definition->token);
    *library = row ? metadata_text(metadata, metadata_cell(metadata, row, IMPL_MAP_MODULE), ONLY_COLUMN) : "?";
    return row ? metadata_text(metadata, row, IMPL_MAP_NAME) : definition->name;
}

MethodDefinition *kernel_entry_of(const MethodDefinition *definition) {
    static const char prefix[] = "SystemNative_";
    Assembly *assembly = definition->owner->assembly;
    if (!program_target(assembly->frontend->program).is_privileged || !(definition->flags & METHOD_PINVOKE) ||
        definition->replacement || !assembly->may_bind_to_runtime)
        return NULL;
    const char *library = NULL;
    const char *symbol = imported_symbol(definition, &library);
    if (strncmp(symbol, prefix, strlen(prefix)) != 0) return NULL;
    Assembly *metal = assembly_find(assembly->frontend, METAL_ASSEMBLY_NAME);
    return methods_named(find_definition(metal, METAL_ASSEMBLY_NAME ".SystemNative"), symbol + strlen(prefix));
}

// In a kernel, the framework's other P/Invokes are the runtime's functions. On Linux they get bodies that call those.
static const char *native_symbol_of(const Frontend *frontend, const MethodDefinition *definition) {
    const char *library = NULL;
    const char *symbol = definition->native_symbol;
    if (program_target(frontend->program).has_files) return symbol;
    if (kernel_entry_of(definition)) return NULL;
    if ((definition->flags & METHOD_PINVOKE) && !definition->replacement &&
        definition->owner->assembly->may_bind_to_runtime)
        symbol = imported_symbol(definition, &library);
    return symbol && frontend->options.runtime_defines(frontend->options.context, symbol) ? symbol : NULL;
}

static bool is_in_late_compiler(const char *symbol) {
    return symbol && !strncmp(symbol, "pencil_late_", strlen("pencil_late_"));
}

static Method *new_method(Frontend *frontend, Type *owner, const char *name, MethodKind kind) {
    Method *method = program_add_method(frontend->program, owner, name);
    MethodSource *source = method->source = NEW(frontend->arena, MethodSource);
    *source = (MethodSource){.kind = kind, .problem = type_source(owner)->problem};
    method->result = primitive_type(frontend, ELEMENT_VOID);
    return method;
}

static Method *unusable_method(Frontend *frontend, Type *owner, const char *name, const Problem *problem) {
    Method *method = new_method(frontend, owner, name, METHOD_DEFINED);
    method->flags = METHOD_IS_STATIC;
    method_source(method)->problem = problem;
    return method;
}

static Method *broken_method(Frontend *frontend) {
    return unusable_method(frontend, frontend->loader->broken_type, "?",
                           type_source(frontend->loader->broken_type)->problem);
}

static void set_signature(Frontend *frontend, Method *method, const Signature *signature) {
    method->result = signature->result;
    method->parameters = signature->parameters;
    if (!(signature->flags & SIGNATURE_HAS_THIS)) {
        method->flags |= METHOD_IS_STATIC;
        return;
    }
    uint32_t count = signature->parameters.count + 1;
    method->parameters = (TypeList){NEW_ARRAY(frontend->arena, Type *, count), count, count};
    method->parameters.items[0] =
        method->owner->kind == TYPE_VALUE ? byref_type(frontend, method->owner) : method->owner;
    FOR_EACH (parameter, &signature->parameters) method->parameters.items[parameter_index + 1] = parameter;
}

static uint32_t flags_of(const MethodDefinition *definition) {
    const Assembly *assembly = definition->owner->assembly;
    uint32_t impl_flags = (definition->replacement ? definition->replacement : definition)->impl_flags;
    return (impl_flags & (IMPL_NO_INLINING | IMPL_NO_OPTIMIZATION) ? METHOD_NO_INLINING : 0) |
           (impl_flags & IMPL_AGGRESSIVE_INLINING ? METHOD_AGGRESSIVE_INLINING : 0) |
           (definition->is_pure ? METHOD_IS_PURE : 0) |
           (assembly->is_framework ? METHOD_IS_FRAMEWORK | METHOD_KEEPS_SMALL : 0) |
           (assembly->is_trusted ? METHOD_IS_TRUSTED : 0);
}

// Methods and types share the map of shapes. The key of a type starts with an ElementCode, so the kinds here start
// above those.
typedef struct MethodKey {
    uint32_t kind, owner;
    uint64_t detail;
} MethodKey;

static MethodKey method_key(MethodKind kind, uint32_t owner, uint64_t detail) {
    return (MethodKey){ELEMENT_CODE_COUNT + kind, owner, detail};
}

// One that was made of an unfinished type is made again.
static Method *made_method(const Frontend *frontend, const void *key, size_t key_size) {
    Method *method = bytes_map_get(&frontend->loader->shapes, key, key_size);
    return method && awaited_by(frontend, method_source(method)->problem) ? NULL : method;
}

static void keep_method(Frontend *frontend, const void *key, size_t key_size, Method *method) {
    if (!has_failed(frontend)) bytes_map_put(frontend->arena, &frontend->loader->shapes, key, key_size, method);
}

Method *instantiate_method(Frontend *frontend, MethodDefinition *definition, Type *owner, const TypeList *arguments) {
    TypeList none = {0};
    if (!arguments) arguments = &none;
    enum { FEW = 8 };
    uint32_t few[sizeof(MethodKey) / 4 + FEW];
    size_t key_size = sizeof(MethodKey) + arguments->count * sizeof(uint32_t);
    uint32_t *key = arguments->count <= FEW ? few : arena_allocate(frontend->arena, key_size);
    MethodKey head = method_key(METHOD_DEFINED, owner->id, (uintptr_t)definition);
    memcpy(key, &head, sizeof head);
    FOR_EACH (argument, arguments) key[sizeof head / 4 + argument_index] = argument->id;
    Method *method = made_method(frontend, key, key_size);
    if (method) return method;

    method = new_method(frontend, owner, definition->name, METHOD_DEFINED);
    MethodSource *source = method_source(method);
    source->definition = definition;
    FOR_EACH (argument, arguments) {
        PUSH(frontend->arena, &method->arguments, argument);
        if (!source->problem) source->problem = type_source(argument)->problem;
    }
    Assembly *assembly = definition->owner->assembly;
    Signature signature = read_signature(assembly, definition->signature, method_scope(method));
    if (signature.generic_count != arguments->count ||
        !(signature.flags & SIGNATURE_HAS_THIS) != !!(definition->flags & MEMBER_STATIC))
        metadata_report_damage(&assembly->metadata, "a method does not fit its signature");
    method->flags = flags_of(definition);
    method->native_symbol = native_symbol_of(frontend, definition);
    set_signature(frontend, method, &signature);
    if (!source->problem && (signature.flags & CONVENTION_MASK) == CONVENTION_VARARG)
        source->problem =
            new_problem(frontend, false, "%s takes __arglist, which .NET on Linux does not support", definition->name);
    if (!source->problem && is_in_late_compiler(method->native_symbol) && !frontend->program->is_open)
        source->problem = new_late_problem(frontend, "this use of reflection");
    if (!source->problem && (owner->flags & TYPE_IS_OPEN))
        source->problem = new_problem(frontend, false, "%s is used without its type's arguments", definition->name);
    keep_method(frontend, key, key_size, method);
    return method;
}

Method *derived_method(Frontend *frontend, Method *subject, MethodKind kind, uint32_t index, bool *is_new) {
    static const char *const roles[] = {[METHOD_FILTER] = "filter",
                                        [METHOD_UNBOX] = "unbox",
                                        [METHOD_OPEN_DELEGATE] = "delegate",
                                        [METHOD_MULTICAST] = "multicast",
                                        [METHOD_POINTER_DELEGATE] = "pointer delegate",
                                        [METHOD_LOCKED_BODY] = "locked",
                                        [METHOD_NO_TARGET] = "no target",
                                        [METHOD_NATIVE] = "native",
                                        [METHOD_NATIVE_DELEGATE] = "native delegate",
                                        [METHOD_CALLBACK] = "callback",
                                        [METHOD_CALLBACK_BODY] = "callback body",
                                        [METHOD_DYNAMIC_TARGET] = "dynamic"};
    MethodKey key = method_key(kind, subject->id, index);
    Method *method = bytes_map_get(&frontend->loader->shapes, &key, sizeof key);
    if (is_new) *is_new = !method;
    if (method) return method;
    method = new_method(frontend, subject->owner, subject->name, kind);
    *method_source(method) = (MethodSource){.kind = kind,
                                            .definition = method_definition(subject),
                                            .subject = subject,
                                            .index = index,
                                            .problem = method_source(subject)->problem};
    method->role = kind == METHOD_FILTER ? arena_format(frontend->arena, "filter %u", index) : roles[kind];
    method->flags = (subject->flags & (METHOD_IS_STATIC | METHOD_FRAMEWORK_FLAGS)) | METHOD_IS_HIDDEN;
    method->arguments = subject->arguments;
    method->result = subject->result;
    FOR_EACH (parameter, &subject->parameters) PUSH(frontend->arena, &method->parameters, parameter);
    bytes_map_put(frontend->arena, &frontend->loader->shapes, &key, sizeof key, method);
    return method;
}

Method *generated_method(Frontend *frontend, Type *owner, const char *name, void (*generate)(Builder *),
                         const void *detail, const TypeList *parameters, Type *result) {
    struct {
        MethodKey head;
        void (*generate)(Builder *);
    } key = {method_key(METHOD_GENERATED, owner->id, (uintptr_t)detail), generate};
    Method *method = bytes_map_get(&frontend->loader->shapes, &key, sizeof key);
    if (method) return method;
    method = new_method(frontend, owner, name, METHOD_GENERATED);
    method_source(method)->generate = generate;
    method_source(method)->detail = detail;
    method->flags = METHOD_IS_STATIC | METHOD_FRAMEWORK_FLAGS | METHOD_IS_HIDDEN;
    method->result = result;
    FOR_EACH (parameter, parameters) PUSH(frontend->arena, &method->parameters, parameter);
    keep_method(frontend, &key, sizeof key, method);
    return method;
}

Method *string_maker(Frontend *frontend, const Method *constructor) {
    Signature signature = open_signature(method_definition(constructor));
    signature.flags = 0;
    signature.result = constructor->owner;
    MethodDefinition *maker = find_method(type_definition(constructor->owner), (Scope){0}, "Ctor", &signature);
    return maker ? instantiate_method(frontend, maker, constructor->owner, NULL) : NULL;
}

Method *method_of_array(Frontend *frontend, Type *owner, const char *name, const Signature *signature) {
    // One assembly's wrong signature must not become another's.
    uint64_t shape =
        hash_combine((uint64_t)signature->flags << 8 | (uint8_t)name[0], (uint64_t)signature->result->id << 32);
    FOR_EACH (parameter, &signature->parameters) shape = hash_combine(shape, parameter->id);
    MethodKey key = method_key(METHOD_OF_ARRAY, owner->id, shape);
    Method *method = bytes_map_get(&frontend->loader->shapes, &key, sizeof key);
    if (method) return method;
    method = new_method(frontend, owner, name, METHOD_OF_ARRAY);
    set_signature(frontend, method, signature);
    keep_method(frontend, &key, sizeof key, method);
    return method;
}

static Method *array_method(Assembly *assembly, Token token, Type *owner, Scope scope) {
    const char *name = metadata_text(&assembly->metadata, token, MEMBER_REF_NAME);
    if (strcmp(name, ".ctor") != 0 && strcmp(name, "Get") != 0 && strcmp(name, "Set") != 0 &&
        strcmp(name, "Address") != 0)
        return NULL;
    Signature signature =
        read_signature(assembly, metadata_blob(&assembly->metadata, token, MEMBER_REF_SIGNATURE), scope);
    return method_of_array(assembly->frontend, owner, name, &signature);
}

static MethodDefinition *find_referenced(Assembly *assembly, Token token, Type *parent) {
    const Metadata *metadata = &assembly->metadata;
    const char *name = metadata_text(metadata, token, MEMBER_REF_NAME);
    Signature signature = read_signature(assembly, metadata_blob(metadata, token, MEMBER_REF_SIGNATURE), (Scope){0});
    Type *holder = type_definition(parent) ? open_instance(assembly->frontend, type_definition(parent)) : parent;
    for (; holder; holder = holder->base) {
        Definition *definition = type_definition(holder);
        MethodDefinition *method = definition ? find_method(definition, type_scope(holder), name, &signature) : NULL;
        // A member of a generic alias may have another name than the real one.
        if (!method && definition && assembly == assembly->frontend->stubs) {
            FOR_EACH (alias, &definition->aliases)
                if (!method) method = find_method(alias, type_scope(holder), name, &signature);
        }
        if (method || name[0] == '.') return method;
        type_load_hierarchy(holder);
    }
    return NULL;
}

MethodDefinition *resolve_method_definition(Assembly *assembly, Token token, Scope scope, Type **owner) {
    const Metadata *metadata = &assembly->metadata;
    *owner = assembly->frontend->loader->broken_type;
    MethodDefinition *method = NULL;
    if (token_table(token) == TABLE_MEMBER_REF) {
        if (!metadata_check(metadata, token, TABLE_MEMBER_REF)) return NULL;
        Token parent = metadata_cell(metadata, token, MEMBER_REF_PARENT);
        if (token_table(parent) == TABLE_METHOD_DEF) return resolve_method_definition(assembly, parent, scope, owner);
        *owner = resolve_type(assembly, parent, scope);
        if (type_source(*owner)->problem) return NULL;
        MethodDefinition **known = &loaded_rows(assembly)->referenced_methods[token_row(token)];
        method = *known ? *known : find_referenced(assembly, token, *owner);
        if (has_failed(assembly->frontend)) return NULL;
        // The result is not remembered if the parent is a bare type parameter, which stands for another type at each
        // use.
        if (token_table(parent) != TABLE_TYPE_SPEC ||
            cursor_peek(metadata_blob(metadata, parent, ONLY_COLUMN)) == ELEMENT_GENERIC_INSTANCE)
            *known = method;
        if (!method) return NULL;
        Type *declaring = find_ancestor(*owner, method->owner->real ? method->owner->real : method->owner);
        if (!declaring) return NULL;
        *owner = declaring;
    } else {
        if (!metadata_check(metadata, token, TABLE_METHOD_DEF)) return NULL;
        Definition *definition = load_definition(assembly, metadata_owner(metadata, token));
        if (has_failed(assembly->frontend)) return NULL;
        *owner = (definition->real ? definition->real : definition)->type;
        if (is_unfinished(metadata, definition->token)) return NULL;
        method = load_method_definition(definition, token);
    }
    return method->real ? method->real : method;
}

Method *resolve_method(Assembly *assembly, Token token, Scope scope) {
    Frontend *frontend = assembly->frontend;
    const Metadata *metadata = &assembly->metadata;
    TypeList arguments = {0};
    if (token_table(token) == TABLE_METHOD_SPEC) {
        arguments = read_types(assembly, metadata_blob(metadata, token, METHOD_SPEC_ARGUMENTS), scope, NULL);
        token = metadata_cell(metadata, token, METHOD_SPEC_METHOD);
    }
    Type *owner = NULL;
    MethodDefinition *definition = resolve_method_definition(assembly, token, scope, &owner);
    if (has_failed(frontend)) return broken_method(frontend);
    const Problem *problem = type_source(owner)->problem;
    bool is_of_array = type_is_array(owner) && !awaited_by(frontend, problem);
    Method *method = definition    ? instantiate_method(frontend, definition, owner, &arguments)
                     : is_of_array ? array_method(assembly, token, owner, scope)
                                   : NULL;
    if (has_failed(frontend)) return broken_method(frontend);
    if (method) return method;
    const char *name =
        metadata_text(metadata, token, token_table(token) == TABLE_MEMBER_REF ? MEMBER_REF_NAME : METHOD_DEF_NAME);
    if (!problem) problem = missing_member(assembly, token, owner);
    return unusable_method(frontend, owner, name, problem);
}

Method *known_method(Frontend *frontend, const char *type, const char *name, uint32_t parameter_count, Type *argument) {
    Type *owner = known_type(frontend, type);
    MethodDefinition *method = methods_named(type_definition(owner), name);
    while (method && (parameter_count_of(method) != parameter_count ||
                      !(cursor_peek(method->signature) & SIGNATURE_GENERIC) != !argument))
        method = method->next_overload;
    if (method) return instantiate_method(frontend, method, owner, &(TypeList){&argument, argument != NULL, 1});
    report_error(frontend->diagnostics, "%s: this framework has no method %s.%s, which pencil needs",
                 frontend->assemblies->framework, type, name);
    return broken_method(frontend);
}

Method *static_constructor(Frontend *frontend, Type *type) {
    Definition *definition = type_definition(type);
    MethodDefinition *method = definition && !(type->flags & TYPE_IS_OPEN) ? methods_named(definition, ".cctor") : NULL;
    if (!method || !(method->flags & MEMBER_STATIC) || parameter_count_of(method)) return NULL;
    return instantiate_method(frontend, method, type, NULL);
}

bool has_cil(const MethodDefinition *method) {
    return !(method->impl_flags & IMPL_CODE_TYPE_MASK) &&
           metadata_cell(&method->owner->assembly->metadata, method->token, METHOD_DEF_ADDRESS);
}

const MethodDefinition *method_code(const Method *method) {
    const MethodSource *source = method_source(method);
    if (!source || !source->definition) return NULL;
    if (source->kind != METHOD_DEFINED && source->kind != METHOD_FILTER && source->kind != METHOD_LOCKED_BODY)
        return NULL;
    const MethodDefinition *code =
        source->definition->replacement ? source->definition->replacement : source->definition;
    return has_cil(code) ? code : NULL;
}
