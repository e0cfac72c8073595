// The shared instance has a stand-in for each reference type among the arguments. Its body is right for the real types
// if nothing in it tells the two apart, which takes three steps:
// - The CIL must not ask about any type, since the importer would fold the answer for the stand-in.
// - The IR must not need a descriptor, a static or an address that depends on the stand-in, nor a callee that does.
// - What the IR says of the types of references is erased, as frontend/bodies.c does for any method with a
//   stand-in. Otherwise a caller that inlines the body would believe it.
// Fields lie at the same offsets in all such instances, and opt/analysis/alias.h lets them alias.
#include "frontend/shared-instances.h"

#include "frontend/bodies.h"
#include "frontend/import/delegates.h"
#include "frontend/intrinsics/intrinsics.h"
#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/fields.h"
#include "frontend/load/methods.h"
#include "frontend/load/recovery.h"
#include "frontend/load/types.h"
#include "frontend/read/cil.h"

enum { DEEPEST_CALLEE = 6, MOST_ARGUMENTS = 20 };

static Type *with_stand_ins(Frontend *frontend, Type *type);

static TypeList list_with_stand_ins(Frontend *frontend, const TypeList *types, Type **room) {
    FOR_EACH (type, types)
        room[type_index] = type->storage == STORAGE_REF ? stand_in_type(frontend) : with_stand_ins(frontend, type);
    return (TypeList){room, types->count, types->count};
}

static Type *with_stand_ins(Frontend *frontend, Type *type) {
    enum { DEEPEST_STRUCT = 16 };
    if (!type->definition || type->arguments.count > MOST_ARGUMENTS || type->depth > DEEPEST_STRUCT) return type;
    Type *room[MOST_ARGUMENTS];
    return instantiate_type(frontend, type_definition(type),
                            list_with_stand_ins(frontend, &type->arguments, room).items);
}

// These expansions look at no more than how their operands are held.
static bool ignores_types(const Method *intrinsic) {
    static const char *const owners[] = {"Unsafe", "Interlocked",    "Volatile",
                                         "Span`1", "ReadOnlySpan`1", "MemoryMarshal"};
    static const char *const names[] = {"get_Length", "get_Chars", "IsReferenceOrContainsReferences"};
    if (!intrinsic->parameters.count && !method_has_stand_in(intrinsic) && !strncmp(intrinsic->name, "get_", 4))
        return true;
    for (size_t i = 0; i < COUNT_OF(owners); i++)
        if (!strcmp(intrinsic->owner->name, owners[i])) return strcmp(intrinsic->name, "Unbox") != 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(intrinsic->name, names[i])) return true;
    return false;
}

static bool call_ignores_types(Assembly *assembly, const CilInstruction *call, Scope scope) {
    if (call->constrained) return false;
    Method *callee = resolve_method(assembly, (Token)call->operand, scope);
    const MethodSource *source = method_source(callee);
    if (source->problem || source->kind != METHOD_DEFINED || source->definition->is_per_type) return false;
    if (is_delegate_invoke(callee)) return true;
    if (has_intrinsic(assembly->frontend, callee)) return ignores_types(callee);
    return call->op != CIL_CALL_VIRTUAL || !method_is_overridable(callee);
}

static bool instruction_ignores_types(Assembly *assembly, const CilInstruction *instruction, Scope scope) {
    switch (instruction->op) {
    case CIL_TOKEN:
    case CIL_NEW_ARRAY:
    case CIL_UNBOX ... CIL_ARGUMENT_LIST:
    case CIL_CALL_INDIRECT:
    case CIL_FUNCTION:
    case CIL_VIRTUAL_FUNCTION:
    case CIL_JUMP_TO_METHOD: return false;
    case CIL_CALL:
    case CIL_CALL_VIRTUAL:
    case CIL_NEW_OBJECT: return call_ignores_types(assembly, instruction, scope);
    case CIL_BOX: return resolve_type(assembly, (Token)instruction->operand, scope)->storage == STORAGE_REF;
    case CIL_ELEMENT_ADDRESS:
        return (instruction->prefixes & PREFIX_READ_ONLY) ||
               resolve_type(assembly, (Token)instruction->operand, scope)->storage != STORAGE_REF;
    case CIL_LOAD_FIELD ... CIL_STORE_FIELD: {
        // The opcodes for an instance's fields reach statics too.
        const Field *field = resolve_field(assembly, (Token)instruction->operand, scope);
        return !field_source(field)->problem && !(field->is_static && has_stand_in(field->owner));
    }
    default: return true;
    }
}

static bool cil_ignores_types(Frontend *frontend, const Method *method, Arena *scratch) {
    const MethodDefinition *code = method_code(method);
    if (!code || method->native_symbol || (code->impl_flags & IMPL_SYNCHRONIZED) || has_intrinsic(frontend, method))
        return false;
    // Whether the constructor of the real type has run is no matter of the stand-in's.
    if (!(method->owner->attributes & TYPE_ATTRIBUTE_BEFORE_FIELD_INIT) && has_stand_in(method->owner) &&
        static_constructor(frontend, method->owner))
        return false;
    CilBody body = {0};
    if (decode_body(&body, code->owner->assembly, code->token, scratch) || body.clauses.count) return false;
    FOR_EACH (instruction, &body.instructions)
        if (!instruction_ignores_types(code->owner->assembly, &instruction, method_scope(method))) return false;
    return true;
}

static Method *share_within(Frontend *frontend, Method *method, uint32_t depth);

// This also leads a call to the shared instance of its callee.
static bool serves_all(Frontend *frontend, Instruction *instruction, uint32_t depth) {
    if (instruction->op == OP_UNSUPPORTED || has_stand_in(instruction->type)) return false;
    FOR_EACH_USE (use, instruction) {
        if ((*use)->kind == LOCATION_TYPE && has_stand_in((*use)->handle)) return false;
        if ((*use)->kind == LOCATION_FUNCTION && method_has_stand_in((*use)->method)) return false;
    }
    if (!instruction->method || !method_has_stand_in(instruction->method)) return true;
    instruction->method = instruction->op == OP_CALL ? share_within(frontend, instruction->method, depth + 1) : NULL;
    return instruction->method != NULL;
}

static bool body_serves_all(Frontend *frontend, const Function *body, uint32_t depth) {
    FOR_EACH (block, &body->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (!serves_all(frontend, instruction, depth)) return false;
    return true;
}

static bool can_be_shared(Frontend *frontend, Method *shared, uint32_t depth) {
    Arena scratch = {0};
    bool ignores = cil_ignores_types(frontend, shared, &scratch);
    arena_free(&scratch);
    Function *body = ignores && !has_failed(frontend) ? load_body(frontend, shared) : NULL;
    if (body && !method_source(shared)->is_provisional && body_serves_all(frontend, body, depth)) return true;
    function_free(shared->body);
    shared->body = NULL;
    return false;
}

static Method *share_within(Frontend *frontend, Method *method, uint32_t depth) {
    const MethodSource *source = method_source(method);
    if (source->kind != METHOD_DEFINED || !source->definition || source->problem || depth > DEEPEST_CALLEE ||
        method->arguments.count > MOST_ARGUMENTS || !(method->arguments.count || method->owner->definition))
        return NULL;
    Type *room[MOST_ARGUMENTS];
    TypeList arguments = list_with_stand_ins(frontend, &method->arguments, room);
    Method *shared =
        instantiate_method(frontend, source->definition, with_stand_ins(frontend, method->owner), &arguments);
    MethodSource *known = method_source(shared);
    if (has_failed(frontend) || !method_has_stand_in(shared)) return NULL;
    if (!known->is_judged) {
        known->is_judged = true; // A recursive call finds that it is not shared.
        known->is_shared = can_be_shared(frontend, shared, depth);
    }
    return known->is_shared ? shared : NULL;
}

Method *shared_instance(Frontend *frontend, Method *method) {
    if (has_failed(frontend)) return NULL;
    Method *shared = share_within(frontend, method, 0);
    if (!has_failed(frontend)) return shared;
    recover(frontend); // The fault shows again if the instance itself is ever compiled.
    return NULL;
}
