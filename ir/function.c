#include "ir/function.h"

Function *function_new(Program *program, Method *method) {
    Arena arena = {0};
    Function *function = NEW(&arena, Function);
    *function = (Function){.arena = arena, .program = program, .method = method};
    return function;
}

void function_free(Function *function) {
    if (!function) return;
    Arena arena = function->arena; // The function lies inside it.
    arena_free(&arena);
}

Location *function_add_parameter(Function *function, Storage storage, Type *type) {
    Location *parameter = new_local(function, storage, type);
    parameter->kind = LOCATION_PARAMETER;
    PUSH(&function->arena, &function->parameters, parameter);
    return parameter;
}

Block *function_add_block(Function *function, Handler *handler) {
    Block *block = NEW(&function->arena, Block);
    block->id = function->block_id_limit++;
    block->handler = handler;
    PUSH(&function->arena, &function->blocks, block);
    return block;
}

Instruction *instruction_new(Function *function, Opcode op, Location *destination, uint32_t source_count,
                             Location *const *sources) {
    Instruction *instruction = NEW(&function->arena, Instruction);
    instruction->op = op;
    instruction->destination = destination;
    instruction->source_count = source_count;
    instruction->sources = NEW_ARRAY(&function->arena, Location *, source_count);
    for (uint32_t i = 0; sources && i < source_count; i++) instruction->sources[i] = sources[i];
    if (op == OP_PHI) instruction->incoming = NEW_ARRAY(&function->arena, Block *, source_count);
    return instruction;
}

static void link_between(Block *block, Instruction *previous, Instruction *next, Instruction *instruction) {
    instruction->block = block;
    instruction->previous = previous;
    instruction->next = next;
    *(previous ? &previous->next : &block->first) = instruction;
    *(next ? &next->previous : &block->last) = instruction;
}

void block_append(Block *block, Instruction *instruction) { link_between(block, block->last, NULL, instruction); }

void instruction_insert_before(Instruction *position, Instruction *instruction) {
    instruction->cil_offset = position->cil_offset;
    instruction->site = position->site;
    link_between(position->block, position->previous, position, instruction);
}

void instruction_insert_after(Instruction *position, Instruction *instruction) {
    instruction->cil_offset = position->cil_offset;
    instruction->site = position->site;
    link_between(position->block, position, position->next, instruction);
}

void instruction_unlink(Instruction *instruction) {
    Block *block = instruction->block;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
    instruction->block = NULL;
}

enum { VOLATILE_EFFECTS = READS_MEMORY | WRITES_MEMORY | IS_PINNED };

static uint32_t load_effects(const Location *source) {
    if (!location_is_memory(source)) return NO_EFFECTS;
    if (source->is_volatile) return VOLATILE_EFFECTS | IS_GUARDED;
    bool never_changes =
        source->kind == LOCATION_LENGTH || (source->kind == LOCATION_STATIC && source->data->is_constant);
    return never_changes ? IS_GUARDED : IS_GUARDED | READS_MEMORY;
}

// Whether a program can tell that the allocation ran even if nothing uses the result.
static bool is_observable_allocation(const Instruction *instruction) {
    enum { LONGEST_SAFE_LENGTH = 1 << 20 };
    if (instruction->op == OP_NEW) return instruction->type->flags & TYPE_HAS_FINALIZER;
    if (instruction->op != OP_NEW_VECTOR) return false;
    const Location *length = instruction->sources[0];
    return length->kind != LOCATION_INTEGER || (uint64_t)length->integer > LONGEST_SAFE_LENGTH;
}

uint32_t instruction_effects(const Instruction *instruction) {
    uint32_t effects = opcode_effects(instruction->op);
    if (instruction->op == OP_CALL && (instruction->method->flags & METHOD_IS_PURE)) effects = NO_EFFECTS;
    if (is_observable_allocation(instruction)) effects |= IS_PINNED;
    for (uint32_t i = 0; i < instruction->source_count; i++) effects |= load_effects(instruction->sources[i]);
    const Location *destination = instruction->destination;
    if (destination && location_is_memory(destination))
        effects |= destination->is_volatile ? VOLATILE_EFFECTS : WRITES_MEMORY;
    return effects;
}

void block_jump(Function *function, Block *from, Block *to) {
    block_append(from, instruction_new(function, OP_JUMP, NULL, 0, NULL));
    PUSH(&function->arena, &from->successors, to);
}

// The thousands of sources after a large switch mostly come in the order of their blocks, so a binary search is tried
// first.
Location **phi_source(Instruction *phi, const Block *predecessor) {
    enum { FEW_SOURCES = 16 };
    uint32_t start = 0;
    for (uint32_t count = phi->source_count; count > FEW_SOURCES; count -= count / 2)
        if (phi->incoming[start + count / 2]->id <= predecessor->id) start += count / 2;
    for (uint32_t i = start; i < phi->source_count; i++)
        if (phi->incoming[i] == predecessor) return &phi->sources[i];
    for (uint32_t i = 0; i < start; i++)
        if (phi->incoming[i] == predecessor) return &phi->sources[i];
    return NULL;
}

static void grow_phi(Function *function, Instruction *phi) {
    uint32_t capacity = 2;
    while (capacity <= phi->source_count) capacity *= 2;
    Location **sources = NEW_ARRAY(&function->arena, Location *, capacity);
    Block **incoming = NEW_ARRAY(&function->arena, Block *, capacity);
    for (uint32_t i = 0; i < phi->source_count; i++) {
        sources[i] = phi->sources[i];
        incoming[i] = phi->incoming[i];
    }
    phi->sources = phi->grown_sources = sources;
    phi->incoming = incoming;
}

void phi_add_source(Function *function, Instruction *phi, Block *predecessor, Location *value) {
    uint32_t count = phi->source_count;
    bool is_full = count >= 2 && (count & (count - 1)) == 0;
    if (is_full || !phi->sources || phi->sources != phi->grown_sources) grow_phi(function, phi);
    phi->sources[count] = value;
    phi->incoming[count] = predecessor;
    phi->source_count++;
}

void block_rename_predecessor(Block *block, const Block *old, Block *replacement) {
    for (Instruction *phi = block->first; phi && phi->op == OP_PHI; phi = phi->next) {
        Location **source = phi_source(phi, old);
        if (source) phi->incoming[source - phi->sources] = replacement;
    }
}

void block_forget_predecessor(Block *block, const Block *predecessor) {
    for (Instruction *phi = block->first; phi && phi->op == OP_PHI; phi = phi->next) {
        Location **source = phi_source(phi, predecessor);
        if (!source) continue;
        phi->source_count--;
        for (uint32_t i = (uint32_t)(source - phi->sources); i < phi->source_count; i++) {
            phi->sources[i] = phi->sources[i + 1];
            phi->incoming[i] = phi->incoming[i + 1];
        }
    }
}

Block *block_split_after(Function *function, Instruction *position) {
    Block *head = position->block;
    Block *tail = function_add_block(function, head->handler);
    tail->is_cold = head->is_cold;
    if (position->next) {
        tail->first = position->next;
        tail->last = head->last;
        tail->first->previous = NULL;
        position->next = NULL;
        head->last = position;
    }
    for (Instruction *moved = tail->first; moved; moved = moved->next) moved->block = tail;
    tail->successors = head->successors;
    head->successors = (BlockList){0};
    FOR_EACH (successor, &tail->successors) block_rename_predecessor(successor, head, tail);
    return tail;
}
