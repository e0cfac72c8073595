// The scan of the register allocator: it gives each instruction its registers, and evicts where there are too few.
#include "backend/codegen/allocator.h"
#include "backend/codegen/call-sites.h"
#include "backend/codegen/parallel-move.h"
#include "backend/codegen/processor.h"

#include <assert.h>

static Variable *variable_at(const Allocator *allocator, Register variable) {
    return variable_of(allocator->machine, variable);
}

static Register register_of(const Allocator *allocator, Register variable) {
    return allocator->intervals[variable].reg;
}

static Operand place_of(const Allocator *allocator, Register variable) {
    Register reg = register_of(allocator, variable);
    return reg ? in_register(reg) : variable_at(allocator, variable)->home;
}

void occupy_register(Allocator *allocator, Register reg, Register variable, bool is_stored) {
    const Variable *held = variable_at(allocator, variable);
    allocator->file.holders[reg] = variable;
    allocator->file.occupied |= ONLY(reg);
    if (is_stored || held->is_constant || held->is_live_in_handler) allocator->file.stored |= ONLY(reg);
    allocator->intervals[variable].reg = reg;
    allocator->used |= ONLY(reg);
    if (allocator->loop_site) note_variable(allocator->machine, allocator->loop_site, variable, reg);
}

static void release(Allocator *allocator, Register variable) {
    Register reg = register_of(allocator, variable);
    allocator->file.holders[reg] = NO_REGISTER;
    allocator->file.occupied &= ~ONLY(reg);
    allocator->file.stored &= ~ONLY(reg);
    allocator->intervals[variable].reg = NO_REGISTER;
}

static MachineInstruction *insert_move(Allocator *allocator, Register variable, Operand to, Operand from) {
    return machine_insert_move(allocator->machine, allocator->block, allocator->instruction,
                               variable_at(allocator, variable)->size, to, from);
}

void store_variable(Allocator *allocator, Register variable, Register reg) {
    Variable *stored = variable_at(allocator, variable);
    stored->is_spilled = true;
    allocator->intervals[variable].eviction_weight += allocator->block->frequency;
    StoreSite site = {allocator->block, insert_move(allocator, variable, stored->home, in_register(reg)), variable,
                      reg};
    PUSH(allocator->machine->arena, &allocator->evictions, site);
}

static void evict(Allocator *allocator, Register reg) {
    Register variable = allocator->file.holders[reg];
    if (!(allocator->file.stored & ONLY(reg))) store_variable(allocator, variable, reg);
    if (allocator->loop_site) note_variable(allocator->machine, allocator->loop_site, variable, NO_REGISTER);
    release(allocator, variable);
}

// The register of the set whose variable has the highest priority, or with a `sign` of -1 the lowest.
static Register find_by_priority(const Allocator *allocator, RegisterSet set, double sign) {
    Register best = NO_REGISTER;
    double best_priority = 0;
    for (Register reg; (reg = take_register(&set));) {
        double priority = sign * keeping_priority(allocator, allocator->file.holders[reg]);
        if (best && priority <= best_priority) continue;
        best = reg;
        best_priority = priority;
    }
    return best;
}

// Returns the free ones among `allowed`, of which there is then at least one.
static RegisterSet make_room(Allocator *allocator, RegisterSet allowed) {
    assert(allowed);
    if (!(allowed & ~allocator->file.occupied)) evict(allocator, find_by_priority(allocator, allowed, -1));
    return allowed & ~allocator->file.occupied;
}

// Loads a variable, or moves it from the register that it has.
static Register bring_into(Allocator *allocator, Register variable, RegisterSet allowed) {
    RegisterSet free = make_room(allocator, allowed & registers_for(allocator, variable_at(allocator, variable)));
    Register reg = choose_register(allocator, variable, free, NO_REGISTER);
    Register old = register_of(allocator, variable);
    bool is_stored = !old || (allocator->file.stored & ONLY(old));
    insert_move(allocator, variable, in_register(reg), place_of(allocator, variable));
    release(allocator, variable);
    occupy_register(allocator, reg, variable, is_stored);
    return reg;
}

// The variables that the current instruction reads for the last time.
typedef struct Dying {
    Register variables[MOST_USES];
    uint32_t count;
} Dying;

static bool is_dying(const Dying *dying, Register variable) {
    for (uint32_t i = 0; i < dying->count; i++)
        if (dying->variables[i] == variable) return true;
    return false;
}

// The first source should have a register, since only the second can be memory. If the instruction overwrites the
// first source, that should also be one that dies here, which saves a copy.
static void commute_if_better(const Allocator *allocator, const Dying *dying) {
    MachineInstruction *instruction = allocator->instruction;
    Operand *operands = instruction->operands;
    if (!instruction->commutes || operands[2].kind != OPERAND_REGISTER) return;
    Register first = register_of(allocator, operands[1].base);
    Register second = register_of(allocator, operands[2].base);
    bool is_better = second && !first;
    if (is_tied(instruction) && first && second && is_dying(dying, operands[2].base))
        is_better = !is_dying(dying, operands[1].base) || second == allocator->intervals[operands[0].base].preferred;
    if (!is_better) return;
    Operand swapped = operands[1];
    operands[1] = operands[2];
    operands[2] = swapped;
    instruction->test ^= 1; // Its negation.
}

// Replaces variables that have no register by their homes, where the instruction can take that.
static void use_homes(const Allocator *allocator) {
    MachineInstruction *instruction = allocator->instruction;
    const Processor *processor = allocator->machine->processor;
    uint32_t capable = processor->memory_capable_operands(instruction);
    for (uint32_t i = 1; i < MOST_OPERANDS; i++) {
        Operand *operand = &instruction->operands[i];
        if (operand->kind != OPERAND_REGISTER || !is_variable(operand->base) || register_of(allocator, operand->base))
            continue;
        Operand home = variable_at(allocator, operand->base)->home;
        if (i == 1 && is_tied(instruction)) {
            *operand = home;
        } else if (instruction->op == MACHINE_KEEP_ALIVE || ((capable >> i & 1) && home.kind == OPERAND_MEMORY)) {
            processor->read_from_home(instruction, i, home);
            return;
        }
    }
}

// Gives registers to the variables in the operands, and returns those registers.
static RegisterSet allocate_sources(Allocator *allocator, RegisterSet blocked) {
    const Constraints *constraints = allocator->instruction->constraints;
    Register *places[MOST_USES];
    uint32_t count = list_uses(allocator->instruction, places) - (constraints ? constraints->input_count : 0);
    RegisterSet sources = 0;
    for (uint32_t i = 0; i < count; i++) sources |= ONLY(register_of(allocator, *places[i]));
    sources &= ~blocked & ~ONLY(NO_REGISTER);
    for (uint32_t i = 0; i < count; i++) {
        Register reg = register_of(allocator, *places[i]);
        if (!(sources & ONLY(reg))) reg = bring_into(allocator, *places[i], ~sources & ~blocked);
        sources |= ONLY(reg);
        *places[i] = reg;
    }
    return sources;
}

// Where a variable may go to survive the current instruction. A cold call never costs the function a push.
static RegisterSet refuges_for(const Allocator *allocator, Register variable) {
    const MachineInstruction *instruction = allocator->instruction;
    const Variable *moved = variable_at(allocator, variable);
    if (moved->is_constant || instruction->op > MACHINE_CALL) return 0;
    RegisterSet free =
        registers_for(allocator, moved) & ~allocator->file.occupied & ~instruction->constraints->clobbers;
    return allocator->block->is_cold ? free & (allocator->machine->registers.caller_saved | allocator->used) : free;
}

// Moves or evicts the live variables that the instruction would clobber, and brings its inputs to their registers.
static void satisfy_constraints(Allocator *allocator, const Dying *dying) {
    const Constraints *constraints = allocator->instruction->constraints;
    ParallelMove move;
    move.targets = 0;
    for (uint32_t i = 0; i < constraints->input_count; i++) {
        Binding input = constraints->inputs[i];
        parallel_move_add(&move, input.reg, place_of(allocator, input.variable),
                          variable_at(allocator, input.variable)->size);
    }
    RegisterSet threatened = allocator->file.occupied & constraints->clobbers;
    for (uint32_t i = 0; i < dying->count; i++) threatened &= ~ONLY(register_of(allocator, dying->variables[i]));
    // A refuge must be free already, so that the old places of the inputs stay good.
    while (threatened) {
        Register reg = find_by_priority(allocator, threatened, 1);
        threatened &= ~ONLY(reg);
        RegisterSet refuges = refuges_for(allocator, allocator->file.holders[reg]);
        if (refuges)
            bring_into(allocator, allocator->file.holders[reg], refuges);
        else
            evict(allocator, reg);
    }
    parallel_move_insert(&move, allocator->machine, allocator->block, allocator->instruction);
}

static void define(Allocator *allocator, Register variable, Register reg) {
    occupy_register(allocator, reg, variable, false);
    StoreSite site = {allocator->block, allocator->instruction, variable, reg};
    PUSH(allocator->machine->arena, &allocator->definitions, site);
}

static void allocate_destination(Allocator *allocator, RegisterSet blocked) {
    MachineInstruction *instruction = allocator->instruction;
    Operand *operands = instruction->operands;
    Register variable = operands[0].base;
    Register suggested = NO_REGISTER;
    if (is_tied(instruction)) {
        // The copy of the first source must not destroy the others.
        if (operands[1].kind == OPERAND_REGISTER) suggested = operands[1].base;
        for (uint32_t i = 2; i < MOST_OPERANDS; i++)
            blocked |= (ONLY(operands[i].base) | ONLY(operands[i].index)) & ~ONLY(suggested);
    }
    RegisterSet free = make_room(allocator, registers_for(allocator, variable_at(allocator, variable)) & ~blocked);
    operands[0].base = choose_register(allocator, variable, free, suggested);
    if (!allocator->intervals[variable].preferred) allocator->intervals[variable].preferred = operands[0].base;
    define(allocator, variable, operands[0].base);
}

static RegisterSet allocate_temporaries(Allocator *allocator, RegisterSet blocked) {
    RegisterSet taken = 0;
    for (uint32_t i = 0; i < allocator->instruction->temporary_count; i++) {
        RegisterSet free =
            make_room(allocator, allocator->machine->registers.by_class[INTEGER_CLASS] & ~blocked & ~taken);
        Register reg = choose_register(allocator, NO_REGISTER, free, NO_REGISTER);
        allocator->instruction->temporaries[i] = (uint8_t)reg;
        taken |= ONLY(reg);
    }
    allocator->used |= taken;
    return taken;
}

static void allocate_instruction(Allocator *allocator) {
    MachineInstruction *instruction = allocator->instruction;
    const Constraints *constraints = instruction->constraints;
    Register *places[MOST_USES];
    Dying dying;
    dying.count = 0;
    for (uint32_t i = list_uses(instruction, places); i-- > 0;)
        if (instruction->last_uses >> i & 1) dying.variables[dying.count++] = *places[i];
    commute_if_better(allocator, &dying);
    use_homes(allocator);
    RegisterSet blocked = constraints ? constraints->clobbers : 0;
    RegisterSet sources = allocate_sources(allocator, blocked);
    if (constraints) satisfy_constraints(allocator, &dying);
    if (instruction->temporary_count) blocked |= sources | allocate_temporaries(allocator, sources);

    for (uint32_t i = 0; i < dying.count; i++) release(allocator, dying.variables[i]);
    dying.count = 0;
    for (uint32_t i = list_results(instruction, places); i-- > 0;)
        if (instruction->unused_results >> i & 1) dying.variables[dying.count++] = *places[i];
    if (instruction->operands[0].kind == OPERAND_REGISTER) allocate_destination(allocator, blocked);
    instruction->live = allocator->file.occupied & ~ONLY(instruction->operands[0].base);
    if (instruction->call_site) note_registers_at_call(allocator->machine, instruction, allocator->file.holders);
    for (uint32_t i = 0; constraints && i < constraints->output_count; i++)
        define(allocator, constraints->outputs[i].variable, constraints->outputs[i].reg);
    for (uint32_t i = 0; i < dying.count; i++) release(allocator, dying.variables[i]);
    if (instruction->op == MACHINE_COPY) instruction->op = MACHINE_MOVE;
}

// Allocates the first instructions of a loop's header, where a signal may stop the thread. One site describes them all,
// so it gathers every register and home that holds a live variable at any of them.
static void allocate_loop_site(Allocator *allocator) {
    FOR_EACH (variable, &allocator->block->live_in) {
        const Variable *live = variable_at(allocator, variable);
        if (!register_of(allocator, variable) || live->is_constant || live->is_live_in_handler)
            note_variable(allocator->machine, allocator->loop_site, variable, NO_REGISTER);
    }
    MachineInstruction *last = NULL;
    for (; fits_loop_site(allocator->machine, allocator->instruction); allocator->instruction = last->next) {
        last = allocator->instruction;
        allocate_instruction(allocator);
    }
    if (last) last->ends_loop_site = true;
    allocator->loop_site = NULL;
}

static void allocate_block(Allocator *allocator, MachineBlock *block) {
    allocator->block = block;
    allocator->loop_site = block->loop_site;
    choose_entry_registers(allocator);
    allocator->entries[block->id] = allocator->file;
    allocator->instruction = block->first;
    if (block->loop_site) allocate_loop_site(allocator);
    for (; allocator->instruction; allocator->instruction = allocator->instruction->next)
        allocate_instruction(allocator);
    allocator->exits[block->id] = allocator->file;
    while (allocator->file.occupied)
        release(allocator, allocator->file.holders[first_register(allocator->file.occupied)]);
}

static bool is_stored_when_defined(const Allocator *allocator, Register variable) {
    const Interval *interval = &allocator->intervals[variable];
    return variable_at(allocator, variable)->is_live_in_handler ||
           interval->definition_weight <= interval->eviction_weight;
}

// A variable is stored either after each definition or at each eviction, whichever runs less often.
static void place_stores(Allocator *allocator) {
    FOR_EACH (site, &allocator->evictions)
        if (is_stored_when_defined(allocator, site.variable)) machine_unlink(site.block, site.instruction);
    FOR_EACH (site, &allocator->definitions) {
        if (!is_stored_when_defined(allocator, site.variable)) continue;
        Variable *variable = variable_at(allocator, site.variable);
        variable->is_spilled = true;
        machine_insert_move(allocator->machine, site.block, site.instruction->next, variable->size, variable->home,
                            in_register(site.reg));
    }
}

void allocate_registers(Machine *machine) {
    Allocator allocator = {.machine = machine,
                           .entries = NEW_ARRAY(machine->arena, RegisterFile, machine->order.count),
                           .exits = NEW_ARRAY(machine->arena, RegisterFile, machine->order.count),
                           .used = machine->has_handlers ? machine->registers.callee_saved : 0};
    build_intervals(&allocator);
    FOR_EACH (block, &machine->order) allocate_block(&allocator, block);
    resolve_edges(&allocator);
    place_stores(&allocator);
    machine->frame.saved = allocator.used & machine->registers.callee_saved;
}
