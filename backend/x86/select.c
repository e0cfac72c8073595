// Instruction selection: the walk over the function, control flow, and phis.
//
// Each phi gets an input variable, which every predecessor sets and the phi's block copies. Those copies need no
// order among themselves, and coalescing removes most of them.
#include "backend/x86/selection.h"

static void require_clean_top(Selection *selection, LocationList *pending, Location *value) {
    if (!value || !location_is_variable(value) || value->storage != STORAGE_I4 ||
        selection->values[value->id].needs_clean_top)
        return;
    selection->values[value->id].needs_clean_top = true;
    PUSH(selection->machine->arena, pending, value);
}

static void survey_operand(Selection *selection, LocationList *pending, const Location *operand) {
    if (!operand || location_is_value(operand)) return;
    require_clean_top(selection, pending, operand->index);
    if (operand->base && location_is_variable(operand->base)) selection->values[operand->base->id].base_use_count++;
}

// Counts the uses of each variable, and finds those that need a clean upper half. Every 32-bit instruction clears the
// upper half of its register, so only parameters, the results of calls and narrowed values can have anything there.
// That matters only if they reach an index or an extension, perhaps through phis.
static void survey_uses(Selection *selection) {
    LocationList pending = {0};
    FOR_EACH (block, &selection->machine->graph->order) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            FOR_EACH_USE (use, instruction)
                if (location_is_variable(*use)) selection->values[(*use)->id].use_count++;
            survey_operand(selection, &pending, instruction->destination);
            for (uint32_t i = 0; i < instruction->source_count; i++)
                survey_operand(selection, &pending, instruction->sources[i]);
            if (instruction->op == OP_EXTEND_U4 || instruction->op == OP_SWITCH)
                require_clean_top(selection, &pending, instruction->sources[0]);
        }
    }
    while (pending.count) {
        const Instruction *definition = selection->definitions[POP(&pending)->id];
        if (!definition || (definition->op != OP_PHI && definition->op != OP_MOVE)) continue;
        for (uint32_t i = 0; i < definition->source_count; i++)
            require_clean_top(selection, &pending, definition->sources[i]);
    }
}

static void note_step(Selection *selection, const Location *next) {
    const Instruction *step = location_is_variable(next) ? selection->definitions[next->id] : NULL;
    if (step && step->op == OP_ADD && location_is_variable(step->sources[0]) && is_immediate(step->sources[1]))
        selection->values[step->sources[0]->id].step = step;
}

static void prepare_phi(Selection *selection, const Instruction *phi) {
    Machine *machine = selection->machine;
    Value *value = &selection->values[phi->destination->id];
    if (!value->use_count) return;
    value->phi_input = new_variable(machine, storage_is_float(phi->destination->storage), value_size(phi->destination));
    variable_of(machine, value->phi_input)->is_phi_input = true;
    variable_of(machine, value->phi_input)->is_object = phi->destination->storage == STORAGE_REF;
    variable_of(machine, value->phi_input)->origin = phi->destination;
    for (uint32_t i = 0; i < phi->source_count; i++) {
        note_step(selection, phi->sources[i]);
        const MachineBlock *predecessor = machine_block(machine, phi->incoming[i]);
        if (!predecessor) continue;
        PhiCopy **copies = &selection->phi_copies[predecessor->id];
        *copies = arena_copy(machine->arena, &(PhiCopy){value->phi_input, phi->sources[i], *copies}, sizeof **copies);
    }
}

static void select_phi_copies(Selection *selection) {
    for (const PhiCopy *copy = selection->phi_copies[selection->block->id]; copy; copy = copy->next)
        add_machine(selection, MACHINE_COPY, X86_MOV, value_size(copy->source), in_register(copy->input),
                    source_operand(selection, copy->source, 0), NO_OPERAND);
}

static MachineInstruction *add_simple(Selection *selection, MachineOp op, Operand source) {
    return add_machine(selection, op, X86_MOV, 8, NO_OPERAND, source, NO_OPERAND);
}

static void select_branch(Selection *selection) {
    FlagTest test = select_condition(selection, selection->instruction);
    keep_flags(selection);
    add_simple(selection, MACHINE_BRANCH, NO_OPERAND)->test = test;
}

static void select_switch(Selection *selection) {
    enum { MOST_COMPARED_CASES = 3 };
    add_simple(selection, MACHINE_SWITCH, source_operand(selection, selection->instruction->sources[0], 0));
    if (selection->block->successors.count - 1 > MOST_COMPARED_CASES) selection->last->temporary_count = 2;
}

static Operand load_descriptor(Selection *selection) {
    return load_from(selection, STORAGE_REF, memory_through(selection, selection->instruction->sources[0]));
}

static Operand select_value(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    switch (instruction->op) {
    case OP_PHI: return in_register(selection->values[instruction->destination->id].phi_input);
    case OP_COMPARE: return materialize_flags(selection, select_condition(selection, instruction));
    case OP_SELECT: return select_choice(selection);
    case OP_IS_INSTANCE: return materialize_flags(selection, select_type_test(selection, instruction));
    case OP_TYPE_OF: return load_descriptor(selection);
    case OP_VIRTUAL_FUNCTION: return select_virtual_function(selection, load_descriptor(selection));
    case OP_NEW:
    case OP_NEW_VECTOR: return select_allocation(selection);
    case OP_STACK_ALLOCATE:
        selection->machine->frame.is_dynamic = true;
        return compute(selection, MACHINE_STACK_ALLOCATE, X86_SUB, STORAGE_I8,
                       source_operand(selection, instruction->sources[0], OR_IMMEDIATE), NO_OPERAND);
    case OP_THREAD_STATE: return compute(selection, MACHINE_PLAIN, X86_MOV, STORAGE_I8, in_register(R15), NO_OPERAND);
    case OP_EXCHANGE:
    case OP_EXCHANGE_ADD:
    case OP_COMPARE_EXCHANGE: return select_atomic(selection);
    default: return opcode_is_on_vectors(instruction->op) ? select_vector(selection) : select_arithmetic(selection);
    }
}

static void select_instruction(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    switch (instruction->op) {
    case OP_NOP:
    case OP_ORDER: break;
    case OP_MOVE: select_move(selection); break;
    case OP_CLEAR: select_clear(selection); break;
    case OP_CHECK_NULL: select_null_check(selection); break;
    case OP_CHECK_BOUNDS:
    case OP_CHECK_OVERFLOW:
    case OP_CHECK_DIVISOR:
    case OP_CHECK_QUOTIENT:
    case OP_CHECK_CAST:
    case OP_CHECK_UNBOX:
    case OP_CHECK_STORE:
    case OP_CHECK_INIT: select_check(selection); break;
    case OP_KEEP_ALIVE:
        add_simple(selection, MACHINE_KEEP_ALIVE, source_operand(selection, instruction->sources[0], 0));
        break;
    case OP_PREFETCH:
        add_machine(selection, MACHINE_PLAIN, (Mnemonic)(X86_PREFETCHNTA + (instruction->sources[1]->integer & 3)), 4,
                    memory_through(selection, instruction->sources[0]), NO_OPERAND, NO_OPERAND);
        break;
    case OP_FENCE:
        add_machine(selection, MACHINE_PLAIN, X86_LOCK_OR, 4, memory_at(RSP, 0), immediate(0), NO_OPERAND);
        break;
    case OP_CALL:
    case OP_CALL_VIRTUAL:
    case OP_CALL_INDIRECT: select_call(selection); break;
    case OP_CATCH: select_catch(selection); break;
    case OP_JUMP: add_simple(selection, MACHINE_JUMP, NO_OPERAND); break;
    case OP_BRANCH: select_branch(selection); break;
    case OP_SWITCH: select_switch(selection); break;
    case OP_RETURN: select_return(selection); break;
    case OP_THROW:
    case OP_RETHROW:
    case OP_RESUME:
    case OP_UNSUPPORTED: select_throw(selection); break;
    case OP_UNREACHABLE: add_simple(selection, MACHINE_TRAP, NO_OPERAND); break;
    default:
        if (!select_in_place(selection)) assign_result(selection, instruction->destination, select_value(selection));
        break;
    }
}

static bool is_needed(const Selection *selection, const Instruction *instruction) {
    const Location *destination = instruction->destination;
    if (!destination || !location_is_variable(destination) || instruction->extra_result_count) return true;
    const Value *value = &selection->values[destination->id];
    if (value->reg) return true;
    if (value->is_absorbed) return false;
    return instruction_effects(instruction) & (MAY_THROW | WRITES_MEMORY | IS_PINNED);
}

static const Instruction *last_to_select(const Selection *selection, const Block *block) {
    const Instruction *call = block->last->previous;
    while (call && call->op == OP_NOP) call = call->previous;
    bool is_call = call && (call->op == OP_CALL || call->op == OP_CALL_VIRTUAL || call->op == OP_CALL_INDIRECT);
    return is_call && call_ends_block(selection, call) ? call : block->last;
}

static void begin_instruction(Selection *selection, const Instruction *instruction) {
    selection->instruction = instruction;
    selection->position = selection->block->first;
    selection->last = NULL;
}

static void select_block(Selection *selection, MachineBlock *block) {
    selection->block = block;
    const Instruction *last = last_to_select(selection, block->block);
    for (const Instruction *instruction = last; instruction; instruction = instruction->previous) {
        if (instruction->destination && location_is_variable(instruction->destination))
            selection->values[instruction->destination->id].is_selected = true;
        if (instruction != last && !is_needed(selection, instruction)) continue;
        begin_instruction(selection, instruction);
        if (instruction == last) select_phi_copies(selection);
        select_instruction(selection);
    }
}

void select_instructions(Machine *machine) {
    const Function *function = machine->function;
    Selection selection = {.machine = machine,
                           .definitions = find_definitions(function, machine->arena),
                           .values = NEW_ARRAY(machine->arena, Value, function->variable_count),
                           .phi_copies = NEW_ARRAY(machine->arena, PhiCopy *, machine->order.count)};
    machine->variables.capacity = FIRST_VARIABLE + function->variable_count;
    machine->variables.items = NEW_ARRAY(machine->arena, Variable, machine->variables.capacity);
    machine->variables.count = FIRST_VARIABLE;
    survey_uses(&selection);
    locate_parameters(&selection);
    FOR_EACH (block, &machine->graph->order)
        for (const Instruction *phi = block->first; phi->op == OP_PHI || phi->op == OP_NOP; phi = phi->next)
            if (phi->op == OP_PHI) prepare_phi(&selection, phi);
    for (uint32_t i = machine->graph->order.count; i-- > 0;)
        select_block(&selection, machine_block(machine, machine->graph->order.items[i]));
    begin_instruction(&selection, NULL);
    select_entry(&selection);
}
