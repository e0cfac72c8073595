#include "late/reflection/members.h"

#include <string.h>

#include "frontend/import/delegates.h"
#include "frontend/interop/callbacks.h"
#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/fields.h"
#include "frontend/load/listed-members.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"
#include "frontend/reflection/invokers.h"
#include "late/compile.h"
#include "late/link.h"

// Each question uses some of these.
typedef struct Question {
    const TypeDescriptor *type;
    LateModule *module;
    Token token;
    const TypeArray *type_arguments, *method_arguments;
} Question;

Method *pencil_late_method(const TypeDescriptor *owner, Token token, const TypeArray *arguments);
Field *pencil_late_field(const TypeDescriptor *owner, Token token);
const CatalogEntry *pencil_late_method_entry(Method *method);
const CatalogEntry *pencil_late_entry(const TypeDescriptor *owner, Token token);
const void *pencil_late_invoker(const TypeArray *types);
const void *pencil_late_function_pointer(Method *method);
const void *pencil_late_open_entry(Method *method);
void pencil_late_prepare_method(Method *method);
int32_t pencil_late_is_initialized(const TypeDescriptor *type);
const LateMember *pencil_late_member_at(const void *address);
const LateMember *pencil_late_resolve_member(LateModule *module, Token token, const TypeArray *type_arguments,
                                             const TypeArray *method_arguments);
const LateMember *pencil_late_implementation(const TypeDescriptor *type, const TypeDescriptor *interface, Token token);

static PairTable *members_by_address = EMPTY_PAIR_TABLE;

static const LateMember *new_member(Late *late, Type *owner, Token token, const TypeList *arguments) {
    LateMember *member = late_allocate(sizeof *member + arguments->count * sizeof(void *), _Alignof(LateMember));
    member->owner = checked_descriptor(late, owner);
    member->token = token;
    FOR_EACH (argument, arguments) member->arguments[member->argument_count++] = checked_descriptor(late, argument);
    return late_has_failed(late) ? NULL : member;
}

const LateMember *member_of_method(Late *late, const Method *method) {
    while (method_source(method)->subject) method = method_source(method)->subject;
    Map *known = &late_reflection(late)->members;
    const LateMember *member = map_get(known, method->id);
    Token token = member_token(method);
    if (member || !token) return member;
    member = new_member(late, method->owner, token, &method->arguments);
    if (member) map_put(late->arena, known, method->id, (void *)member);
    return member;
}

static uintptr_t load_method(Late *late, const void *request) {
    const Question *question = request;
    Type *owner = type_of_descriptor(late, question->type);
    if (type_is_array(owner)) return (uintptr_t)listed_array_method(late->frontend, owner, question->token);
    MethodDefinition *definition = load_method_definition(type_definition(owner), question->token);
    return (uintptr_t)instantiate_method(late->frontend, definition, owner,
                                         types_of_array(late, question->method_arguments));
}

Method *pencil_late_method(const TypeDescriptor *owner, Token token, const TypeArray *arguments) {
    return (Method *)late_request(load_method, &(Question){owner, .token = token, .method_arguments = arguments});
}

static uintptr_t load_one_field(Late *late, const void *request) {
    const Question *question = request;
    Type *owner = type_of_descriptor(late, question->type);
    return (uintptr_t)prepare_field(late->frontend, load_field(late->frontend, owner, question->token));
}

// It may have a problem.
Field *pencil_late_field(const TypeDescriptor *owner, Token token) {
    return (Field *)late_request(load_one_field, &(Question){owner, .token = token});
}

static uint32_t code_of(Late *late, Method *method) {
    return method ? catalog_offset(entry_of_method(late, method)) : 0;
}

static uintptr_t keep_entry(CatalogEntry entry) {
    return (uintptr_t)memcpy(late_allocate(sizeof entry, _Alignof(CatalogEntry)), &entry, sizeof entry);
}

static const Problem *signature_problem(const Method *method) {
    FOR_EACH (parameter, &method->parameters)
        if (type_source(parameter)->problem) return type_source(parameter)->problem;
    return method_source(method)->problem ? method_source(method)->problem : type_source(method->result)->problem;
}

static Method *code_of_constructor(Frontend *frontend, Method *constructor) {
    Type *owner = constructor->owner;
    if ((owner->flags & TYPE_IS_DELEGATE) && constructor->parameters.count == 3)
        return delegate_maker_thunk(frontend, owner);
    Method *maker = owner == frontend->program->string_type ? string_maker(frontend, constructor) : NULL;
    return maker ? maker : constructor;
}

static uintptr_t make_method_entry(Late *late, const void *request) {
    Frontend *frontend = late->frontend;
    Method *method = (Method *)request;
    if (!strcmp(method->name, ".ctor")) method = code_of_constructor(frontend, method);
    if (signature_problem(method)) return late_fail_for(late, signature_problem(method));
    CatalogEntry entry = {.invoker = code_of(late, invoker_thunk(frontend, method))};
    const MethodDefinition *definition = method_definition(method);
    if (!definition || !(definition->flags & METHOD_ABSTRACT)) entry.code = code_of(late, method);
    if (method_is_overridable(method) && !method_is_static(method))
        entry.resolver = code_of(late, resolver_thunk(frontend, method));
    else if (entry.code && !(method->owner->flags & TYPE_IS_BYREF_LIKE))
        entry.boxed = code_of(late, boxed_entry(frontend, method));
    return keep_entry(entry);
}

// Nothing is compiled until it is called.
const CatalogEntry *pencil_late_method_entry(Method *method) {
    return (const CatalogEntry *)late_request(make_method_entry, method);
}

static uintptr_t find_invoker(Late *late, const void *request) {
    const TypeList *types = types_of_array(late, request);
    Method shape = {.flags = METHOD_IS_STATIC, .result = types->items[0]};
    shape.parameters = (TypeList){types->items + 1, types->count - 1, 0};
    Method *invoker = invoker_thunk(late->frontend, &shape);
    return invoker ? (uintptr_t)entry_of_method(late, invoker) : 0;
}

// The result comes before the parameters. Null if one of them cannot be boxed.
const void *pencil_late_invoker(const TypeArray *types) { return (const void *)late_request(find_invoker, types); }

static Method *thunk_of_type(Frontend *frontend, Type *type, uint32_t role) {
    if (role == CATALOG_INITIALIZER)
        return static_constructor(frontend, type) ? initializer_thunk(frontend, type) : NULL;
    const Method *invoke = delegate_invoke(frontend, type);
    if (!invoke || signature_problem(invoke)) return NULL;
    return open_delegate_thunk(frontend, invoke);
}

static uintptr_t make_entry(Late *late, const void *request) {
    const Question *question = request;
    Type *owner = type_of_descriptor(late, question->type);
    if (token_table(question->token) != TABLE_FIELD) {
        uint32_t code = code_of(late, thunk_of_type(late->frontend, owner, question->token));
        return code ? keep_entry((CatalogEntry){.code = code}) : 0;
    }
    Field *field = (Field *)load_one_field(late, request);
    if (field_source(field)->problem) return late_fail_for(late, field_source(field)->problem);
    if (field->is_static)
        return keep_entry((CatalogEntry){.code = code_of(late, static_address_thunk(late->frontend, field))});
    return keep_entry((CatalogEntry){.offset = field->offset + (owner->kind == TYPE_VALUE ? OBJECT_DATA_OFFSET : 0)});
}

// For a field, or for what stands in place of a token. Null if the type has no such thing.
const CatalogEntry *pencil_late_entry(const TypeDescriptor *owner, Token token) {
    return (const CatalogEntry *)late_request(make_entry, &(Question){owner, .token = token});
}

static uintptr_t find_function_pointer(Late *late, const void *method) {
    return (uintptr_t)entry_of_method(late, native_entry(late->frontend, (Method *)method));
}

// What `ldftn` gives. For an UnmanagedCallersOnly method, that is what native code calls.
const void *pencil_late_function_pointer(Method *method) {
    return (const void *)late_request(find_function_pointer, method);
}

static uintptr_t find_open_entry(Late *late, const void *method) {
    return (uintptr_t)entry_of_method(late, open_entry(late->frontend, (Method *)method));
}

// The code of a delegate that has no target, as C# makes it.
const void *pencil_late_open_entry(Method *method) { return (const void *)late_request(find_open_entry, method); }

static uintptr_t prepare_method(Late *late, const void *method) {
    return (uintptr_t)compile_method(late, (Method *)method);
}

void pencil_late_prepare_method(Method *method) { late_request(prepare_method, method); }

static uintptr_t has_initialized(Late *late, const void *descriptor) {
    Type *type = type_of_descriptor(late, descriptor);
    if (!type->startup->constructor) return true;
    update_initialization(late, type);
    return type->startup->initialization == INITIALIZATION_DONE;
}

// For a type whose static constructor has been started, if it has one.
int32_t pencil_late_is_initialized(const TypeDescriptor *type) { return (int32_t)late_request(has_initialized, type); }

static uintptr_t find_member_at(Late *late, const void *address) {
    const Method *method = method_at_address(late, address);
    const LateMember *member = method ? member_of_method(late, method) : NULL;
    if (member && !pair_table_find(&members_by_address, (uintptr_t)address))
        pair_table_add(late->arena, &members_by_address, (uintptr_t)address, member);
    return (uintptr_t)member;
}

// The method that has this entry, or this address in its code. Null if there is none, or it has no row.
const LateMember *pencil_late_member_at(const void *address) {
    const LateMember *member = address ? pair_table_find(&members_by_address, (uintptr_t)address) : NULL;
    return member ? member : (const LateMember *)late_request(find_member_at, address);
}

static uintptr_t resolve_field_token(Late *late, Assembly *assembly, Token token, Scope scope) {
    const Field *field = resolve_field(assembly, token, scope);
    const FieldSource *source = field_source(field);
    if (late_has_failed(late)) return 0;
    if (!source->token) return late_fail_for(late, source->problem);
    return (uintptr_t)new_member(late, field->owner, source->token, &(TypeList){0});
}

static uintptr_t resolve_member(Late *late, const void *request) {
    const Question *question = request;
    Assembly *assembly = question->module->assembly;
    const Metadata *metadata = &assembly->metadata;
    Token token = question->token;
    Scope scope = {types_of_array(late, question->type_arguments), types_of_array(late, question->method_arguments)};
    if (token_table(token) == TABLE_MEMBER_REF &&
        cursor_peek(metadata_blob(metadata, token, MEMBER_REF_SIGNATURE)) == SIGNATURE_FIELD)
        return resolve_field_token(late, assembly, token, scope);
    // Without a MethodSpec, a generic method stands for its definition.
    Type *owner = NULL;
    const MethodDefinition *definition =
        token_table(token) == TABLE_METHOD_SPEC ? NULL : resolve_method_definition(assembly, token, scope, &owner);
    if (definition && (cursor_peek(definition->signature) & SIGNATURE_GENERIC))
        return (uintptr_t)new_member(late, owner, definition->token, &(TypeList){0});
    const Method *method = resolve_method(assembly, token, scope);
    if (late_has_failed(late)) return 0;
    return member_token(method) ? (uintptr_t)member_of_method(late, method)
                                : late_fail_for(late, method_source(method)->problem);
}

// For a MemberRef or a MethodSpec.
const LateMember *pencil_late_resolve_member(LateModule *module, Token token, const TypeArray *type_arguments,
                                             const TypeArray *method_arguments) {
    Question question = {
        .module = module, .token = token, .type_arguments = type_arguments, .method_arguments = method_arguments};
    return (const LateMember *)late_request(resolve_member, &question);
}

typedef struct InterfaceMethod {
    const TypeDescriptor *type, *interface;
    Token token;
} InterfaceMethod;

static uintptr_t map_interface_method(Late *late, const void *request) {
    const InterfaceMethod *wanted = request;
    Frontend *frontend = late->frontend;
    Type *interface = type_of_descriptor(late, wanted->interface);
    MethodDefinition *definition = load_method_definition(type_definition(interface), wanted->token);
    Type *owner = NULL;
    const MethodDefinition *found =
        mapped_implementation(frontend, type_of_descriptor(late, wanted->type), interface, definition, &owner);
    return found ? (uintptr_t)new_member(late, owner, found->token, &(TypeList){0}) : 0;
}

// What the type maps the interface's method to, without type arguments of its own. Null if there is nothing.
const LateMember *pencil_late_implementation(const TypeDescriptor *type, const TypeDescriptor *interface, Token token) {
    return (const LateMember *)late_request(map_interface_method, &(InterfaceMethod){type, interface, token});
}
