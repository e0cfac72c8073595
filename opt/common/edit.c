#include "opt/common/edit.h"

Location *new_zero(Function *function, Storage storage) {
    return storage_is_float(storage) ? new_float(function, storage, 0) : new_integer(function, storage, 0);
}

Location *copy_operand(Function *function, Location *operand) {
    return !operand || location_is_value(operand) ? operand : new_location(function, *operand);
}

Instruction *new_move(Function *function, Location *destination, Location *source) {
    return instruction_new(function, OP_MOVE, destination, 1, &source);
}

void instruction_become(Function *function, Instruction *instruction, Opcode op, Location *first, Location *second) {
    uint32_t count = second ? 2 : first != NULL;
    if (count > instruction->source_count) instruction->sources = NEW_ARRAY(&function->arena, Location *, count);
    if (first) instruction->sources[0] = first;
    if (second) instruction->sources[1] = second;
    instruction->op = op;
    instruction->source_count = count;
    instruction->incoming = NULL;
    instruction->type = NULL;
    instruction->method = NULL;
    instruction->is_tail_call = false;
    if (op == OP_NOP) instruction->destination = NULL;
}

void move_to_end(Instruction *instruction, Block *block) {
    const InlineSite *site = instruction->site;
    uint32_t cil_offset = instruction->cil_offset;
    instruction_unlink(instruction);
    if (block->last && (opcode_effects(block->last->op) & ENDS_BLOCK))
        instruction_insert_before(block->last, instruction);
    else
        block_append(block, instruction);
    instruction->site = site;
    instruction->cil_offset = cil_offset;
}

Opcode reload_opcode(Storage storage, const Location *value) {
    switch (storage) {
    case STORAGE_I1: return OP_EXTEND_I1;
    case STORAGE_U1: return OP_EXTEND_U1;
    case STORAGE_I2: return OP_EXTEND_I2;
    case STORAGE_U2: return OP_EXTEND_U2;
    default: return storage_is_float(storage) == storage_is_float(value->storage) ? OP_MOVE : OP_BITCAST;
    }
}

Instruction *block_body(const Block *block) {
    Instruction *instruction = block->first;
    while (instruction->op == OP_PHI || instruction->op == OP_CATCH) instruction = instruction->next;
    return instruction;
}

bool block_may_throw(const Block *block) {
    FOR_EACH_INSTRUCTION (instruction, block)
        if (instruction_effects(instruction) & MAY_THROW) return true;
    return false;
}

bool block_has_successor(const Block *block, const Block *successor) {
    FOR_EACH (candidate, &block->successors)
        if (candidate == successor) return true;
    return false;
}

void block_redirect(Block *block, const Block *old, Block *replacement) {
    FOR_EACH (successor, &block->successors)
        if (successor == old) block->successors.items[successor_index] = replacement;
}

void block_keep_successor(Function *function, Block *block, Block *kept) {
    FOR_EACH (successor, &block->successors)
        if (successor != kept) block_forget_predecessor(successor, block);
    block->successors.count = 0;
    if (kept) PUSH(&function->arena, &block->successors, kept);
    instruction_become(function, block->last, kept ? OP_JUMP : OP_UNREACHABLE, NULL, NULL);
}

static void reach(Block *block, bool *is_reached, Block **pending, uint32_t *count) {
    if (is_reached[block->id]) return;
    is_reached[block->id] = true;
    pending[(*count)++] = block;
}

static void forget_unreached_sources(Instruction *phi, const bool *is_reached) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < phi->source_count; i++) {
        if (!is_reached[phi->incoming[i]->id]) continue;
        phi->sources[count] = phi->sources[i];
        phi->incoming[count++] = phi->incoming[i];
    }
    phi->source_count = count;
}

bool remove_unreachable_blocks(Function *function, Arena *scratch) {
    bool *is_reached = NEW_ARRAY(scratch, bool, function->block_id_limit);
    Block **reached = NEW_ARRAY(scratch, Block *, function->blocks.count);
    uint32_t count = 0;
    reach(function->blocks.items[0], is_reached, reached, &count);
    for (uint32_t i = 0; i < count; i++) {
        FOR_EACH (successor, &reached[i]->successors) reach(successor, is_reached, reached, &count);
        for (const Handler *handler = reached[i]->handler; handler; handler = handler->outer)
            reach(handler->entry, is_reached, reached, &count);
    }
    if (count == function->blocks.count) return false;
    count = 0;
    FOR_EACH (block, &function->blocks) {
        if (!is_reached[block->id]) continue;
        function->blocks.items[count++] = block;
        for (Instruction *phi = block->first; phi->op == OP_PHI; phi = phi->next)
            forget_unreached_sources(phi, is_reached);
    }
    function->blocks.count = count;
    return true;
}

Instruction *append_like(Function *function, Block *block, const Instruction *like, Opcode op, Location *destination,
                         uint32_t source_count, Location *const *sources) {
    Instruction *instruction = instruction_new(function, op, destination, source_count, sources);
    instruction->cil_offset = like->cil_offset;
    instruction->site = like->site;
    block_append(block, instruction);
    return instruction;
}
