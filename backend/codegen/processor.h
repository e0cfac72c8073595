// All that the code generator knows of a processor. The processor's folder fills one in.
#pragma once

#include "backend/codegen/machine.h"

// What an instruction does with an address that it is given, where that is not to compute with it or to pass it on.
typedef enum AddressTraits {
    ONLY_COMPARES = 1 << 0,       // No copy of its sources outlives it.
    STORES_FIRST_SOURCE = 1 << 1, // It has a result, and also writes operand 1 to memory, as an exchange does.
    TAKES_ADDRESS = 1 << 2,       // It computes the address of its memory operand, and reads nothing there.
} AddressTraits;

struct Processor {
    RegisterTable registers;
    uint32_t stack_alignment;

    // Its steps of generate_code.
    void (*select_instructions)(Machine *machine);
    void (*adjust_allocated)(Machine *machine); // Once every instruction has its registers.
    Code *(*emit_code)(Machine *machine);

    // Bit N is set if operand N could be read from memory. At most one operand then is.
    uint32_t (*memory_capable_operands)(const MachineInstruction *instruction);
    // Makes such an operand read its variable's home. It may change the instruction to one that suits memory better.
    void (*read_from_home)(MachineInstruction *instruction, uint32_t index, Operand home);
    // Exchanges `size` bytes of two registers of one class before `position`, with no third. The flags are dead there.
    void (*insert_swap)(Machine *machine, MachineBlock *block, MachineInstruction *position, Register a, Register b,
                        uint8_t size);
    // A set of AddressTraits.
    uint32_t (*address_traits)(const MachineInstruction *instruction);

    // For LinkFacts: the most stack for arguments that a tail call among these methods needs, if that is more than
    // its own function is given. Otherwise zero.
    uint32_t (*tail_call_room)(const MethodList *methods);
};
