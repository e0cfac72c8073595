// Puts vzeroupper before the calls and returns that a 32-byte instruction may lead to. The runtime and the C library
// use SSE without VEX, which Intel's processors run slowly until the upper halves of the registers are known to be
// zero.
#include "backend/x86/upper-halves.h"

#include "backend/x86/encoding.h"

static bool leaves_function(const MachineInstruction *instruction) {
    return instruction->op >= MACHINE_CALL && instruction->op <= MACHINE_RETURN;
}

static bool passes_wide_vector(const Instruction *origin) {
    for (uint32_t i = 0; origin && i < origin->source_count; i++)
        if (origin->sources[i]->storage == STORAGE_V32) return true;
    return false;
}

static bool receives_wide_vector(const Machine *machine, const MachineInstruction *instruction) {
    for (uint32_t i = 0; instruction->constraints && i < instruction->constraints->output_count; i++)
        if (variable_of(machine, instruction->constraints->outputs[i].variable)->size == storage_size(STORAGE_V32))
            return true;
    return false;
}

// Returns whether they are in use at the block's end.
static bool follow_block(Machine *machine, MachineBlock *block, bool are_in_use, bool inserts) {
    for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        if (leaves_function(instruction) && !passes_wide_vector(instruction->origin)) {
            if (are_in_use && inserts)
                machine_insert(machine, block, instruction, MACHINE_PLAIN)->mnemonic = X86_VZEROUPPER;
            are_in_use = false;
        }
        are_in_use |= instruction->size == storage_size(STORAGE_V32) || receives_wide_vector(machine, instruction);
    }
    return are_in_use;
}

void clear_upper_halves(Machine *machine) {
    if (!machine->has_wide_vectors) return;
    bool *is_entered_in_use = NEW_ARRAY(machine->arena, bool, machine->layout.count);
    MachineBlockList pending = {0};
    FOR_EACH (block, &machine->layout) PUSH(machine->arena, &pending, block);
    while (pending.count) {
        MachineBlock *block = POP(&pending);
        if (!follow_block(machine, block, is_entered_in_use[block->id], false)) continue;
        FOR_EACH (successor, &block->successors) {
            if (!is_entered_in_use[successor->id]) PUSH(machine->arena, &pending, successor);
            is_entered_in_use[successor->id] = true;
        }
    }
    FOR_EACH (block, &machine->layout) follow_block(machine, block, is_entered_in_use[block->id], true);
}
