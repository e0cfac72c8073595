#include "driver/views/fingerprint.h"

#include "base/map.h"

static void add(uint64_t *hash, const void *bytes, size_t size_in_bytes) {
    *hash = hash_combine(*hash, hash_bytes(bytes, size_in_bytes));
}

static void add_location(uint64_t *hash, const Location *location) {
    if (!location) return;
    add(hash, location, sizeof *location);
    add_location(hash, location->base);
    add_location(hash, location->index);
}

static void add_instruction(uint64_t *hash, const Instruction *instruction) {
    add(hash, instruction, sizeof *instruction);
    add_location(hash, instruction->destination);
    for (uint32_t i = 0; i < instruction->extra_result_count; i++) add_location(hash, instruction->extra_results[i]);
    for (uint32_t i = 0; i < instruction->source_count; i++) add_location(hash, instruction->sources[i]);
    if (instruction->op == OP_PHI) add(hash, instruction->incoming, instruction->source_count * sizeof(Block *));
}

uint64_t fingerprint_of(const Function *function) {
    uint64_t hash = 0;
    add(&hash, function, sizeof *function);
    FOR_EACH (parameter, &function->parameters) add_location(&hash, parameter);
    FOR_EACH (slot, &function->slots) add(&hash, slot, sizeof *slot);
    FOR_EACH (block, &function->blocks) {
        add(&hash, block, sizeof *block);
        add(&hash, block->successors.items, block->successors.count * sizeof(Block *));
        for (const Handler *handler = block->handler; handler; handler = handler->outer)
            add(&hash, handler, sizeof *handler);
        FOR_EACH_INSTRUCTION (instruction, block) add_instruction(&hash, instruction);
    }
    return hash;
}
