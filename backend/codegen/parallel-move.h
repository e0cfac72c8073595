// Fills several registers at once, though some of them hold what others need. It uses no spare register.
#pragma once

#include "backend/codegen/machine.h"

// Only `targets` need start as zero.
typedef struct ParallelMove {
    RegisterSet targets;
    Operand sources[FIRST_VARIABLE]; // By target. Memory must not be addressed through a target.
    uint8_t sizes[FIRST_VARIABLE];
} ParallelMove;

void parallel_move_add(ParallelMove *move, Register target, Operand source, uint32_t size);
// Inserts the moves before `position`. The flags must be dead there.
void parallel_move_insert(ParallelMove *move, Machine *machine, MachineBlock *block, MachineInstruction *position);
