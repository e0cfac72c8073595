// See Intel's Software Developer's Manual, volume 2.
#include "backend/x86/privileged.h"

#include <string.h>

#include "backend/x86/selection.h"

typedef struct Privileged {
    const char *symbol;
    char code[sizeof(int64_t)];                   // No byte of it is zero.
    Register arguments[3], results[MOST_RESULTS]; // In the order of the signature.
} Privileged;

static const Privileged instructions[] = {
    {"pencil_in8", "\xec", {RDX}, {RAX}},
    {"pencil_in16", "\x66\xed", {RDX}, {RAX}},
    {"pencil_in32", "\xed", {RDX}, {RAX}},
    {"pencil_out8", "\xee", {RDX, RAX}, {0}},
    {"pencil_out16", "\x66\xef", {RDX, RAX}, {0}},
    {"pencil_out32", "\xef", {RDX, RAX}, {0}},
    {"pencil_read_flags", "\x9c\x58", {0}, {RAX}}, // pushfq; pop rax
    {"pencil_read_cr0", "\x0f\x20\xc0", {0}, {RAX}},
    {"pencil_read_cr2", "\x0f\x20\xd0", {0}, {RAX}},
    {"pencil_read_cr3", "\x0f\x20\xd8", {0}, {RAX}},
    {"pencil_read_cr4", "\x0f\x20\xe0", {0}, {RAX}},
    {"pencil_write_cr0", "\x0f\x22\xc0", {RAX}, {0}},
    {"pencil_write_cr3", "\x0f\x22\xd8", {RAX}, {0}},
    {"pencil_write_cr4", "\x0f\x22\xe0", {RAX}, {0}},
    {"pencil_cli", "\xfa", {0}, {0}},
    {"pencil_sti", "\xfb", {0}, {0}},
    {"pencil_hlt", "\xf4", {0}, {0}},
    {"pencil_sti_hlt", "\xfb\xf4", {0}, {0}},
    {"pencil_pause", "\xf3\x90", {0}, {0}},
    {"pencil_cpuid", "\x0f\xa2", {RAX, RCX}, {RAX, RBX, RCX, RDX}},
    {"pencil_rdmsr", "\x0f\x32", {RCX}, {RAX, RDX}},
    {"pencil_wrmsr", "\x0f\x30", {RCX, RAX, RDX}, {0}},
    {"pencil_rdtsc", "\x0f\x31", {0}, {RAX, RDX}},
    {"pencil_invlpg", "\x0f\x01\x38", {RAX}, {0}}, // invlpg [rax]
};

static const Privileged *find_instruction(const char *symbol) {
    for (size_t i = 0; symbol && i < COUNT_OF(instructions); i++)
        if (strcmp(instructions[i].symbol, symbol) == 0) return &instructions[i];
    return NULL;
}

bool is_privileged_instruction(const char *symbol) { return find_instruction(symbol) != NULL; }

static void receive_results(Selection *selection, const Privileged *found) {
    const Instruction *call = selection->instruction;
    uint32_t count = call->destination ? 1 + call->extra_result_count : 0;
    const Location *variables[MOST_RESULTS];
    Operand results[MOST_RESULTS];
    for (uint32_t i = 0; i < count; i++) {
        variables[i] = i ? call->extra_results[i - 1] : call->destination;
        results[i] = bind_output(selection, value_storage(variables[i]), found->results[i]);
    }
    for (uint32_t i = 0; i < count; i++) assign_result(selection, variables[i], results[i]);
}

bool select_privileged(Selection *selection) {
    const Instruction *call = selection->instruction;
    bool is_possible = call->op == OP_CALL && selection->machine->target.is_privileged;
    const Privileged *found = is_possible ? find_instruction(call->method->native_symbol) : NULL;
    if (!found) return false;
    Operand arguments[COUNT_OF(found->arguments)];
    for (uint32_t i = 0; i < call->source_count; i++) arguments[i] = source_operand(selection, call->sources[i], 0);
    int64_t code;
    memcpy(&code, found->code, sizeof code);
    MachineInstruction *instruction = add_machine(selection, MACHINE_PLAIN, X86_VERBATIM, (uint32_t)strlen(found->code),
                                                  NO_OPERAND, immediate(code), NO_OPERAND);
    instruction->checks_null = true; // So a fault here has its inlined methods in the trace.
    for (uint32_t i = 0; i < call->source_count; i++) bind_input(selection, arguments[i], found->arguments[i]);
    for (uint32_t i = 0; i < MOST_RESULTS && found->results[i]; i++) add_clobbers(selection, ONLY(found->results[i]));
    if (call_ends_block(selection, call))
        add_machine(selection, MACHINE_TRAP, X86_UD2, 4, NO_OPERAND, NO_OPERAND, NO_OPERAND);
    else
        receive_results(selection, found);
    return true;
}
