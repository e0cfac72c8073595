// A move goes as soon as no other still reads its target. When only cycles are left, a swap shortens one. Loads
// from memory and constants come last, since they read no register that could change.
#include "backend/codegen/parallel-move.h"

#include "backend/codegen/processor.h"

void parallel_move_add(ParallelMove *move, Register target, Operand source, uint32_t size) {
    if (is_register(source, target)) return;
    move->targets |= ONLY(target);
    move->sources[target] = source;
    move->sizes[target] = (uint8_t)size;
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
            bool is_float = machine->registers.by_class[FLOAT_CLASS] & ONLY(target);
            machine->processor->insert_swap(machine, block, position, target, move->sources[target].base,
                                            is_float ? float_size : 8);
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
