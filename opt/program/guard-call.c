#include "opt/program/guard-call.h"

#include "opt/common/edit.h"

// With no method, the call stays indirect or virtual.
static void append_direct_call(Function *function, Block *block, const Instruction *call, Method *method, Block *join) {
    uint32_t count = call->source_count - (method && call->op == OP_CALL_INDIRECT);
    Instruction *direct = append_like(function, block, call, method ? OP_CALL : call->op, NULL, count, call->sources);
    direct->method = method ? method : call->method;
    direct->is_guarded = !method && !block->is_cold;
    direct->extra_result_count = call->extra_result_count;
    direct->extra_results = NEW_ARRAY(&function->arena, Location *, call->extra_result_count);
    Instruction *phi = join->first;
    for (uint32_t i = 0; i < instruction_result_count(call); i++, phi = phi->next) {
        Location *result = new_local(function, phi->destination->storage, phi->destination->type);
        *(i ? &direct->extra_results[i - 1] : &direct->destination) = result;
        phi_add_source(function, phi, block, result);
    }
    append_like(function, block, call, OP_JUMP, NULL, 0, NULL);
    PUSH(&function->arena, &block->successors, join);
}

void guard_call(Function *function, const Guard *guard) {
    Instruction *call = guard->call;
    Block *block = call->block;
    Block *join = block_split_after(function, call);
    for (uint32_t i = instruction_result_count(call); i-- > 0;)
        instruction_insert_before(join->first, instruction_new(function, OP_PHI, instruction_result(call, i), 0, NULL));
    instruction_unlink(call);
    bool is_virtual = call->op == OP_CALL_VIRTUAL;
    Location *tested = call->sources[call->source_count - 1];
    if (is_virtual) {
        tested = new_local(function, STORAGE_REF, function->program->runtime_type);
        append_like(function, block, call, OP_TYPE_OF, tested, 1, call->sources);
    }
    for (uint32_t i = 0; i + guard->is_complete < guard->count; i++) {
        Target target = guard->targets[i];
        Location *sources[] = {tested, is_virtual ? new_type_handle(function, target.type)
                                                  : new_function_address(function, target.method)};
        append_like(function, block, call, OP_BRANCH, NULL, 2, sources)->condition = CONDITION_EQ;
        block->last->odds = guard->odds[i];
        Block *match = function_add_block(function, block->handler);
        Block *other = function_add_block(function, block->handler);
        PUSH(&function->arena, &block->successors, match);
        PUSH(&function->arena, &block->successors, other);
        append_direct_call(function, match, call, target.method, join);
        block = other;
    }
    block->is_cold = !guard->is_complete && !guard->odds[0];
    append_direct_call(function, block, call, guard->is_complete ? guard->targets[guard->count - 1].method : NULL,
                       join);
}
