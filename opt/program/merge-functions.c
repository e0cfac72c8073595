// merge-functions: leaves one body for each group that equal-functions.h finds. Calls, filters and the tables of
// virtual calls go to the group's representative. The other methods keep addresses of their own, so that delegates to
// them stay unequal, and jump to the representative. The back end drops those whose address nothing takes.
// Needs: a closed program. It runs last, as another pass would take a body's annotations for the truth.
//   before:  function List<B>.Clear(this)        after:  function List<B>.Clear(this)
//                this._size = 0 ...                          call List<A>.Clear(this) !tail
#include "opt/analysis/summary.h"
#include "opt/common/edit.h"
#include "opt/program/program-passes.h"

static bool redirect(Method **method, Method *const *representatives) {
    if (!*method || !representatives[(*method)->id]) return false;
    *method = representatives[(*method)->id];
    return true;
}

static bool is_longer_than_jump(const Function *function) {
    enum { SIZE_OF_JUMP = 2 };
    uint32_t size = 0;
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block) size += instruction_size(instruction);
    return size > SIZE_OF_JUMP;
}

static void become_jump(Function *function, Method *representative) {
    Block *entry = function->blocks.items[0];
    *entry = (Block){.id = entry->id, .name = entry->name};
    function->blocks.count = 1;
    function->slots.count = 0;
    Location **results = NEW_ARRAY(&function->arena, Location *, MOST_RESULTS);
    for (uint32_t i = 0; i < function->result_count; i++) results[i] = new_local(function, function->results[i], NULL);
    Instruction *call =
        instruction_new(function, OP_CALL, results[0], function->parameters.count, function->parameters.items);
    call->method = representative;
    call->is_tail_call = true;
    call->extra_results = results + 1;
    call->extra_result_count = function->result_count ? function->result_count - 1 : 0;
    block_append(entry, call);
    block_append(entry, instruction_new(function, OP_RETURN, NULL, function->result_count, results));
}

bool merge_functions(Function *function, const PassContext *context) {
    Method *representative = context->representatives[function->method->id];
    if (representative && is_longer_than_jump(function)) {
        become_jump(function, representative);
        return true;
    }
    bool has_changed = false;
    FOR_EACH (block, &function->blocks) {
        for (Handler *handler = block->handler; handler; handler = handler->outer)
            has_changed |= redirect(&handler->filter, context->representatives);
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->op == OP_CALL) has_changed |= redirect(&instruction->method, context->representatives);
    }
    return has_changed;
}

void merge_virtual_targets(Program *program, const Usage *usage, Method *const *representatives) {
    FOR_EACH (selector, &program->selectors)
        for (uint32_t i = 0; i < selector->targets.count && !usage->takes_addresses[selector->method->id]; i++)
            redirect(&selector->targets.items[i].method, representatives);
}
