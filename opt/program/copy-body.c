#include "opt/program/copy-body.h"

#include <string.h>

#include "opt/common/edit.h"

typedef struct Copier {
    Function *function;
    Arena *scratch;
    const Instruction *call;
    Handler *outer_handler;
    const InlineSite *root; // The site that stands for the call itself.
    Location **variables;   // These three go by the callee's ids.
    Block **blocks;
    Slot **slots;
    Map copies; // Handlers and inline sites, by the address of the original.
} Copier;

static bool storages_match(Storage a, Storage b) { return a == b || (storage_is_word(a) && storage_is_word(b)); }

bool call_fits_body(const Instruction *call, uint32_t argument_count, const Function *body) {
    uint32_t result_count = instruction_result_count(call);
    if (argument_count != body->parameters.count || result_count > body->result_count) return false;
    FOR_EACH (parameter, &body->parameters)
        if (!storages_match(parameter->storage, call->sources[parameter_index]->storage)) return false;
    for (uint32_t i = 0; i < result_count; i++)
        if (!storages_match(body->results[i], instruction_result(call, i)->storage)) return false;
    return true;
}

// Names may live in the callee's arena.
static const char *copy_name(const Copier *copier, const char *name) {
    return name ? arena_copy(&copier->function->arena, name, strlen(name) + 1) : NULL;
}

// The copy still has the base and the index of the original.
static Location *copy_outer_location(Copier *copier, const Location *location) {
    if (!location) return NULL;
    if (location_is_variable(location)) {
        Location **copy = &copier->variables[location->id];
        if (!*copy) {
            *copy = new_local(copier->function, location->storage, location->type);
            (*copy)->name = copy_name(copier, location->name);
        }
        return *copy;
    }
    Location *copy = new_location(copier->function, *location);
    if (copy->kind == LOCATION_SLOT || copy->kind == LOCATION_SLOT_ADDRESS) copy->slot = copier->slots[copy->slot->id];
    return copy;
}

static Location *copy_location(Copier *copier, const Location *location) {
    Location *copy = copy_outer_location(copier, location);
    if (copy && !location_is_value(location)) {
        copy->base = copy_outer_location(copier, location->base);
        copy->index = copy_outer_location(copier, location->index);
    }
    return copy;
}

static const InlineSite *copy_site(Copier *copier, const InlineSite *site) {
    const InlineSite *innermost = NULL;
    const InlineSite **link = &innermost;
    for (; site; site = site->caller) {
        *link = map_get(&copier->copies, (uintptr_t)site);
        if (*link) return innermost;
        InlineSite *copy = arena_copy(&copier->function->arena, site, sizeof *site);
        map_put(copier->scratch, &copier->copies, (uintptr_t)site, copy);
        *link = copy;
        link = &copy->caller;
    }
    *link = copier->root;
    return innermost;
}

static Handler *copy_handler(Copier *copier, const Handler *handler) {
    Handler *innermost = NULL;
    Handler **link = &innermost;
    for (; handler; handler = handler->outer) {
        *link = map_get(&copier->copies, (uintptr_t)handler);
        if (*link) return innermost;
        Handler *copy = arena_copy(&copier->function->arena, handler, sizeof *handler);
        map_put(copier->scratch, &copier->copies, (uintptr_t)handler, copy);
        copy->entry = copier->blocks[handler->entry->id];
        if (handler->shared) copy->shared = copier->slots[handler->shared->id];
        *link = copy;
        link = &copy->outer;
    }
    *link = copier->outer_handler;
    return innermost;
}

static Instruction *copy_instruction(Copier *copier, const Instruction *original) {
    Arena *arena = &copier->function->arena;
    Instruction *copy = arena_copy(arena, original, sizeof *original);
    copy->destination = copy_location(copier, original->destination);
    copy->sources = NEW_ARRAY(arena, Location *, original->source_count);
    copy->extra_results = NEW_ARRAY(arena, Location *, original->extra_result_count);
    copy->incoming = original->op == OP_PHI ? NEW_ARRAY(arena, Block *, original->source_count) : NULL;
    copy->grown_sources = NULL;
    copy->site = copy_site(copier, original->site);
    for (uint32_t i = 0; i < original->source_count; i++) {
        copy->sources[i] = copy_location(copier, original->sources[i]);
        if (copy->incoming) copy->incoming[i] = copier->blocks[original->incoming[i]->id];
    }
    for (uint32_t i = 0; i < original->extra_result_count; i++)
        copy->extra_results[i] = copy_location(copier, original->extra_results[i]);
    return copy;
}

// Unlike instruction_insert_before, this keeps the copy's own place in the source.
static void insert_copy_before(Instruction *position, Instruction *copy) {
    const InlineSite *site = copy->site;
    uint32_t cil_offset = copy->cil_offset;
    instruction_insert_before(position, copy);
    copy->site = site;
    copy->cil_offset = cil_offset;
}

static void copy_straight_line(Copier *copier, Instruction *call, const Block *block) {
    for (const Instruction *original = block->first; original != block->last; original = original->next)
        insert_copy_before(call, copy_instruction(copier, original));
    for (uint32_t i = 0; i < instruction_result_count(call); i++) {
        Location *value = copy_location(copier, block->last->sources[i]);
        instruction_insert_before(call, new_move(copier->function, instruction_result(call, i), value));
    }
    instruction_unlink(call);
}

static void return_to(Copier *copier, Block *block, Block *continuation) {
    Instruction *phi = continuation->first;
    for (uint32_t i = 0; i < instruction_result_count(copier->call); i++, phi = phi->next)
        phi_add_source(copier->function, phi, block, block->last->sources[i]);
    instruction_become(copier->function, block->last, OP_JUMP, NULL, NULL);
    PUSH(&copier->function->arena, &block->successors, continuation);
}

static void copy_blocks(Copier *copier, Instruction *call, const Function *callee) {
    Function *function = copier->function;
    Block *head = call->block;
    copier->blocks = NEW_ARRAY(copier->scratch, Block *, callee->block_id_limit);
    FOR_EACH (block, &callee->blocks) copier->blocks[block->id] = function_add_block(function, NULL);
    Block *continuation = block_split_after(function, call);
    for (uint32_t i = instruction_result_count(call); i-- > 0;)
        instruction_insert_before(continuation->first,
                                  instruction_new(function, OP_PHI, instruction_result(call, i), 0, NULL));
    FOR_EACH (block, &callee->blocks) {
        Block *copy = copier->blocks[block->id];
        copy->handler = copy_handler(copier, block->handler);
        copy->is_cold = block->is_cold || head->is_cold;
        FOR_EACH_INSTRUCTION (original, block) block_append(copy, copy_instruction(copier, original));
        FOR_EACH (successor, &block->successors)
            PUSH(&function->arena, &copy->successors, copier->blocks[successor->id]);
        if (copy->last->op == OP_RETURN) return_to(copier, copy, continuation);
    }
    block_jump(function, head, copier->blocks[callee->blocks.items[0]->id]);
    head->last->site = call->site;
    head->last->cil_offset = call->cil_offset;
    instruction_unlink(call);
}

void replace_call_with_body(Function *function, Instruction *call, const Function *callee, Arena *scratch) {
    InlineSite root = {callee->method, call->cil_offset, call->site};
    Copier copier = {
        .function = function,
        .scratch = scratch,
        .call = call,
        .outer_handler = call->block->handler,
        .root = arena_copy(&function->arena, &root, sizeof root),
        .variables = NEW_ARRAY(scratch, Location *, callee->variable_count),
        .slots = NEW_ARRAY(scratch, Slot *, callee->slots.count),
    };
    FOR_EACH (parameter, &callee->parameters) copier.variables[parameter->id] = call->sources[parameter_index];
    FOR_EACH (slot, &callee->slots) {
        Slot *copy = copier.slots[slot->id] = new_slot(function, slot->type, slot->size, slot->alignment);
        copy->name = copy_name(&copier, slot->name);
        copy->is_exposed = slot->is_exposed;
        copy->site = copy_site(&copier, slot->site);
    }
    function->is_ssa &= callee->is_ssa;
    if (callee->blocks.count == 1 && callee->blocks.items[0]->last->op == OP_RETURN) {
        copy_straight_line(&copier, call, callee->blocks.items[0]);
    } else {
        copy_blocks(&copier, call, callee);
    }
}
