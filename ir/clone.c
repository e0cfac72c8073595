// function_clone: copies what a function's parameters, slots and blocks can reach into a new arena.
#include "ir/function.h"

#include <string.h>

typedef struct Cloner {
    Function *copy;
    Arena scratch;
    Location **variables; // By id.
    Block **blocks;       // By id.
    Map copies;           // Handlers and inline sites, by the address of the original.
} Cloner;

static const char *clone_name(Cloner *cloner, const char *name) {
    return name ? arena_copy(&cloner->copy->arena, name, strlen(name) + 1) : NULL;
}

// Leaves the base and the index as those of the original.
static Location *clone_outer_location(Cloner *cloner, const Location *location) {
    if (!location) return NULL;
    bool is_variable = location_is_variable(location);
    if (is_variable && cloner->variables[location->id]) return cloner->variables[location->id];
    Location *copy = new_location(cloner->copy, *location);
    if (is_variable) {
        copy->name = clone_name(cloner, location->name);
        cloner->variables[location->id] = copy;
    } else if (location->kind == LOCATION_SLOT || location->kind == LOCATION_SLOT_ADDRESS) {
        copy->slot = cloner->copy->slots.items[location->slot->id];
    }
    return copy;
}

static Location *clone_location(Cloner *cloner, const Location *location) {
    Location *copy = clone_outer_location(cloner, location);
    if (copy && !location_is_value(copy)) {
        copy->base = clone_outer_location(cloner, location->base);
        copy->index = clone_outer_location(cloner, location->index);
    }
    return copy;
}

static Location **clone_locations(Cloner *cloner, Location *const *locations, uint32_t count) {
    Location **copies = NEW_ARRAY(&cloner->copy->arena, Location *, count);
    for (uint32_t i = 0; i < count; i++) copies[i] = clone_location(cloner, locations[i]);
    return copies;
}

static const InlineSite *clone_site(Cloner *cloner, const InlineSite *site) {
    const InlineSite *innermost = NULL;
    for (const InlineSite **link = &innermost; site; site = site->caller) {
        *link = map_get(&cloner->copies, (uintptr_t)site);
        if (*link) break;
        InlineSite *copy = arena_copy(&cloner->copy->arena, site, sizeof *site);
        map_put(&cloner->scratch, &cloner->copies, (uintptr_t)site, copy);
        *link = copy;
        link = &copy->caller;
    }
    return innermost;
}

static Handler *clone_handler(Cloner *cloner, const Handler *handler) {
    Handler *innermost = NULL;
    for (Handler **link = &innermost; handler; handler = handler->outer) {
        *link = map_get(&cloner->copies, (uintptr_t)handler);
        if (*link) break;
        Handler *copy = arena_copy(&cloner->copy->arena, handler, sizeof *handler);
        map_put(&cloner->scratch, &cloner->copies, (uintptr_t)handler, copy);
        copy->entry = cloner->blocks[handler->entry->id];
        if (handler->shared) copy->shared = cloner->copy->slots.items[handler->shared->id];
        *link = copy;
        link = &copy->outer;
    }
    return innermost;
}

static Block **clone_block_array(Cloner *cloner, Block *const *blocks, uint32_t count) {
    Block **copies = NEW_ARRAY(&cloner->copy->arena, Block *, count);
    for (uint32_t i = 0; i < count; i++) copies[i] = cloner->blocks[blocks[i]->id];
    return copies;
}

static BlockList clone_block_list(Cloner *cloner, const BlockList *list) {
    return (BlockList){clone_block_array(cloner, list->items, list->count), list->count, list->count};
}

static Instruction *clone_instruction(Cloner *cloner, const Instruction *instruction) {
    Instruction *copy = arena_copy(&cloner->copy->arena, instruction, sizeof *instruction);
    copy->destination = clone_location(cloner, instruction->destination);
    copy->extra_results = clone_locations(cloner, instruction->extra_results, instruction->extra_result_count);
    copy->sources = clone_locations(cloner, instruction->sources, instruction->source_count);
    copy->grown_sources = NULL;
    copy->incoming =
        instruction->op == OP_PHI ? clone_block_array(cloner, instruction->incoming, instruction->source_count) : NULL;
    copy->site = clone_site(cloner, instruction->site);
    return copy;
}

static void clone_blocks(Cloner *cloner, const Function *function) {
    FOR_EACH (block, &function->blocks) cloner->blocks[block->id] = NEW(&cloner->copy->arena, Block);
    FOR_EACH (block, &function->blocks) {
        Block *copy = cloner->blocks[block->id];
        *copy = *block;
        copy->first = copy->last = NULL;
        copy->successors = clone_block_list(cloner, &block->successors);
        copy->handler = clone_handler(cloner, block->handler);
        FOR_EACH_INSTRUCTION (instruction, block) block_append(copy, clone_instruction(cloner, instruction));
    }
    cloner->copy->blocks = clone_block_list(cloner, &function->blocks);
}

static size_t operand_bytes(const Location *operand) {
    if (location_is_variable(operand)) return 0;
    bool has_constant_part = (operand->base && location_is_constant(operand->base)) ||
                             (operand->index && location_is_constant(operand->index));
    return (1 + has_constant_part) * sizeof *operand;
}

// Nearly what the copy will take. Most bodies are only read from then on, and all are kept at once.
static size_t estimate_bytes(const Function *function) {
    enum { SPARE_BYTES = 64 };
    size_t size = sizeof *function + SPARE_BYTES +
                  function->parameters.count * (sizeof(Location) + sizeof(Location *)) +
                  function->slots.count * (sizeof(Slot) + 4 * sizeof(Slot *));
    const InlineSite *site = NULL;
    FOR_EACH (block, &function->blocks) {
        size += sizeof *block + (1 + block->successors.count) * sizeof(Block *) +
                (block->handler ? sizeof(Handler) / 2 : 0);
        FOR_EACH_INSTRUCTION (instruction, block) {
            size += sizeof *instruction + (instruction->destination ? sizeof(Location) : 0) +
                    instruction->extra_result_count * (sizeof(Location) + sizeof(Location *)) +
                    instruction->source_count * sizeof(Location *) * (instruction->op == OP_PHI ? 2 : 1) +
                    (instruction->site != site ? sizeof *site : 0);
            site = instruction->site;
            for (uint32_t i = 0; i < instruction->source_count; i++) size += operand_bytes(instruction->sources[i]);
        }
    }
    return size;
}

Function *function_clone(const Function *function) {
    Arena arena = {0};
    arena_reserve(&arena, estimate_bytes(function));
    Function *copy = NEW(&arena, Function);
    *copy = *function;
    copy->arena = arena;
    Cloner cloner = {.copy = copy};
    cloner.variables = NEW_ARRAY(&cloner.scratch, Location *, function->variable_count);
    cloner.blocks = NEW_ARRAY(&cloner.scratch, Block *, function->block_id_limit);

    memset(&copy->slots, 0, sizeof copy->slots);
    FOR_EACH (slot, &function->slots) {
        Slot *slot_copy = arena_copy(&copy->arena, slot, sizeof *slot);
        slot_copy->name = clone_name(&cloner, slot->name);
        slot_copy->site = clone_site(&cloner, slot->site);
        PUSH(&copy->arena, &copy->slots, slot_copy);
    }
    uint32_t count = function->parameters.count;
    copy->parameters = (LocationList){clone_locations(&cloner, function->parameters.items, count), count, count};
    clone_blocks(&cloner, function);
    arena_free(&cloner.scratch);
    return copy;
}
