#include "frontend/import/import.h"

#include <stdlib.h>

#include "frontend/import/arithmetic.h"
#include "frontend/import/arrays.h"
#include "frontend/import/calls.h"
#include "frontend/import/flow.h"
#include "frontend/import/importer.h"
#include "frontend/import/lines-and-variables.h"
#include "frontend/import/ordinal-calls.h"
#include "frontend/import/raw-memory.h"
#include "frontend/import/thunks.h"
#include "frontend/import/variable-names.h"
#include "frontend/load/definitions.h"
#include "frontend/load/load-checks.h"
#include "frontend/load/methods.h"
#include "frontend/load/recovery.h"
#include "frontend/load/type-layout.h"

typedef struct Importer {
    Builder *builder;
    Flow flow;
    Variables variables;
    bool *is_imported;           // By instruction. Null if nothing is to be checked.
    const Problem *load_problem; // The first that is found.
} Importer;

static Type *usable_type(Importer *importer, Token token) {
    Builder *builder = importer->builder;
    Type *type = type_of_token(builder, &importer->flow.tokens, token);
    if (!type) return NULL;
    if (type->storage == STORAGE_STRUCT) type_lay_out(type);
    if (type->storage == STORAGE_VOID || (type->flags & TYPE_IS_OPEN))
        reject(builder, "a type is void, or lacks its arguments");
    return is_usable(builder, type_source(type)->problem) && !builder->has_ended ? type : NULL;
}

static void import_constant(Builder *builder, Storage storage, int64_t bits) {
    LocationKind kind = storage_is_float(storage) ? LOCATION_FLOAT : LOCATION_INTEGER;
    Value value =
        scalar_value(new_location(builder->function, (Location){.kind = kind, .storage = storage, .integer = bits}));
    if (storage == STORAGE_I4 && bits >= 0 && bits <= UINT8_MAX) value.narrow = STORAGE_U1;
    push(builder, value);
}

static void import_duplicate(Builder *builder) {
    Value value = pop(builder);
    value.is_borrowed = value.memory != NULL;
    push(builder, value);
    push(builder, value);
}

static void import_branch(Importer *importer, const CilInstruction *instruction) {
    Builder *builder = importer->builder;
    Flow *flow = &importer->flow;
    Comparison test = instruction->op == CIL_BRANCH ? pop_comparison(builder, instruction->detail, true)
                                                    : pop_zero_test(builder, instruction->detail);
    bool holds = false;
    if (condition_is_known(test.condition, test.a, test.b, &holds)) {
        emit_jump(builder, flow_target(flow, holds ? instruction->targets[0] : flow->index + 1));
        return;
    }
    Block *yes = flow_target(flow, instruction->targets[0]);
    emit_branch(builder, test.condition, test.a, test.b, yes, flow_target(flow, flow->index + 1));
}

static void import_switch(Importer *importer, const CilInstruction *instruction) {
    Builder *builder = importer->builder;
    Flow *flow = &importer->flow;
    uint32_t count = (uint32_t)instruction->operand;
    Value value = pop(builder);
    if (storage_is_word(value.storage)) {
        Location *limit = integer(builder, STORAGE_I8, count);
        value = scalar_value(emit_select(builder, CONDITION_ULT, value.parts[0], limit, value.parts[0], limit));
    }
    Location *number = coerce_scalar(builder, value, STORAGE_I4);
    if (number->kind == LOCATION_INTEGER) {
        emit_jump(builder, flow_target(flow, (uint32_t)number->integer < count ? instruction->targets[number->integer]
                                                                               : flow->index + 1));
        return;
    }
    BlockList successors = {0};
    for (uint32_t i = 0; i <= count; i++)
        PUSH(&builder->function->arena, &successors,
             flow_target(flow, i ? instruction->targets[i - 1] : flow->index + 1));
    if (builder->has_ended) return;
    EMIT(builder, OP_SWITCH, NULL, number);
    builder->block->successors = successors;
}

// jmp passes the method's own arguments on.
static void push_own_arguments(Importer *importer) {
    for (uint32_t i = 0; i < importer->variables.argument_count; i++)
        import_variable(importer->builder, &importer->variables,
                        &(CilInstruction){.op = CIL_LOAD_ARGUMENT, .operand = i});
}

// For a static method of which only the code is known.
static void import_given_call(Importer *importer, const GivenToken *callee, CilOp op, uint32_t flags) {
    Builder *builder = importer->builder;
    Location *code = emit_copy(builder, integer(builder, STORAGE_I8, (intptr_t)callee->code), NULL);
    if (op == CIL_FUNCTION) {
        push_scalar(builder, code);
        return;
    }
    if (op != CIL_CALL && op != CIL_JUMP_TO_METHOD) reject(builder, "a static method is used as another kind");
    call_address(builder, code, &callee->signature->parameters, callee->signature->result, flags);
}

static void import_method_operation(Importer *importer, const CilInstruction *instruction) {
    Builder *builder = importer->builder;
    const Tokens *tokens = &importer->flow.tokens;
    Token token = (Token)instruction->operand;
    Type *constraint = instruction->constrained ? usable_type(importer, instruction->constrained) : NULL;
    bool is_tail = instruction->op == CIL_JUMP_TO_METHOD ||
                   ((instruction->prefixes & PREFIX_TAIL) && instruction[1].op == CIL_RETURN);
    uint32_t flags = (is_tail ? CALL_TAIL : 0) | (instruction->op == CIL_CALL_VIRTUAL ? CALL_VIRTUAL : 0);
    if (instruction->op == CIL_CALL_INDIRECT) {
        const Signature *signature = signature_of_token(builder, tokens, token);
        if (signature) import_indirect_call(builder, signature, flags);
        return;
    }
    if (given_token(tokens, token)->code) {
        import_given_call(importer, given_token(tokens, token), instruction->op, flags);
        return;
    }
    Method *method = method_of_token(builder, tokens, token);
    if (builder->has_ended || has_failed(builder->frontend)) return;
    switch (instruction->op) {
    case CIL_NEW_OBJECT: import_new_object(builder, method); break;
    case CIL_FUNCTION: import_function(builder, constraint, method); break;
    case CIL_VIRTUAL_FUNCTION: import_virtual_function(builder, method); break;
    default:
        if (constraint)
            import_constrained_call(builder, constraint, method, flags);
        else
            import_call(builder, method, flags);
    }
}

// The operations that name a type, in their opcode or their operand.
static void import_typed_operation(Importer *importer, const CilInstruction *instruction) {
    Builder *builder = importer->builder;
    uint8_t code = instruction->detail;
    Type *type = code ? primitive_type(builder->frontend, code) : usable_type(importer, (Token)instruction->operand);
    if (!type) return;
    bool is_volatile = instruction->prefixes & PREFIX_VOLATILE;
    Type *element = code == ELEMENT_OBJECT ? NULL : type;
    switch (instruction->op) {
    case CIL_LOAD_INDIRECT: import_load_indirect(builder, type, is_volatile); break;
    case CIL_STORE_INDIRECT: import_store_indirect(builder, type, is_volatile); break;
    case CIL_LOAD_ELEMENT: import_element(builder, element, ACCESS_LOAD, false); break;
    case CIL_STORE_ELEMENT: import_element(builder, element, ACCESS_STORE, false); break;
    case CIL_ELEMENT_ADDRESS:
        import_element(builder, type, ACCESS_ADDRESS, instruction->prefixes & PREFIX_READ_ONLY);
        break;
    case CIL_NEW_ARRAY: import_new_vector(builder, type); break;
    case CIL_COPY_OBJECT: import_copy_object(builder, type); break;
    case CIL_CLEAR_OBJECT: clear(builder, place_at(builder, pop_scalar(builder, STORAGE_BYREF)), type); break;
    case CIL_SIZE: push_scalar(builder, integer(builder, STORAGE_I4, size_of_type(type))); break;
    case CIL_BOX: import_box(builder, type); break;
    case CIL_UNBOX: import_unbox(builder, type); break;
    case CIL_UNBOX_ANY: import_unbox_any(builder, type); break;
    case CIL_CAST: import_cast(builder, type); break;
    case CIL_IS_INSTANCE: import_is_instance(builder, type); break;
    case CIL_MAKE_TYPED_REFERENCE: import_make_typed_reference(builder, type); break;
    default: import_read_typed_reference(builder, type);
    }
}

static void import_end(Importer *importer, bool ends_filter) {
    const Flow *flow = &importer->flow;
    Builder *builder = importer->builder;
    const CilInstruction *instruction = &flow->body->instructions.items[flow->index];
    if (ends_filter ? !flow->filter_guard : instruction->region || instruction->try_clause != NO_CLAUSE)
        reject(builder, "ret or endfilter is out of place");
    if (builder->stack.count > (builder->method->result->storage != STORAGE_VOID))
        reject(builder, "the stack holds more than the result");
    import_return(builder);
}

static void import_instruction(Importer *importer, const CilInstruction *instruction) {
    Builder *builder = importer->builder;
    Flow *flow = &importer->flow;
    Token token = (Token)instruction->operand;
    switch (instruction->op) {
    case CIL_INVALID:
    case CIL_PREFIX: reject(builder, "control runs past the end"); break;
    case CIL_NOP: break;
    case CIL_LOAD_ARGUMENT ... CIL_STORE_LOCAL: import_variable(builder, &importer->variables, instruction); break;
    case CIL_CONSTANT: import_constant(builder, instruction->detail, instruction->operand); break;
    case CIL_STRING: import_string(builder, &flow->tokens, token); break;
    case CIL_TOKEN: import_token(builder, &flow->tokens, token, instruction[1].op == CIL_CALL); break;
    case CIL_DUPLICATE: import_duplicate(builder); break;
    case CIL_POP: pop_lazily(builder); break;
    case CIL_UNARY: import_unary(builder, instruction->detail); break;
    case CIL_BINARY: import_binary(builder, instruction->detail); break;
    case CIL_SHIFT: import_shift(builder, instruction->detail); break;
    case CIL_COMPARE: {
        Comparison test = pop_comparison(builder, instruction->detail, false);
        push_boolean(builder, emit_compare(builder, test.condition, test.a, test.b));
        break;
    }
    case CIL_CONVERT: import_conversion(builder, instruction->detail, OVERFLOW_IGNORED); break;
    case CIL_CONVERT_CHECKED: import_conversion(builder, instruction->detail, OVERFLOW_SIGNED); break;
    case CIL_CONVERT_CHECKED_UNSIGNED: import_conversion(builder, instruction->detail, OVERFLOW_UNSIGNED); break;
    case CIL_UNSIGNED_TO_FLOAT: {
        bool narrows_next = instruction[1].op == CIL_CONVERT && instruction[1].detail == ELEMENT_R4;
        import_unsigned_to_float(builder, narrows_next ? STORAGE_R4 : STORAGE_R8);
        break;
    }
    case CIL_CHECK_FINITE: import_finite_check(builder); break;
    case CIL_LENGTH: push_scalar(builder, pop_length(builder)); break;
    case CIL_COPY_BLOCK: import_copy_block(builder); break;
    case CIL_FILL_BLOCK: import_fill_block(builder); break;
    case CIL_ALLOCATE:
        if (instruction->region || builder->stack.count > 1)
            reject(builder, "localloc is in a handler, or the stack holds more than its size");
        else
            import_stack_allocation(builder, flow->body->zeroes_locals, instruction->is_in_loop);
        break;
    case CIL_LOAD_FIELD ... CIL_STORE_FIELD: {
        Field *field = field_of_token(builder, &flow->tokens, token);
        if (field)
            import_field(builder, field, (Access)(instruction->op - CIL_LOAD_FIELD), !instruction->detail,
                         instruction->prefixes & PREFIX_VOLATILE);
        break;
    }
    case CIL_TYPED_REFERENCE_TYPE: import_read_typed_reference(builder, NULL); break;
    case CIL_ARGUMENT_LIST: reject(builder, "arglist is outside a vararg method"); break;
    case CIL_CALL ... CIL_VIRTUAL_FUNCTION: import_method_operation(importer, instruction); break;
    case CIL_JUMP_TO_METHOD:
        push_own_arguments(importer);
        import_method_operation(importer, instruction);
        import_return(builder);
        break;
    case CIL_BRANCH_ZERO:
    case CIL_BRANCH: import_branch(importer, instruction); break;
    case CIL_SWITCH: import_switch(importer, instruction); break;
    case CIL_JUMP: emit_jump(builder, flow_target(flow, instruction->targets[0])); break;
    case CIL_LEAVE: import_leave(flow, instruction->targets[0]); break;
    case CIL_RETURN: import_end(importer, false); break;
    case CIL_END_FILTER: import_end(importer, true); break;
    case CIL_THROW: EMIT(builder, OP_THROW, NULL, pop_scalar(builder, STORAGE_REF)); break;
    case CIL_RETHROW: import_rethrow(flow); break;
    case CIL_END_FINALLY: import_end_finally(flow); break;
    default: import_typed_operation(importer, instruction);
    }
}

// Checks that what the instruction names can be loaded. As in .NET's own compiler, code that folding has removed is
// never checked.
static bool can_load(Importer *importer, const CilInstruction *instruction) {
    if (!importer->is_imported || importer->is_imported[importer->flow.index]) return true;
    importer->is_imported[importer->flow.index] = true;
    const Tokens *tokens = &importer->flow.tokens;
    importer->load_problem = instruction_load_problem(tokens->assembly, instruction, tokens->scope);
    return !importer->load_problem;
}

static void check_clauses(Importer *importer) {
    const CilBody *body = importer->flow.body;
    const Tokens *tokens = &importer->flow.tokens;
    FOR_EACH (clause, &body->clauses)
        if (importer->is_imported && importer->is_imported[clause.try_start] && !importer->load_problem)
            importer->load_problem = clause_load_problem(tokens->assembly, body, &clause, tokens->scope);
}

static void import_blocks(Importer *importer) {
    Builder *builder = importer->builder;
    Flow *flow = &importer->flow;
    while (flow_next_block(flow)) {
        for (; !builder->has_ended && !has_failed(builder->frontend); flow->index++) {
            const CilInstruction *instruction = &flow->body->instructions.items[flow->index];
            builder->cil_offset = instruction->offset;
            if (!can_load(importer, instruction)) return;
            import_instruction(importer, instruction);
            if (!builder->has_ended && instruction[1].entry_count)
                emit_jump(builder, flow_target(flow, flow->index + 1));
        }
    }
    flow_end(flow);
    check_clauses(importer);
}

// An exception that leaves a filter is dropped, and the filter says no.
static Handler *guard_filter(Builder *builder) {
    Block *current = builder->block;
    Handler *handler = NEW(&builder->function->arena, Handler);
    *handler = (Handler){
        .kind = HANDLER_CATCH, .caught = builder->frontend->program->object_type, .entry = new_block(builder)};
    start_block(builder, handler->entry);
    emit(builder, OP_CATCH, temporary(builder, STORAGE_REF, NULL), 0, NULL);
    EMIT(builder, OP_RETURN, NULL, integer(builder, STORAGE_I4, 0));
    start_block(builder, current);
    return handler;
}

static int compare_blocks(const void *a, const void *b) {
    const Block *first = *(Block *const *)a;
    const Block *second = *(Block *const *)b;
    if (first->first->cil_offset != second->first->cil_offset)
        return first->first->cil_offset < second->first->cil_offset ? -1 : 1;
    return first->id < second->id ? -1 : 1;
}

// Returns false if the import must be done again, with the entries of the stack that `widened` has gained. After a load
// problem, the function is unfinished or null. `code` is null for a given body.
static bool attempt_import(Builder *builder, const MethodDefinition *code, const CilBody *body, Map *widened,
                           const Problem **load_problem) {
    const MethodSource *source = method_source(builder->method);
    bool is_filter = source->kind == METHOD_FILTER;
    Method *owner = is_filter ? source->subject : builder->method;
    const GivenBody *given = given_body(builder->method);
    Assembly *assembly = code ? code->owner->assembly : given->assembly;
    Importer importer = {.builder = builder};
    Flow *flow = &importer.flow;
    *flow = (Flow){builder, body, owner, {assembly, method_scope(owner), given}, .widened = widened};
    TypeList locals = {0};
    bool *pinned = NULL;
    if (body->locals && metadata_check(&assembly->metadata, body->locals, TABLE_SIGNATURE))
        locals = read_types(assembly, metadata_blob(&assembly->metadata, body->locals, ONLY_COLUMN), flow->tokens.scope,
                            &pinned);
    // .NET runs a ReadyToRun image's own code, which fails only at the instruction that needs what is missing.
    if (code && !assembly->is_trusted && !assembly->pe.is_precompiled) {
        importer.is_imported = NEW_ARRAY(builder->scratch, bool, body->instructions.count + 1);
        *load_problem = entry_load_problem(builder->frontend, owner, &locals);
        if (*load_problem) return true;
    }
    const Value *arguments = fix_comparison(builder, begin_function(builder));
    importer.variables =
        declare_variables(builder, owner, body, code ? &locals : &given->locals, code ? pinned : given->pinned,
                          is_filter ? NULL : arguments, is_filter ? arguments[1].parts[0] : NULL);
    if (code && builder->frontend->importer->names_variables) name_variables(builder, &importer.variables, code);
    if (code) describe_source(builder, &importer.variables, code);
    flow->shared = importer.variables.shared;
    if (is_filter) {
        flow->filter_guard = guard_filter(builder);
        push(builder, arguments[0]);
        if (!assembly->wraps_exceptions) call_known(builder, "Pencil.Exceptions", "Unwrap", 1, NULL);
    } else if (code) {
        emit_entry_initialization(builder);
    }
    flow_begin(flow, is_filter ? body->clauses.items[source->index].filter_start : 0);
    import_blocks(&importer);
    *load_problem = importer.load_problem;
    return *load_problem || !flow->must_restart || has_failed(builder->frontend);
}

static void import_decoded(Builder *builder, const MethodDefinition *code, const CilBody *body) {
    Map widened = {0};
    const Problem *load_problem = NULL;
    Builder fresh = *builder;
    for (; !attempt_import(builder, code, body, &widened, &load_problem); *builder = fresh)
        function_free(builder->function);
    if (load_problem) {
        if (!is_lasting(builder->frontend, load_problem)) return;
        function_free(builder->function);
        *builder = fresh;
        build_unsupported(builder, load_problem);
        return;
    }
    BlockList *blocks = &builder->function->blocks;
    if (!has_failed(builder->frontend)) qsort(blocks->items + 1, blocks->count - 1, sizeof(Block *), compare_blocks);
}

void import_cil(Builder *builder, const MethodDefinition *code) {
    CilBody body;
    const char *fault = decode_body(&body, code->owner->assembly, code->token, builder->scratch);
    if (fault) {
        const char *place = body.faulty ? arena_format(builder->scratch, " at offset 0x%x", body.faulty->offset) : "";
        report_error(builder->frontend->diagnostics, "%s: the CIL of %s is not valid%s: %s",
                     code->owner->assembly->path, method_name(builder->scratch, builder->method), place, fault);
        return;
    }
    import_decoded(builder, code, &body);
}

void import_given_body(Builder *builder) { import_decoded(builder, NULL, &given_body(builder->method)->cil); }

const GivenBody *given_body(const Method *method) {
    const MethodSource *source = method_source(method);
    return source->generate == import_given_body ? source->detail : NULL;
}
