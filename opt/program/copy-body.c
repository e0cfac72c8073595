#include "opt/program/copy-body.h"

#include <string.h>

#include "opt/common/edit.h"

typedef struct Grafter {
    Function *function;
    Arena *scratch;
    const Instruction *call;
    Handler *outer_handler;
    const InlineSite *root;
    Location **variables; // These three go by the callee's ids.
    Block **blocks;
    Slot **slots;
    Map copies; // Handlers and inline sites, by the address of the original.
} Grafter;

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
static const char *copy_name(const Grafter *grafter, const char *name) {
    return name ? arena_copy(&grafter->function->arena, name, strlen(name) + 1) : NULL;
}

// Leaves the base and the index as those of the original.
static Location *copy_outer_location(Grafter *grafter, const Location *location) {
    if (!location) return NULL;
    if (location_is_variable(location)) {
        Location **copy = &grafter->variables[location->id];
        if (!*copy) {
            *copy = new_local(grafter->function, location->storage, location->type);
            (*copy)->name = copy_name(grafter, location->name);
        }
        return *copy;
    }
    Location *copy = new_location(grafter->function, *location);
    if (copy->kind == LOCATION_SLOT || copy->kind == LOCATION_SLOT_ADDRESS) copy->slot = grafter->slots[copy->slot->id];
    return copy;
}

static Location *copy_location(Grafter *grafter, const Location *location) {
    Location *copy = copy_outer_location(grafter, location);
    if (copy && !location_is_value(location)) {
        copy->base = copy_outer_location(grafter, location->base);
        copy->index = copy_outer_location(grafter, location->index);
    }
    return copy;
}

static const InlineSite *copy_site(Grafter *grafter, const InlineSite *site) {
    const InlineSite *innermost = NULL;
    const InlineSite **link = &innermost;
    for (; site; site = site->caller) {
        *link = map_get(&grafter->copies, (uintptr_t)site);
        if (*link) return innermost;
        InlineSite *copy = arena_copy(&grafter->function->arena, site, sizeof *site);
        map_put(grafter->scratch, &grafter->copies, (uintptr_t)site, copy);
        *link = copy;
        link = &copy->caller;
    }
    *link = grafter->root;
    return innermost;
}

static Handler *copy_handler(Grafter *grafter, const Handler *handler) {
    Handler *innermost = NULL;
    Handler **link = &innermost;
    for (; handler; handler = handler->outer) {
        *link = map_get(&grafter->copies, (uintptr_t)handler);
        if (*link) return innermost;
        Handler *copy = arena_copy(&grafter->function->arena, handler, sizeof *handler);
        map_put(grafter->scratch, &grafter->copies, (uintptr_t)handler, copy);
        copy->entry = grafter->blocks[handler->entry->id];
        if (handler->shared) copy->shared = grafter->slots[handler->shared->id];
        *link = copy;
        link = &copy->outer;
    }
    *link = grafter->outer_handler;
    return innermost;
}

static Instruction *copy_instruction(Grafter *grafter, const Instruction *original) {
    Arena *arena = &grafter->function->arena;
    Instruction *copy = arena_copy(arena, original, sizeof *original);
    copy->destination = copy_location(grafter, original->destination);
    copy->sources = NEW_ARRAY(arena, Location *, original->source_count);
    copy->extra_results = NEW_ARRAY(arena, Location *, original->extra_result_count);
    copy->incoming = original->op == OP_PHI ? NEW_ARRAY(arena, Block *, original->source_count) : NULL;
    copy->grown_sources = NULL;
    copy->site = copy_site(grafter, original->site);
    for (uint32_t i = 0; i < original->source_count; i++) {
        copy->sources[i] = copy_location(grafter, original->sources[i]);
        if (copy->incoming) copy->incoming[i] = grafter->blocks[original->incoming[i]->id];
    }
    for (uint32_t i = 0; i < original->extra_result_count; i++)
        copy->extra_results[i] = copy_location(grafter, original->extra_results[i]);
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

static void graft_straight_line(Grafter *grafter, Instruction *call, const Block *block) {
    for (const Instruction *original = block->first; original != block->last; original = original->next)
        insert_copy_before(call, copy_instruction(grafter, original));
    for (uint32_t i = 0; i < instruction_result_count(call); i++) {
        Location *value = copy_location(grafter, block->last->sources[i]);
        instruction_insert_before(call, new_move(grafter->function, instruction_result(call, i), value));
    }
    instruction_unlink(call);
}

static void return_to(Grafter *grafter, Block *block, Block *continuation) {
    Instruction *phi = continuation->first;
    for (uint32_t i = 0; i < instruction_result_count(grafter->call); i++, phi = phi->next)
        phi_add_source(grafter->function, phi, block, block->last->sources[i]);
    instruction_become(grafter->function, block->last, OP_JUMP, NULL, NULL);
    PUSH(&grafter->function->arena, &block->successors, continuation);
}

static void graft_blocks(Grafter *grafter, Instruction *call, const Function *callee) {
    Function *function = grafter->function;
    Block *head = call->block;
    grafter->blocks = NEW_ARRAY(grafter->scratch, Block *, callee->block_id_limit);
    FOR_EACH (block, &callee->blocks) grafter->blocks[block->id] = function_add_block(function, NULL);
    Block *continuation = block_split_after(function, call);
    for (uint32_t i = instruction_result_count(call); i-- > 0;)
        instruction_insert_before(continuation->first,
                                  instruction_new(function, OP_PHI, instruction_result(call, i), 0, NULL));
    FOR_EACH (block, &callee->blocks) {
        Block *copy = grafter->blocks[block->id];
        copy->handler = copy_handler(grafter, block->handler);
        copy->is_cold = block->is_cold || head->is_cold;
        FOR_EACH_INSTRUCTION (original, block) block_append(copy, copy_instruction(grafter, original));
        FOR_EACH (successor, &block->successors)
            PUSH(&function->arena, &copy->successors, grafter->blocks[successor->id]);
        if (copy->last->op == OP_RETURN) return_to(grafter, copy, continuation);
    }
    block_jump(function, head, grafter->blocks[callee->blocks.items[0]->id]);
    head->last->site = call->site;
    head->last->cil_offset = call->cil_offset;
    instruction_unlink(call);
}

void graft_body(Function *function, Instruction *call, const Function *callee, Arena *scratch) {
    InlineSite root = {callee->method, call->cil_offset, call->site};
    Grafter grafter = {
        .function = function,
        .scratch = scratch,
        .call = call,
        .outer_handler = call->block->handler,
        .root = arena_copy(&function->arena, &root, sizeof root),
        .variables = NEW_ARRAY(scratch, Location *, callee->variable_count),
        .slots = NEW_ARRAY(scratch, Slot *, callee->slots.count),
    };
    FOR_EACH (parameter, &callee->parameters) grafter.variables[parameter->id] = call->sources[parameter_index];
    FOR_EACH (slot, &callee->slots) {
        Slot *copy = grafter.slots[slot->id] = new_slot(function, slot->type, slot->size, slot->alignment);
        copy->name = copy_name(&grafter, slot->name);
        copy->is_exposed = slot->is_exposed;
        copy->site = copy_site(&grafter, slot->site);
    }
    function->is_ssa &= callee->is_ssa;
    if (callee->blocks.count == 1 && callee->blocks.items[0]->last->op == OP_RETURN) {
        graft_straight_line(&grafter, call, callee->blocks.items[0]);
    } else {
        graft_blocks(&grafter, call, callee);
    }
}
