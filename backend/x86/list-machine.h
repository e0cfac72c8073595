// Lists a function as the code generator left it, for the two calls of a MachineObserver.
#pragma once

#include "backend/codegen/machine.h"
#include "backend/x86/encoding.h"
#include "ir/text/print.h"

// Which variables of the IR each machine instruction has as operands, which allocation forgets.
typedef struct Origins {
    Map by_instruction;
} Origins;

// A register that holds a variable of the IR at one instruction.
typedef struct Holding {
    Register reg;
    const Location *variable;
    bool is_result;
} Holding;

Origins note_origins(const Machine *machine, Arena *arena);
// Returns how many there are.
uint32_t list_holdings(const Origins *origins, const MachineInstruction *instruction,
                       Holding holdings[2 * MOST_OPERANDS]);

// The machine instructions, with the register and the variable of each operand.
void list_allocation(Listing *listing, const Machine *machine, const Origins *origins, LastingNames *names);
// The bytes, decoded. The code must have its positions.
void list_assembly(Listing *listing, const Machine *machine, const Code *code, const Origins *origins);

// What the two listings share.
const char *machine_block_name(const Machine *machine, const MachineBlock *block);
void print_fixup_target(Listing *listing, const Fixup *fixup, int64_t offset);
void end_machine_line(Listing *listing, const Instruction *origin);
void list_handler_edges(Listing *listing, const Machine *machine, const MachineBlock *block);
