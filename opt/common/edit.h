// Small changes to instructions and edges that several passes make.
#pragma once

#include "ir/function.h"

// Zero, 0.0 or null, as a variable would hold it.
Location *new_zero(Function *function, Storage storage);
// A value stays itself; any other location is copied, as it belongs to one operand.
Location *copy_operand(Function *function, Location *operand);
Instruction *new_move(Function *function, Location *destination, Location *source);

// Gives the instruction another opcode and up to two sources; a null one is left out. The instruction keeps its
// destination and its place.
void instruction_become(Function *function, Instruction *instruction, Opcode op, Location *first, Location *second);
// Appends an instruction with the place in the source of `like`.
Instruction *append_like(Function *function, Block *block, const Instruction *like, Opcode op, Location *destination,
                         uint32_t source_count, Location *const *sources);
// Puts the instruction last in a block, but before the one that ends it. It keeps its place in the source.
void move_to_end(Instruction *instruction, Block *block);
// The opcode that gives what a load with this storage would, after `value` was stored in the same bytes.
Opcode reload_opcode(Storage storage, const Location *value);
static inline bool instruction_is_copy(const Instruction *instruction) {
    return instruction->op == OP_MOVE && location_is_variable(instruction->destination) &&
           location_is_value(instruction->sources[0]);
}
static inline bool instruction_is_load(const Instruction *instruction) {
    return instruction->op == OP_MOVE && location_is_variable(instruction->destination) &&
           location_is_memory(instruction->sources[0]);
}
// The memory that the instruction assigns, or null.
static inline Location *instruction_stored(const Instruction *instruction) {
    return instruction->destination && location_is_memory(instruction->destination) ? instruction->destination : NULL;
}
// Result 0 is the destination.
static inline Location *instruction_result(const Instruction *instruction, uint32_t index) {
    return index ? instruction->extra_results[index - 1] : instruction->destination;
}
static inline uint32_t instruction_result_count(const Instruction *instruction) {
    return instruction->destination ? 1 + instruction->extra_result_count : 0;
}

// The first instruction that is neither a phi nor a catch.
Instruction *block_body(const Block *block);
bool block_may_throw(const Block *block);
bool block_has_successor(const Block *block, const Block *successor);
// Changes the edges, not the phis.
void block_redirect(Block *block, const Block *old, Block *replacement);
// Turns the block's end into a jump to one of its successors, or into `unreachable` if that is null.
// The phis of the others forget the block.
void block_keep_successor(Function *function, Block *block, Block *kept);
// Returns whether there were any such blocks.
bool remove_unreachable_blocks(Function *function, Arena *scratch);

// Steps through the sources and then the destination, if there is one.
static inline Location **instruction_next_operand(Instruction *instruction, uint32_t *step) {
    uint32_t index = (*step)++;
    if (index < instruction->source_count) return &instruction->sources[index];
    return index == instruction->source_count && instruction->destination ? &instruction->destination : NULL;
}
#define FOR_EACH_OPERAND(place, instruction) FOR_EACH_PLACE(place, instruction, instruction_next_operand)
