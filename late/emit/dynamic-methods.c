// Compiles the body of a DynamicMethod, whose tokens corlib-stubs/Emit/DynamicBody.cs has resolved.
//
// Nothing in the compiler refers to a dynamic method, as calls of one go by address. So one Method stands for each in
// turn, and all else that its compilation needs is in the request's scratch memory.
#include "frontend/import/delegates.h"
#include "frontend/import/flow.h"
#include "frontend/import/import.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "late/compile.h"
#include "late/emit/dynamic-blocks.h"
#include "late/link.h"
#include "late/reflection/types.h"
#include "runtime/object.h"

typedef enum DynamicTokenKind { NO_TOKEN, OF_STRING, OF_TYPE, OF_METHOD, OF_FIELD, OF_SIGNATURE } DynamicTokenKind;

typedef struct DynamicToken {
    Object *object;         // As GivenToken has it.
    const TypeArray *types; // Of a signature: the result, and then the parameters.
    void *member;           // A descriptor, a Method, a Field, or the code that has the signature, or null.
    DynamicTokenKind kind;
    uint32_t signature_flags;
} DynamicToken;

typedef struct DynamicBody {
    const void *entry;
    const LateModule *module;
    const char *name, *trace_name;
    const uint8_t *bytes; // As an assembly has them: a header, the code and the clauses.
    // The first stands for the method itself. Its code reads their objects, so they last as long as it does.
    const DynamicToken *tokens;
    const TypeArray *locals;
    const bool *pinned;
    uint32_t byte_count, token_count;
} DynamicBody;

// Gives the code. A body that is not valid fails as an invalid program, and may be tried again.
const void *pencil_late_compile_dynamic_method(const DynamicBody *body);
// The code of a delegate of this type that drops its target, and calls its `_methodPtrAux`.
const void *pencil_late_pointer_thunk(const TypeDescriptor *type);

typedef struct DynamicCompiler {
    GivenBody body;
    Method *method;
} DynamicCompiler;

static bool can_be_held(const Type *type) { return type->storage != STORAGE_VOID && !(type->flags & TYPE_IS_OPEN); }

static bool can_all_be_held(const TypeList *types) {
    FOR_EACH (type, types)
        if (!can_be_held(type)) return false;
    return true;
}

// Null if no method could have it.
static const Signature *signature_of(Late *late, const DynamicToken *token) {
    const TypeList *types = types_of_array(late, token->types);
    Signature signature = {.flags = (uint8_t)token->signature_flags,
                           .result = types->items[0],
                           .parameters = {types->items + 1, types->count - 1, types->count - 1}};
    if ((signature.result->flags & TYPE_IS_OPEN) || !can_all_be_held(&signature.parameters)) return NULL;
    return arena_copy(&late->scratch, &signature, sizeof signature);
}

static GivenToken give_token(Late *late, const DynamicToken *token) {
    GivenToken given = {.object = token->object ? &token->object : NULL};
    if (token->kind == OF_TYPE) given.type = type_of_descriptor(late, token->member);
    if (token->kind == OF_METHOD) given.method = token->member;
    if (token->kind == OF_FIELD) given.field = token->member;
    if (token->kind == OF_SIGNATURE) given.signature = signature_of(late, token);
    if (given.signature) given.code = token->member;
    return given;
}

// Gives null, or what is wrong with the body.
static const char *give_body(Late *late, const DynamicBody *body, GivenBody *given) {
    GivenToken *tokens = NEW_ARRAY(&late->scratch, GivenToken, body->token_count);
    for (uint32_t i = 0; i < body->token_count; i++) tokens[i] = give_token(late, &body->tokens[i]);
    *given = (GivenBody){.assembly = body->module->assembly,
                         .locals = *types_of_array(late, body->locals),
                         .pinned = body->pinned,
                         .tokens = tokens,
                         .token_count = body->token_count};
    if (!tokens->signature || !can_all_be_held(&given->locals)) return "a type is void, or lacks its arguments";
    return decode_bytes(&given->cil, (Cursor){.bytes = body->bytes, .size = body->byte_count}, &late->scratch);
}

static DynamicCompiler *dynamic_compiler(Late *late) {
    if (late->dynamic) return late->dynamic;
    DynamicCompiler *compiler = late->dynamic = NEW(late->arena, DynamicCompiler);
    Type *owner = known_type(late->frontend, "System.Reflection.Emit.DynamicMethod");
    compiler->method =
        generated_method(late->frontend, owner, "", import_given_body, &compiler->body, &(TypeList){0}, NULL);
    compiler->method->flags = METHOD_IS_STATIC;
    compiler->method->trace_type = "";
    return compiler;
}

static bool add_block(Late *late, LateFunction *stub, Method *method, const DynamicBody *body) {
    method->name = body->name;
    method->trace_assembly = body->module->assembly->name;
    LateFunction *block = compile_apart(late, method);
    method->name = "";
    if (block) add_dynamic_block(stub, block);
    return block != NULL;
}

static bool add_filters(Late *late, LateFunction *stub, Method *method, const DynamicBody *body) {
    FOR_EACH (clause, &given_body(method)->cil.clauses) {
        if (clause.kind != CLAUSE_FILTER) continue;
        Method *filter = filter_method(late->frontend, method, clause_index);
        if (!add_block(late, stub, filter, body)) return false;
        rebind_method(late, filter, relative_target(&stub->next->entry.code));
    }
    return true;
}

static uintptr_t compile_body(Late *late, const void *request) {
    const DynamicBody *body = request;
    LateFunction *stub = (LateFunction *)late_function_at((uintptr_t)body->entry);
    DynamicCompiler *compiler = dynamic_compiler(late);
    const char *fault = give_body(late, body, &compiler->body);
    if (late_has_failed(late)) return 0;
    if (fault) return late_fail(late, FAILS_AS_INVALID_PROGRAM, NULL, fault);
    Method *method = compiler->method;
    method->trace_name = body->trace_name;
    method->result = compiler->body.tokens->signature->result;
    method->parameters = compiler->body.tokens->signature->parameters;
    // The callbacks that it names must be ready before another thread can run it.
    if (add_filters(late, stub, method, body) && add_block(late, stub, method, body)) compile_urgent_methods(late);
    method->parameters = (TypeList){0};
    if (!late_has_failed(late)) return (uintptr_t)publish_dynamic_code(stub);
    free_dynamic_code(stub);
    return 0;
}

const void *pencil_late_compile_dynamic_method(const DynamicBody *body) {
    return (const void *)late_request(compile_body, body);
}

static uintptr_t compile_pointer_thunk(Late *late, const void *type) {
    Method *invoke = delegate_invoke(late->frontend, type_of_descriptor(late, type));
    return (uintptr_t)compile_method(late, derived_method(late->frontend, invoke, METHOD_POINTER_DELEGATE, 0, NULL));
}

const void *pencil_late_pointer_thunk(const TypeDescriptor *type) {
    return (const void *)late_request(compile_pointer_thunk, type);
}
