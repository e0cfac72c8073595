// Lists a function's calls, and finds where the variables are that each must keep for the collector.
// Objects never move, so one copy of a variable is enough: its register if it has one, and else its home.
#include "backend/codegen/call-sites.h"

// A call of a helper that throws needs no site, because the collector reads the whole of a frame that is throwing.
static bool needs_site(const MachineInstruction *instruction) {
    if (instruction->op == MACHINE_FINAL_CALL) {
        const Operand *target = &instruction->operands[1];
        return target->kind != OPERAND_ADDRESS || target->symbol->kind != FIXUP_HELPER;
    }
    return instruction->op >= MACHINE_NEW && instruction->op <= MACHINE_CALL;
}

// An integer counts too, because passes may compute an address as one.
static bool may_point(const Variable *variable) {
    return variable->is_float ? variable->size > sizeof(double) : variable->size == sizeof(void *);
}

void list_calls(Machine *machine) {
    FOR_EACH (block, &machine->order) {
        if (machine->function->program->has_threads && block->loop && block->loop->header == block)
            block->loop_site = NEW(machine->arena, CallSite);
        for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            if (!needs_site(instruction)) continue;
            instruction->call_site = NEW(machine->arena, CallSite);
            PUSH(machine->arena, &machine->calls, instruction);
        }
    }
}

void note_variable(Machine *machine, CallSite *site, Register variable, Register reg) {
    const Variable *held = variable_of(machine, variable);
    if (!may_point(held) || (held->is_constant && (reg || held->home.anchor != ANCHOR_ARGUMENTS))) return;
    if (!reg)
        PUSH(machine->arena, &site->homes, variable);
    else if (held->is_float)
        site->holds_vectors = true;
    else
        *(held->is_object ? &site->references : &site->pointers) |= ONLY(reg);
}

// The arguments of a call go to places that the allocator does not follow, and a jump may get the moves of its edge.
bool fits_loop_site(const Machine *machine, const MachineInstruction *instruction) {
    return instruction->op < MACHINE_CALL && !instruction->constraints &&
           instruction->operands[0].base != machine->registers.stack_pointer;
}

void note_registers_at_call(Machine *machine, const MachineInstruction *call, const Register *holders) {
    CallSite *site = call->call_site;
    RegisterSet live = call->live;
    for (Register reg; (reg = take_register(&live));) {
        const Variable *variable = variable_of(machine, holders[reg]);
        // An exception loses the registers, so what a handler needs counts at home.
        if (variable->is_constant || variable->is_live_in_handler || !may_point(variable)) continue;
        PUSH(machine->arena, &site->not_at_home, holders[reg]);
        note_variable(machine, site, holders[reg], reg);
    }
    // A result may share its variable with an operand that dies here.
    if (call->operands[0].kind == OPERAND_REGISTER)
        PUSH(machine->arena, &site->not_at_home, holders[call->operands[0].base]);
    for (uint32_t i = 0; call->constraints && i < call->constraints->output_count; i++)
        PUSH(machine->arena, &site->not_at_home, call->constraints->outputs[i].variable);
}

static uint32_t first_call_from(const Machine *machine, uint32_t position) {
    uint32_t low = 0;
    for (uint32_t high = machine->calls.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (machine->calls.items[middle]->position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Notes a variable's home at the calls that it lives through, between two positions.
static void add_home(Machine *machine, Register variable, uint32_t from, uint32_t to) {
    for (uint32_t i = first_call_from(machine, from); i < machine->calls.count; i++) {
        const MachineInstruction *call = machine->calls.items[i];
        if (call->position + 1 >= to) return;
        bool is_at_home = true;
        FOR_EACH (other, &call->call_site->not_at_home) is_at_home &= other != variable;
        if (is_at_home) PUSH(machine->arena, &call->call_site->homes, variable);
    }
}

static bool is_stack_parameter(const Variable *variable) {
    return variable->home.anchor == ANCHOR_ARGUMENTS && may_point(variable);
}

void find_live_homes(Machine *machine) {
    bool has_stack_parameters = false;
    FOR_EACH (variable, &machine->variables) {
        for (const LiveRange *range = variable.ranges; range && variable.is_spilled && may_point(&variable);
             range = range->next)
            add_home(machine, variable_index, range->from, range->to);
        // A parameter on the stack has no ranges, so it counts as live throughout the entry and each block that it is
        // live into.
        if (!is_stack_parameter(&variable)) continue;
        has_stack_parameters = true;
        add_home(machine, variable_index, variable.block->from, variable.block->to);
    }
    if (!has_stack_parameters) return;
    FOR_EACH (block, &machine->order)
        FOR_EACH (reg, &block->live_in)
            if (is_stack_parameter(variable_of(machine, reg))) add_home(machine, reg, block->from, block->to);
}
