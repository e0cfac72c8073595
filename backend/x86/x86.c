// Answers the code generator's questions about x86's registers and instructions.
#include "backend/x86/x86.h"

#include "backend/x86/emitter.h"
#include "backend/x86/selection.h"
#include "backend/x86/upper-halves.h"

static uint32_t memory_capable_operands(const MachineInstruction *instruction) {
    if (instruction->op == MACHINE_KEEP_ALIVE || instruction->op == MACHINE_DIVIDE) return 1U << 1;
    if (instruction->op == MACHINE_SELECT) return 1U << 2;
    if (instruction->op > MACHINE_MERGING) return 0;
    for (uint32_t i = 0; i < MOST_OPERANDS; i++)
        if (instruction->operands[i].kind == OPERAND_MEMORY) return 0;
    bool has_two_sources = instruction->operands[2].kind != OPERAND_NONE;
    switch (mnemonic_form(instruction->mnemonic)) {
    case FORM_ARITHMETIC: return instruction->mnemonic == X86_CMP ? 1U << 1 | 1U << 2 : 1U << 2;
    case FORM_UNARY: return instruction->op == MACHINE_PLAIN ? 1U << 1 : 0;
    case FORM_MOVE:
    case FORM_TEST:
    case FORM_LOAD_BYTE:
    case FORM_MULTIPLY:
    case FORM_BMI_SHIFT:
    case FORM_BMI_ROTATE:
    case FORM_BMI_UNARY:
    case FORM_CROSS_LOAD:
    case FORM_FROM_INTEGER: return 1U << 1;
    case FORM_LOAD:
    case FORM_SCALAR:
    case FORM_BMI:
    case FORM_FLOAT_COMPARE: return has_two_sources ? 1U << 2 : 1U << 1;
    case FORM_PACKED: return 1U << 2; // Always a constant, so it is aligned.
    case FORM_VECTOR_LOAD: return instruction->operands[0].kind ? 1U << 1 : 1U << 2;
    case FORM_VECTOR_PAIR: return 1U << 2;
    case FORM_VECTOR_FUSED:
    case FORM_FUSED: return 1U << 3;
    default: return 0;
    }
}

// `test r, r` names its variable twice, which memory cannot be. A comparison with zero sets the same flags.
static void read_from_home(MachineInstruction *instruction, uint32_t index, Operand home) {
    Operand *operands = instruction->operands;
    if (instruction->mnemonic == X86_TEST && index == 1 && is_register(operands[2], operands[1].base)) {
        instruction->mnemonic = X86_CMP;
        operands[2] = immediate(0);
    }
    operands[index] = home;
}

// There is no exchange of xmm registers, so those take three exclusive ors.
static void insert_swap(Machine *machine, MachineBlock *block, MachineInstruction *position, Register a, Register b,
                        uint8_t size) {
    bool is_float = a >= XMM0;
    for (uint32_t step = 0; step < (is_float ? 3 : 1); step++) {
        MachineInstruction *swap = machine_insert(machine, block, position, MACHINE_PLAIN);
        swap->mnemonic = is_float ? X86_XORPS : X86_XCHG;
        swap->size = size;
        swap->operands[0] = in_register(step == 1 ? b : a);
        if (is_float) swap->operands[1] = swap->operands[0];
        swap->operands[2] = in_register(step == 1 ? a : b);
    }
}

static uint32_t address_traits(const MachineInstruction *instruction) {
    Mnemonic mnemonic = instruction->mnemonic;
    if (mnemonic == X86_CMP || mnemonic == X86_TEST) return ONLY_COMPARES;
    if (mnemonic == X86_LEA) return TAKES_ADDRESS;
    return instruction->op == MACHINE_TIED && mnemonic_form(mnemonic) == FORM_STORE ? STORES_FIRST_SOURCE : 0;
}

const Processor x86_processor = {
    .registers = {.by_class = {[INTEGER_CLASS] = INTEGER_REGISTERS, [FLOAT_CLASS] = FLOAT_REGISTERS},
                  .callee_saved = CALLEE_SAVED,
                  .caller_saved = CALLER_SAVED,
                  .stack_pointer = RSP},
    .stack_alignment = 16,
    .select_instructions = select_instructions,
    .adjust_allocated = clear_upper_halves,
    .emit_code = emit_code,
    .memory_capable_operands = memory_capable_operands,
    .read_from_home = read_from_home,
    .insert_swap = insert_swap,
    .address_traits = address_traits,
    .tail_call_room = tail_call_room,
};
