// The state of instruction selection, shared by its files.
//
// Selection runs backwards, so it meets each use before its definition. A pattern may look through a definition and
// take its sources; a definition without effects that nobody then asks a register for is left out.
#pragma once

#include "backend/codegen/machine.h"
#include "backend/x86/encoding.h"
#include "ir/vector-evaluate.h"

// The code that multiplies an index by what no addressing mode can, and the earliest instruction that it serves so far.
typedef struct ScaledIndex {
    uint32_t factor;
    Operand product;
    MachineInstruction *first, *last;
    const Instruction *user;
} ScaledIndex;

// What selection knows of a variable of the IR.
typedef struct Value {
    Register reg; // NO_REGISTER until something needs it.
    uint32_t use_count, base_use_count;
    bool needs_clean_top; // An I4 whose register is also read as 64 bits, so the upper half must be zero.
    bool is_absorbed;     // Its one user has taken over its loads.
    bool is_selected;     // Its definition has been passed, so it comes later than the current instruction.
    Register phi_input;
    const Instruction *step; // `next = add this, constant`, where `next` goes into a phi.
    ScaledIndex *scaled;
} Value;

// What a predecessor gives to a phi.
typedef struct PhiCopy {
    Register input;
    const Location *source;
    struct PhiCopy *next;
} PhiCopy;

typedef struct Selection {
    Machine *machine;
    Instruction **definitions;
    Value *values;
    PhiCopy **phi_copies; // By the machine block that makes them.
    BytesMap loop_constants;
    uint32_t incoming_size; // Of the arguments on the stack.
    MachineBlock *block;
    const Instruction *instruction;
    MachineInstruction *position; // The code for the following instructions starts here.
    MachineInstruction *last;     // The latest that was added for `instruction`, or null.
} Selection;

// Which operands an instruction takes besides a register.
enum { OR_IMMEDIATE = 1 << 0, OR_MEMORY = 1 << 1 };

static inline Storage value_storage(const Location *location) { return storage_widened(location->storage); }
static inline uint32_t value_size(const Location *location) { return storage_size(value_storage(location)); }
static inline bool is_narrow(const Location *location) { return location->storage != value_storage(location); }
static inline bool is_immediate(const Location *location) {
    return location->kind == LOCATION_INTEGER && fits_int32(location->integer);
}

// The instructions of BMI1 and BMI2 come with the rich arithmetic, and those with three operands (VEX) with vectors.
static inline bool has_bmi(const Selection *selection) { return selection->machine->target.has_rich_arithmetic; }
static inline bool has_vex(const Selection *selection) { return selection->machine->target.has_vectors; }

// select.c
void select_instructions(Machine *machine);

// select-operands.c
MachineInstruction *add_machine(Selection *selection, MachineOp op, Mnemonic mnemonic, uint32_t size, Operand to,
                                Operand a, Operand b);
// The same with a new temporary as the destination, which it returns.
Operand compute(Selection *selection, MachineOp op, Mnemonic mnemonic, Storage storage, Operand a, Operand b);
Operand new_temporary(Selection *selection, Storage storage);
// Constrains the latest instruction. The register counts as clobbered.
void bind_input(Selection *selection, Operand variable, Register reg);
Operand bind_output(Selection *selection, Storage storage, Register reg);
void add_clobbers(Selection *selection, RegisterSet clobbers);
// Marks the latest instruction. Call this before adding an instruction that reads the flags.
void keep_flags(Selection *selection);
Operand variable_operand(Selection *selection, const Location *variable);
// A variable that is loaded from `home` wherever it is needed. Loops share theirs, and may keep them in registers.
Operand constant_operand(Selection *selection, bool is_float, uint32_t size, Operand home);
Operand integer_operand(Selection *selection, Storage storage, int64_t value);
Operand float_operand(Selection *selection, Storage storage, int64_t bits);
Operand vector_constant_operand(Selection *selection, Storage storage, VectorBits bits);
Operand type_operand(Selection *selection, Type *type);
// Any scalar source as a variable, or as what `forms` allows.
Operand source_operand(Selection *selection, const Location *source, uint32_t forms);
// The definition of a value, if a pattern may take its sources, which are then values or addresses. Else null.
const Instruction *look_through(const Selection *selection, const Location *value);
// The same, but it may also give the instruction just before, with memory sources. Call `absorb` if it is used.
const Instruction *look_through_loads(const Selection *selection, const Location *value);
void absorb(Selection *selection, const Location *value);

// select-addresses.c
// Of memory or an address.
Operand memory_operand(Selection *selection, const Location *location);
Operand memory_through(Selection *selection, const Location *pointer);
// An address that computes the sum of two values with less than the additions would take, or NO_OPERAND.
Operand sum_operand(Selection *selection, const Location *a, const Location *b, uint32_t size);
Operand multiply_by_constant(Selection *selection, Storage storage, Operand value, int32_t factor);

// select-memory.c
Operand load_from(Selection *selection, Storage storage, Operand memory);
// Gives a result to a variable, or stores it with its barrier.
void assign_result(Selection *selection, const Location *destination, Operand result);
void select_move(Selection *selection);
void select_clear(Selection *selection);
void select_null_check(Selection *selection);
Operand select_atomic(Selection *selection);

// select-arithmetic.c
// Returns false if the instruction does not change memory in place.
bool select_in_place(Selection *selection);
Operand select_arithmetic(Selection *selection);

// select-vectors.c
// NO_OPERAND if the instruction has no result.
Operand select_vector(Selection *selection);
bool is_vector_test(const Instruction *instruction);
FlagTest select_vector_test(Selection *selection, const Instruction *instruction);

// select-conditions.c
// Both set the flags, and return what to test.
FlagTest select_condition(Selection *selection, const Instruction *instruction);
FlagTest select_type_test(Selection *selection, const Instruction *instruction);
Operand materialize_flags(Selection *selection, FlagTest test);
Operand select_choice(Selection *selection);
void throw_if(Selection *selection, FlagTest test, Helper helper);
// From check_bounds to check_init.
void select_check(Selection *selection);

// select-calls.c
// locate_parameters comes before all other selection, and select_entry after all of it.
void locate_parameters(Selection *selection);
void select_entry(Selection *selection);
void select_catch(Selection *selection);
// Whether the call also does the work of the instruction after it, which ends the block.
bool call_ends_block(const Selection *selection, const Instruction *call);
void select_call(Selection *selection);
void select_return(Selection *selection);
void select_throw(Selection *selection);
void call_helper(Selection *selection, Helper helper, uint32_t count, const Operand *arguments);
Operand select_allocation(Selection *selection);
Operand select_virtual_function(Selection *selection, Operand descriptor);
// As in Processor.
uint32_t tail_call_room(const MethodList *methods);
