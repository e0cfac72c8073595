// Makes and edits machine instructions, and lists the variables that they name.
#include "backend/codegen/machine.h"

Register new_variable(Machine *machine, bool is_float, uint32_t size) {
    Register reg = machine->variables.count;
    Operand home = {.kind = OPERAND_MEMORY, .anchor = ANCHOR_SPILL, .spilled = reg};
    PUSH(machine->arena, &machine->variables, (Variable){.size = (uint8_t)size, .is_float = is_float, .home = home});
    machine->has_wide_vectors |= size == storage_size(STORAGE_V32);
    return reg;
}

Operand symbol_memory(Machine *machine, Fixup symbol, int32_t offset) {
    const Fixup *copy = arena_copy(machine->arena, &symbol, sizeof symbol);
    return (Operand){.kind = OPERAND_MEMORY, .anchor = ANCHOR_SYMBOL, .symbol = copy, .offset = offset};
}

MachineInstruction *machine_insert(Machine *machine, MachineBlock *block, MachineInstruction *position, MachineOp op) {
    MachineInstruction *instruction = NEW(machine->arena, MachineInstruction);
    instruction->op = op;
    instruction->next = position;
    instruction->previous = position ? position->previous : block->last;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction;
    *(position ? &position->previous : &block->last) = instruction;
    return instruction;
}

MachineInstruction *machine_insert_move(Machine *machine, MachineBlock *block, MachineInstruction *position,
                                        uint32_t size, Operand to, Operand from) {
    MachineInstruction *move = machine_insert(machine, block, position, MACHINE_MOVE);
    move->size = (uint8_t)size;
    move->operands[0] = to;
    move->operands[1] = from;
    return move;
}

void machine_unlink(MachineBlock *block, MachineInstruction *instruction) {
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
}

uint32_t list_uses(MachineInstruction *instruction, Register *places[MOST_USES]) {
    uint32_t count = 0;
    for (uint32_t i = instruction->operands[0].kind == OPERAND_REGISTER; i < MOST_OPERANDS; i++) {
        Operand *operand = &instruction->operands[i];
        if (is_variable(operand->base)) places[count++] = &operand->base;
        if (is_variable(operand->index)) places[count++] = &operand->index;
    }
    for (uint32_t i = 0; instruction->constraints && i < instruction->constraints->input_count; i++)
        places[count++] = &instruction->constraints->inputs[i].variable;
    return count;
}

uint32_t list_results(MachineInstruction *instruction, Register *places[MOST_BINDINGS]) {
    uint32_t count = 0;
    if (instruction->operands[0].kind == OPERAND_REGISTER) places[count++] = &instruction->operands[0].base;
    for (uint32_t i = 0; instruction->constraints && i < instruction->constraints->output_count; i++)
        places[count++] = &instruction->constraints->outputs[i].variable;
    return count;
}

double calls_crossed(const Machine *machine, const Variable *variable, uint32_t from, uint32_t to) {
    const double *before = machine->calls_before;
    if (variable->is_constant || before[to / 2] == before[from / 2]) return before[to / 2] - before[from / 2];
    double sum = 0;
    for (const LiveRange *range = variable->ranges; range && range->from < to; range = range->next) {
        uint32_t first = ((range->from > from ? range->from : from) + 1) / 2;
        uint32_t end = (range->to < to ? range->to : to) / 2;
        if (first < end) sum += before[end] - before[first];
    }
    return sum;
}
