// A function as machine instructions on variables, and the steps that take it from the IR to bytes.
// All of it lives in the scratch arena. docs/code-generation.md gives the overview.
//
// Words that these files share:
// - A variable stands for a register until allocation gives it one.
// - Its home is where it is while it has no register: a place in the frame, or for a constant the value itself.
// - A position numbers an instruction, in the order in which blocks are allocated.
// - A slot is memory that the IR has asked for in the frame.
// - A call site is a point where the collector may find the function, with what is live there.
#pragma once

#include "backend/codegen/operand.h"
#include "ir/graph.h"
#include "ir/target.h"

// Operand 0 is the destination, or the memory that is written. The others are sources. Code compares these by their
// order, in the groups that the comments mark.
typedef enum MachineOp {
    MACHINE_PLAIN,   // `mnemonic` on the operands that are present.
    MACHINE_TIED,    // `mnemonic` overwrites operand 1, which is first copied to the destination.
    MACHINE_MERGING, // A unary `mnemonic` that would wait for the old value of its destination.
    MACHINE_COPY,    // Of a variable. Allocation makes it a move, or removes it.
    MACHINE_MOVE,    // Between a register and any operand. It keeps the flags if they are in use.
    MACHINE_SELECT,  // Of floats: operand 2 if `test` holds, else operand 1. It is tied.
    MACHINE_DIVIDE,  // `mnemonic` divides by operand 1. The dividend and the results are in `constraints`.
    MACHINE_ENTRY,
    MACHINE_CATCH,
    MACHINE_KEEP_ALIVE,
    MACHINE_STACK_ALLOCATE,
    MACHINE_THROW_IF, // Calls `helper` if `test` holds.
    // These have slow paths that call the runtime and preserve `live`.
    MACHINE_NEW,         // Operand 1 is the size. Operand 2, if present, is the length.
    MACHINE_NEW_VECTOR,  // The sources are the length, the size of an element, and the size without any.
    MACHINE_IS_INSTANCE, // Its result is in the flags, for `test`.
    MACHINE_CHECK_CAST,
    MACHINE_CHECK_UNBOX,
    MACHINE_CHECK_STORE,
    MACHINE_CHECK_INIT,
    // Operand 1 is the address of a symbol, or a register, or memory: a method's entry in the receiver's descriptor.
    MACHINE_CALL,
    MACHINE_FINAL_CALL, // A call that never returns. This and those below end a block.
    MACHINE_TAIL_CALL,
    MACHINE_RETURN,
    MACHINE_JUMP,
    MACHINE_BRANCH,
    MACHINE_SWITCH,
    MACHINE_TRAP,
} MachineOp;

// A variable that an instruction needs, or leaves, in one particular register.
typedef struct Binding {
    Register variable, reg;
} Binding;

enum { MOST_OPERANDS = 4, MOST_TEMPORARIES = 3, MOST_BINDINGS = 15, MOST_USES = 2 * MOST_OPERANDS + MOST_BINDINGS };

typedef struct Constraints {
    RegisterSet clobbers; // It includes the registers of the bindings, and the operands stay out of it.
    uint32_t input_count, output_count;
    Binding inputs[MOST_BINDINGS], outputs[MOST_BINDINGS];
} Constraints;

typedef struct CallSite CallSite; // These two are in call-sites.h.
typedef struct RootSlot RootSlot;

typedef struct MachineInstruction MachineInstruction;
struct MachineInstruction {
    MachineOp op;
    uint32_t mnemonic; // As the processor's folder numbers its instructions.
    uint32_t test;     // Likewise for its tests of the flags. A test and its negation differ in the lowest bit.
    uint8_t size;
    bool commutes;       // Operands 1 and 2 may change places. A `test` is then negated.
    bool keeps_flags;    // The next instruction that is not a move reads the flags.
    bool checks_null;    // Its memory operand may fault, in place of a null check.
    bool ends_loop_site; // The last instruction that its block's `loop_site` describes.
    // Integer registers for its own use. If it has any, its destination also differs from its sources.
    uint8_t temporary_count, temporaries[MOST_TEMPORARIES];
    uint32_t last_uses;      // Bit N: the variable of the Nth use is dead afterwards.
    uint32_t unused_results; // Bit N: nothing reads the Nth result.
    uint32_t position;       // Even. Sources are read here, and results are written at the next.
    Operand operands[MOST_OPERANDS];
    Constraints *constraints; // Or null.
    RegisterSet live;         // After allocation: what holds a value across it.
    CallSite *call_site;      // Set if the collector may find the function standing here.
    union {
        Type *type;
        Helper helper;
    };
    const InlineSite *site;
    const Instruction *origin; // What it was selected for, or null.
    MachineInstruction *previous, *next;
};

enum { INTEGER_CLASS, FLOAT_CLASS, CLASS_COUNT };

// The processor's registers, as its calling convention uses them.
typedef struct RegisterTable {
    RegisterSet by_class[CLASS_COUNT];      // Those that the allocator gives out, which prefers the lowest.
    RegisterSet callee_saved, caller_saved; // Each of those is in one of these. No float register is callee-saved.
    Register stack_pointer;
} RegisterTable;

// The blocks of a loop that are not cold have consecutive positions.
typedef struct MachineLoop {
    struct MachineBlock *header;
    struct MachineLoop *outer;
    uint32_t from, to;
    uint32_t pressure[CLASS_COUNT]; // The most registers that any point in it wants, constants aside.
    RegisterSet clobbers;           // By instructions other than calls.
    bool has_inner_loop;
} MachineLoop;

typedef struct MachineBlock MachineBlock;
typedef VECTOR(MachineBlock *) MachineBlockList;

struct MachineBlock {
    uint32_t id;        // Its index in machine->order. Emission replaces it by the block's label.
    const Block *block; // Null for one that holds the moves of an edge.
    const Handler *handler;
    MachineInstruction *first, *last;
    MachineBlockList successors;   // Ordinary ones. They may repeat.
    MachineBlockList predecessors; // Each once. Those of a handler's entry are the blocks that it guards.
    bool is_cold, is_handler_entry;
    bool opens_frame;   // It starts by saving registers and lowering the stack pointer.
    bool has_only_link; // It runs before that: the frame pointer is linked, and nothing lies below it.
    double frequency;   // An estimate of its runs for each call of the function.
    MachineLoop *loop;  // The innermost hot one, or null.
    uint32_t from, to;  // Its positions.
    IndexList live_in;
    CallSite *loop_site; // Of a loop's header, if a thread may be stopped there: what its first instructions hold.
};

// Positions from `from` up to, but without, `to`.
typedef struct LiveRange {
    uint32_t from, to;
    struct LiveRange *next;
} LiveRange;

typedef struct Variable {
    uint8_t size;
    bool is_float;
    bool is_object;          // It is null or the start of an object.
    bool is_temporary;       // It stands for no variable of the IR.
    bool is_constant;        // `home` always gives its value. No instruction defines it, and it has no ranges.
    bool is_phi_input;       // Each predecessor of a phi's block defines it.
    bool is_live_in_handler; // Its home must be up to date wherever something can throw.
    bool is_spilled;         // It needs a home in the frame.
    Operand home;            // Where the variable is when it has no register.
    MachineBlock *block;     // The one that defines it, or for a constant one that dominates its uses.
    LiveRange *ranges;       // By rising position.
    uint32_t range_count;
    int32_t frame_offset;
    const Location *origin; // The variable of the IR that it stands for, or null.
} Variable;

// Offsets are from the frame pointer.
typedef struct Frame {
    bool is_absent;
    bool is_dynamic;              // stack_allocate moves the stack pointer.
    RegisterSet saved;            // The callee-saved registers that the function changes.
    uint32_t outgoing_size;       // Of the arguments that calls pass on the stack.
    uint32_t size;                // From the frame pointer down to the stack pointer.
    int32_t stack_pointer_offset; // Where a dynamic frame with handlers keeps the stack pointer for them, or zero.
    int32_t *slot_offsets;        // By id.
} Frame;

typedef struct Machine {
    Arena *arena;
    Function *function;
    Graph *graph;
    const Processor *processor;
    RegisterTable registers; // A copy of the processor's.
    TargetFacts target;
    LinkFacts link;
    bool prefers_size, has_handlers, records_positions;
    bool has_wide_vectors;              // Some variable takes 32 bytes.
    MachineBlock **blocks;              // By the id of the IR's block.
    MachineBlockList order;             // Each after its dominators, with loops in one piece and cold blocks last.
    MachineBlockList layout;            // As in the code.
    VECTOR(MachineLoop *) loops;        // Outer ones first.
    VECTOR(Variable) variables;         // By Register. The first FIRST_VARIABLE are not used.
    double *calls_before;               // By position / 2: the summed frequency of the hot calls before it.
    VECTOR(MachineInstruction *) calls; // Those with a call site, by position.
    VECTOR(RootSlot) root_slots;
    Frame frame;
} Machine;

// Sees a function while it still has variables, and again when it is finished.
struct MachineObserver {
    void *context;
    void (*selected)(void *context, const Machine *machine);
    void (*emitted)(void *context, const Machine *machine, const Code *code);
};

static inline bool is_variable(Register reg) { return reg >= FIRST_VARIABLE; }
static inline Variable *variable_of(const Machine *machine, Register reg) { return &machine->variables.items[reg]; }
static inline MachineBlock *machine_block(const Machine *machine, const Block *block) {
    return machine->blocks[block->id];
}
static inline bool is_tied(const MachineInstruction *instruction) {
    return instruction->op == MACHINE_TIED || instruction->op == MACHINE_SELECT || instruction->op == MACHINE_COPY;
}

Register new_variable(Machine *machine, bool is_float, uint32_t size);
// The memory at a symbol.
Operand symbol_memory(Machine *machine, Fixup symbol, int32_t offset);
// Inserts a zeroed instruction before `position`, or at the end if that is null.
MachineInstruction *machine_insert(Machine *machine, MachineBlock *block, MachineInstruction *position, MachineOp op);
MachineInstruction *machine_insert_move(Machine *machine, MachineBlock *block, MachineInstruction *position,
                                        uint32_t size, Operand to, Operand from);
void machine_unlink(MachineBlock *block, MachineInstruction *instruction);
// These two list where an instruction names the variables that it reads or writes, and return how many there are.
uint32_t list_uses(MachineInstruction *instruction, Register *places[MOST_USES]);
uint32_t list_results(MachineInstruction *instruction, Register *places[MOST_BINDINGS]);
// The summed frequency of the hot calls between two positions that a variable lives through.
double calls_crossed(const Machine *machine, const Variable *variable, uint32_t from, uint32_t to);

// The steps, in order. Those of the processor come between them: see generate_code.
void build_machine_blocks(Machine *machine);
void list_calls(Machine *machine);
void find_live_slots(Machine *machine);
void find_live_ranges(Machine *machine);
void coalesce_copies(Machine *machine);
void allocate_registers(Machine *machine);
void find_live_homes(Machine *machine);
void lay_out_frame(Machine *machine);
void shrink_wrap(Machine *machine);
void straighten_jumps(Machine *machine);
void copy_dispatch(Machine *machine);
void copy_tails(Machine *machine);
