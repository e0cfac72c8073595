#include "frontend/reach/handler-blocks.h"

#include <string.h>

enum { HELPER_DEPTH = 2, MOST_TRACKED_PARAMETERS = 64 };

// Whether each block, by id, can only end in a throw. `depth` says how many levels of helpers to look into.
static bool *find_throwing_blocks(Arena *arena, const Function *function, uint32_t depth) {
    bool *only_throws = NEW_ARRAY(arena, bool, function->block_id_limit);
    FOR_EACH (block, &function->blocks) {
        only_throws[block->id] = !block->successors.count && block->last->op != OP_RETURN;
        FOR_EACH_INSTRUCTION (instruction, block) {
            const Function *callee = depth && instruction->op == OP_CALL ? instruction->method->body : NULL;
            if (callee)
                only_throws[block->id] |= find_throwing_blocks(arena, callee, depth - 1)[callee->blocks.items[0]->id];
        }
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = function->blocks.count; i--;) {
            const Block *block = function->blocks.items[i];
            bool must_throw = block->successors.count && !only_throws[block->id];
            FOR_EACH (successor, &block->successors) must_throw &= only_throws[successor->id];
            only_throws[block->id] |= must_throw;
            has_changed |= must_throw;
        }
    }
    return only_throws;
}

static bool overlaps(const Location *a, const Location *b) {
    return a->index || b->index ||
           (a->offset < b->offset + (int64_t)location_size(b) && b->offset < a->offset + (int64_t)location_size(a));
}

// Structs are still in slots. What is read from one is known if the same block has written it.
static bool is_zero(const HandlerBlocks *blocks, const Location *value, const Instruction *reader) {
    if (location_is_variable(value)) return blocks->is_zero_variable[value->id];
    if (value->kind != LOCATION_SLOT) return location_is_integer(value, 0);
    if (value->index || value->slot->is_exposed || blocks->is_addressed_slot[value->slot->id]) return false;
    for (const Instruction *writer = reader->previous; writer; writer = writer->previous) {
        const Location *place = writer->destination;
        if (!place || place->kind != LOCATION_SLOT || place->slot != value->slot || !overlaps(place, value)) continue;
        if (writer->op == OP_CLEAR) return !place->index && location_size(place) == place->slot->size;
        return writer->op == OP_MOVE && location_equals(place, value) && is_zero(blocks, writer->sources[0], writer);
    }
    return false;
}

static void find_addressed_slots(HandlerBlocks *blocks, const Function *function) {
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            FOR_EACH_USE (use, instruction)
                if ((*use)->kind == LOCATION_SLOT_ADDRESS) blocks->is_addressed_slot[(*use)->slot->id] = true;
}

static bool gives_zero(const HandlerBlocks *blocks, const Instruction *instruction) {
    if (instruction->op == OP_MOVE) return is_zero(blocks, instruction->sources[0], instruction);
    const char *symbol = instruction->op == OP_CALL ? instruction->method->native_symbol : NULL;
    return symbol && !strcmp(symbol, "pencil_may_make_objects");
}

static void find_zero_variables(HandlerBlocks *blocks, const Function *function, ZeroParameters zeros) {
    FOR_EACH (parameter, &function->parameters)
        blocks->is_zero_variable[parameter->id] =
            parameter_index < MOST_TRACKED_PARAMETERS && zeros >> parameter_index & 1;
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (function->is_ssa && instruction->destination && location_is_variable(instruction->destination))
                blocks->is_zero_variable[instruction->destination->id] = gives_zero(blocks, instruction);
}

ZeroParameters zero_arguments(const HandlerBlocks *blocks, const Instruction *call) {
    ZeroParameters passed = 0;
    for (uint32_t i = 0; i < call->source_count && i < MOST_TRACKED_PARAMETERS; i++)
        passed |= (ZeroParameters)is_zero(blocks, call->sources[i], call) << i;
    return passed;
}

static bool may_go_to(const HandlerBlocks *blocks, const Instruction *end, uint32_t successor) {
    bool is_decided = end->op == OP_BRANCH && (end->condition == CONDITION_EQ || end->condition == CONDITION_NE) &&
                      is_zero(blocks, end->sources[0], end) && is_zero(blocks, end->sources[1], end);
    return !is_decided || successor == (end->condition == CONDITION_NE);
}

// A throw in a handler is a panic, so no catch is ever entered. A `finally` that a `leave` enters is ordinary code.
HandlerBlocks find_handler_blocks(Arena *arena, const Function *function, ZeroParameters zeros) {
    const bool *only_throws = find_throwing_blocks(arena, function, HELPER_DEPTH);
    HandlerBlocks blocks = {NEW_ARRAY(arena, bool, function->block_id_limit),
                            NEW_ARRAY(arena, bool, function->variable_count),
                            NEW_ARRAY(arena, bool, function->slots.count)};
    find_addressed_slots(&blocks, function);
    find_zero_variables(&blocks, function, zeros);
    BlockList found = {0};
    PUSH(arena, &found, function->blocks.items[0]);
    FOR_EACH (block, &found) {
        if (blocks.runs[block->id] || only_throws[block->id]) continue;
        blocks.runs[block->id] = true;
        FOR_EACH (successor, &block->successors)
            if (may_go_to(&blocks, block->last, successor_index)) PUSH(arena, &found, successor);
    }
    return blocks;
}
