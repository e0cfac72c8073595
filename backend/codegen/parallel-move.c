#include "backend/codegen/parallel-move.h"

void parallel_move_add(ParallelMove *move, Register target, Operand source, uint32_t size) {
    if (is_register(source, target)) return;
    move->targets |= ONLY(target);
    move->sources[target] = source;
    move->sizes[target] = (uint8_t)size;
}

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

static RegisterSet registers_read(const ParallelMove *move, RegisterSet targets) {
    RegisterSet read = 0;
    for (Register target; (target = take_register(&targets));) read |= ONLY(move->sources[target].base);
    return read;
}

// Only cycles are left in `pending`. Returns what is left after one swap.
static RegisterSet shorten_cycle(ParallelMove *move, RegisterSet pending, Register target) {
    RegisterSet rest = pending & ~ONLY(target);
    for (RegisterSet others = rest; others;) {
        Register other = take_register(&others);
        if (move->sources[other].base != target) continue;
        move->sources[other] = move->sources[target];
        if (move->sources[other].base == other) rest &= ~ONLY(other);
    }
    return rest;
}

void parallel_move_insert(ParallelMove *move, Machine *machine, MachineBlock *block, MachineInstruction *position) {
    RegisterSet loads = 0;
    uint8_t float_size = 8;
    for (RegisterSet targets = move->targets; targets;) {
        Register target = take_register(&targets);
        if (move->sources[target].kind != OPERAND_REGISTER) loads |= ONLY(target);
        if (move->sizes[target] > float_size) float_size = move->sizes[target];
    }
    RegisterSet pending = move->targets & ~loads;
    while (pending) {
        RegisterSet ready = pending & ~registers_read(move, pending);
        if (!ready) {
            Register target = first_register(pending);
            insert_swap(machine, block, position, target, move->sources[target].base, target >= XMM0 ? float_size : 8);
            pending = shorten_cycle(move, pending, target);
        }
        pending &= ~ready;
        for (Register target; (target = take_register(&ready));)
            machine_insert_move(machine, block, position, move->sizes[target], in_register(target),
                                move->sources[target]);
    }
    for (Register target; (target = take_register(&loads));)
        machine_insert_move(machine, block, position, move->sizes[target], in_register(target), move->sources[target]);
}
