// A method's body: a graph of blocks of `destination = op sources`. All of it lives in the function's own arena.
//
// Calls pass scalars only. The importer spreads a flat struct of up to four parts over as many arguments or results.
// Any other struct goes as the address of a copy that the callee may change, or comes back through an address in the
// caller's frame, which is the last argument.
//
// Until forward-late, memory is an operand of move and clear alone, and only a STRUCT move has it on both sides.
// After it, memory may be any source of an instruction but a phi, and the destination of arithmetic. Narrow memory
// extends and truncates there as in a move.
#pragma once

#include "ir/location.h"
#include "ir/opcode.h"

typedef struct Block Block;
typedef struct Instruction Instruction;
typedef VECTOR(Block *) BlockList;
typedef VECTOR(Location *) LocationList;
typedef VECTOR(Instruction *) InstructionList;

enum { MOST_RESULTS = 4 };

// Where inlined code came from: `method`, called at `cil_offset` of `caller`, or of the function itself if that is
// null.
typedef struct InlineSite {
    Method *method;
    uint32_t cil_offset;
    const struct InlineSite *caller;
} InlineSite;

struct Instruction {
    Opcode op;
    Condition condition; // Of compare, select, branch and check_overflow.
    Storage access : 8;  // What an atomic reads and writes: U1, U2, I4, I8 or REF.
    bool is_tail_call;   // CIL asked that this call, whose results the next instruction returns, reuse the frame.
    bool skips_barrier;  // A store of references that provably needs no write barrier.
    bool is_guarded;     // A call that is what remains after tests for its likely targets.
    uint16_t odds;       // Of a branch. See weights.h.
    uint32_t source_count, extra_result_count;
    uint32_t cil_offset;      // In the method that `site` names.
    Location *destination;    // Null if there is no result.
    Location **extra_results; // The locals that take the further results of a call or a catch.
    Location **sources;
    Block **incoming;         // Of a phi: the predecessor that each source comes from. Each is named once.
    Location **grown_sources; // For phi_add_source: if this equals `sources`, they have room up to a power of two.
    Type *type;
    Method *method;
    const InlineSite *site;
    Block *block;
    Instruction *previous, *next;
};

// A block has an edge to the entry of its handler and of each outer one. The edge stands for every point in the block
// that may throw, so nothing that the block defines can be used along it, and a handler's entry has no phis.
typedef struct Handler {
    HandlerKind kind;
    Type *caught;   // Of a catch: a class.
    Method *filter; // Of a filter.
    Slot *shared;   // What the filter gets the address of, or null. It is exposed.
    Block *entry;   // Starts with `catch`, and has no ordinary predecessors.
    struct Handler *outer;
} Handler;

struct Block {
    uint32_t id;      // Below function->block_id_limit.
    const char *name; // Its label in IR text that was parsed, in the program's arena. Otherwise null.
    bool is_cold;
    Instruction *first, *last; // The last, and no other, ends the block.
    BlockList successors;      // Ordinary ones. They may repeat.
    Handler *handler;          // The innermost, or null.
};

struct Function {
    Arena arena;
    Program *program;
    Method *method;
    LocationList parameters;
    Storage results[MOST_RESULTS];
    uint32_t result_count;
    BlockList blocks; // In layout order. The first is the entry, which has no predecessors and no handler.
    VECTOR(Slot *) slots;
    uint32_t variable_count, block_id_limit;
    bool is_ssa;              // Each local is assigned once, where that dominates its uses.
    bool has_memory_operands; // forward-late has run.
};

// Makes an empty function for `method`, but does not set method->body. function_free frees it and all that it holds.
Function *function_new(Program *program, Method *method);
void function_free(Function *function);
// A deep copy that keeps every id and holds no garbage.
Function *function_clone(const Function *function);
Location *function_add_parameter(Function *function, Storage storage, Type *type);
// Appends an empty block to the layout.
Block *function_add_block(Function *function, Handler *handler);

// Makes an instruction that is in no block. It copies the `sources` array; if that is null the caller fills them in.
// A phi gets an `incoming` array of the same length, to fill in.
Instruction *instruction_new(Function *function, Opcode op, Location *destination, uint32_t source_count,
                             Location *const *sources);
void block_append(Block *block, Instruction *instruction);
// These two also give the instruction the CIL offset and inline site of `position`.
void instruction_insert_before(Instruction *position, Instruction *instruction);
void instruction_insert_after(Instruction *position, Instruction *instruction);
// Leaves the instruction's `block` null.
void instruction_unlink(Instruction *instruction);
// The opcode's effects with those of its operands and callee: loads read (except lengths and constant data) and are
// guarded, stores write, volatile accesses do both and are pinned, and a call of a pure method has none.
// An allocation is pinned if it has a finalizer or a length that may be bad.
uint32_t instruction_effects(const Instruction *instruction);

// Appends a jump and its edge.
void block_jump(Function *function, Block *from, Block *to);
// The phi's source for this predecessor, or null.
Location **phi_source(Instruction *phi, const Block *predecessor);
void phi_add_source(Function *function, Instruction *phi, Block *predecessor, Location *value);
// These two change the phis of `block`, not the edges.
void block_rename_predecessor(Block *block, const Block *old, Block *replacement);
void block_forget_predecessor(Block *block, const Block *predecessor);
// Moves all that follows `position` to a new block with the same handler, last in the layout, which takes over the
// successors and their phis. The old block is left without an end.
Block *block_split_after(Function *function, Instruction *position);

// The current instruction may be unlinked. Ones inserted right after it are not visited.
#define FOR_EACH_INSTRUCTION(instruction, block)                         \
    for (Instruction *instruction = (block)->first, *instruction##_next; \
         instruction && (instruction##_next = instruction->next, true); instruction = instruction##_next)

// Steps through the places where an instruction reads a value: sources that are values, and the base and index of
// every other operand, the destination included. `step` starts at zero. Returns null at the end.
static inline Location **instruction_next_use(Instruction *instruction, uint32_t *step) {
    while (*step < 2 * (instruction->source_count + 1)) {
        uint32_t operand = *step / 2;
        bool wants_index = (*step)++ % 2;
        bool is_source = operand < instruction->source_count;
        Location **place = is_source ? &instruction->sources[operand] : &instruction->destination;
        if (!*place || location_is_value(*place)) {
            ++*step;
            if (is_source) return place;
            continue;
        }
        place = wants_index ? &(*place)->index : &(*place)->base;
        if (*place) return place;
    }
    return NULL;
}

// Steps through the places where an instruction assigns a local.
static inline Location **instruction_next_result(Instruction *instruction, uint32_t *step) {
    if (!instruction->destination || instruction->destination->kind != LOCATION_LOCAL) return NULL;
    uint32_t index = (*step)++;
    if (index == 0) return &instruction->destination;
    return index <= instruction->extra_result_count ? &instruction->extra_results[index - 1] : NULL;
}

// Both declare `place` as a Location **.
#define FOR_EACH_PLACE(place, instruction, next)                                \
    for (uint32_t place##_step = 0, place##_on = 1; place##_on; place##_on = 0) \
        for (Location * *place; (place = next(instruction, &place##_step));)
#define FOR_EACH_USE(place, instruction) FOR_EACH_PLACE(place, instruction, instruction_next_use)
#define FOR_EACH_RESULT(place, instruction) FOR_EACH_PLACE(place, instruction, instruction_next_result)
