// The tools of instruction selection: making instructions, and turning values into operands.
#include "backend/x86/selection.h"

#include <assert.h>
#include <string.h>

MachineInstruction *add_machine(Selection *selection, MachineOp op, Mnemonic mnemonic, uint32_t size, Operand to,
                                Operand a, Operand b) {
    MachineInstruction *instruction = machine_insert(selection->machine, selection->block, selection->position, op);
    instruction->mnemonic = mnemonic;
    instruction->size = (uint8_t)size;
    instruction->operands[0] = to;
    instruction->operands[1] = a;
    instruction->operands[2] = b;
    instruction->site = selection->instruction ? selection->instruction->site : NULL;
    instruction->origin = selection->instruction;
    if (to.kind == OPERAND_REGISTER) variable_of(selection->machine, to.base)->block = selection->block;
    selection->last = instruction;
    return instruction;
}

Operand new_temporary(Selection *selection, Storage storage) {
    Register reg = new_variable(selection->machine, storage_is_float(storage), storage_size(storage));
    Variable *variable = variable_of(selection->machine, reg);
    variable->is_temporary = true;
    variable->is_object = storage == STORAGE_REF;
    variable->block = selection->block;
    return in_register(reg);
}

Operand compute(Selection *selection, MachineOp op, Mnemonic mnemonic, Storage storage, Operand a, Operand b) {
    Operand result = new_temporary(selection, storage);
    add_machine(selection, op, mnemonic, storage_size(storage), result, a, b);
    return result;
}

void add_clobbers(Selection *selection, RegisterSet clobbers) {
    MachineInstruction *instruction = selection->last;
    if (!instruction->constraints) instruction->constraints = NEW(selection->machine->arena, Constraints);
    instruction->constraints->clobbers |= clobbers;
}

void bind_input(Selection *selection, Operand variable, Register reg) {
    add_clobbers(selection, ONLY(reg));
    Constraints *constraints = selection->last->constraints;
    constraints->inputs[constraints->input_count++] = (Binding){variable.base, reg};
}

Operand bind_output(Selection *selection, Storage storage, Register reg) {
    add_clobbers(selection, ONLY(reg));
    Operand result = new_temporary(selection, storage);
    Constraints *constraints = selection->last->constraints;
    constraints->outputs[constraints->output_count++] = (Binding){result.base, reg};
    return result;
}

void keep_flags(Selection *selection) { selection->last->keeps_flags = true; }

Operand variable_operand(Selection *selection, const Location *variable) {
    Value *value = &selection->values[variable->id];
    if (!value->reg) {
        value->reg = new_variable(selection->machine, storage_is_float(variable->storage), value_size(variable));
        variable_of(selection->machine, value->reg)->origin = variable;
        variable_of(selection->machine, value->reg)->is_object = variable->storage == STORAGE_REF;
    }
    return in_register(value->reg);
}

Operand constant_operand(Selection *selection, bool is_float, uint32_t size, Operand home) {
    Machine *machine = selection->machine;
    const MachineLoop *loop = selection->block->is_cold ? NULL : selection->block->loop;
    uint64_t key[3 + COUNT_OF(home.symbol->constant)] = {
        (uintptr_t)loop, size << 24 | is_float << 16 | home.kind << 8 | home.anchor, (uint64_t)home.offset,
        home.anchor == ANCHOR_SYMBOL ? home.symbol->constant[0] : (uint64_t)home.immediate};
    if (home.anchor == ANCHOR_SYMBOL) memcpy(key + 3, home.symbol->constant, home.symbol->constant_size);
    const Register *known = loop ? bytes_map_get(&selection->loop_constants, key, sizeof key) : NULL;
    if (known) return in_register(*known);
    Register reg = new_variable(machine, is_float, size);
    Variable *variable = variable_of(machine, reg);
    variable->is_constant = true;
    variable->home = home;
    variable->block = selection->block;
    if (loop) {
        variable->block = machine_block(machine, graph_node(machine->graph, loop->header->block)->dominator);
        bytes_map_put(machine->arena, &selection->loop_constants, key, sizeof key,
                      arena_copy(machine->arena, &reg, sizeof reg));
    }
    return in_register(reg);
}

Operand integer_operand(Selection *selection, Storage storage, int64_t value) {
    return constant_operand(selection, false, storage_size(storage), immediate(value));
}

Operand vector_constant_operand(Selection *selection, Storage storage, VectorBits bits) {
    uint32_t size = storage_size(storage);
    Fixup constant = {.kind = FIXUP_CONSTANT, .constant_size = size < 16 ? 16 : size};
    memcpy(constant.constant, bits.words, constant.constant_size);
    uint64_t any = 0;
    uint64_t all = UINT64_MAX;
    for (uint32_t i = 0; i < constant.constant_size / 8; i++) {
        any |= bits.words[i];
        all &= bits.words[i];
    }
    Operand home = !any || all == UINT64_MAX ? immediate((int64_t)all) : symbol_memory(selection->machine, constant, 0);
    return constant_operand(selection, true, size, home);
}

Operand float_operand(Selection *selection, Storage storage, int64_t bits) {
    return vector_constant_operand(selection, storage, constant_bits(&(Location){.storage = storage, .integer = bits}));
}

static Operand address_operand(Selection *selection, Fixup symbol, int32_t offset) {
    return constant_operand(selection, false, 8, address_of(symbol_memory(selection->machine, symbol, offset)));
}

Operand type_operand(Selection *selection, Type *type) {
    return address_operand(selection, (Fixup){.kind = FIXUP_TYPE, .type = type}, 0);
}

Operand source_operand(Selection *selection, const Location *source, uint32_t forms) {
    switch (source->kind) {
    case LOCATION_INTEGER:
        if ((forms & OR_IMMEDIATE) && is_immediate(source)) return immediate(source->integer);
        return integer_operand(selection, value_storage(source), source->integer);
    case LOCATION_FLOAT: return float_operand(selection, source->storage, source->integer);
    case LOCATION_TYPE: return type_operand(selection, source->handle);
    case LOCATION_FUNCTION:
        return address_operand(selection, (Fixup){.kind = FIXUP_METHOD, .method = source->method}, 0);
    case LOCATION_DATA:
        return address_operand(selection, (Fixup){.kind = FIXUP_DATA, .data = source->data}, source->offset);
    case LOCATION_SLOT_ADDRESS: {
        Operand home = {.kind = OPERAND_ADDRESS, .anchor = ANCHOR_SLOT, .slot = source->slot, .offset = source->offset};
        return constant_operand(selection, false, 8, home);
    }
    case LOCATION_PARAMETER:
    case LOCATION_LOCAL: {
        VectorBits bits;
        if (storage_is_vector(source->storage) && is_constant_vector(selection->definitions[source->id], &bits))
            return vector_constant_operand(selection, source->storage, bits);
        return variable_operand(selection, source);
    }
    case LOCATION_FIELD_ADDRESS:
    case LOCATION_ELEMENT_ADDRESS:
        return compute(selection, MACHINE_PLAIN, X86_LEA, STORAGE_BYREF, memory_operand(selection, source), NO_OPERAND);
    default: break;
    }
    assert(source->storage != STORAGE_STRUCT);
    Operand memory = memory_operand(selection, source);
    return (forms & OR_MEMORY) && !is_narrow(source) ? memory : load_from(selection, source->storage, memory);
}

static bool reads_memory(const Instruction *instruction) {
    for (uint32_t i = 0; i < instruction->source_count; i++)
        if (location_is_memory(instruction->sources[i])) return true;
    return false;
}

const Instruction *look_through(const Selection *selection, const Location *value) {
    const Instruction *definition = location_is_variable(value) ? selection->definitions[value->id] : NULL;
    if (!definition || definition->op == OP_PHI || reads_memory(definition)) return NULL;
    // Work that was moved out of a loop stays out.
    if (machine_block(selection->machine, definition->block)->loop != selection->block->loop) return NULL;
    const Value *known = &selection->values[value->id];
    return known->use_count == 1 || known->use_count == known->base_use_count ? definition : NULL;
}

const Instruction *look_through_loads(const Selection *selection, const Location *value) {
    if (!location_is_variable(value) || selection->values[value->id].use_count != 1) return NULL;
    const Instruction *previous = selection->instruction->previous;
    while (previous && previous->op == OP_NOP) previous = previous->previous;
    return previous && previous->destination == value ? previous : look_through(selection, value);
}

void absorb(Selection *selection, const Location *value) { selection->values[value->id].is_absorbed = true; }
