// Selects what follows the calling convention of abi/thread.h: parameters, calls, returns, throws and allocation.
#include "abi/thread.h"
#include "backend/x86/privileged.h"
#include "backend/x86/selection.h"

static const Register argument_registers[] = {RDI, RSI, RDX, RCX, R8, R9};
static const Register result_registers[MOST_RESULTS] = {RAX, RDX, RCX, R8};
enum { FLOAT_ARGUMENT_COUNT = 8 };

// How many registers of each class, and how many bytes of the stack, have been handed out so far.
typedef struct Convention {
    uint32_t integer_count, float_count, stack_size;
} Convention;

static uint32_t size_on_stack(Storage storage) { return storage_is_vector(storage) ? storage_size(storage) : 8; }

// Returns NO_REGISTER for an argument that goes on the stack. It then takes the last bytes of `stack_size`.
static Register next_argument(Convention *convention, Storage storage) {
    if (storage_is_float(storage)) {
        if (convention->float_count < FLOAT_ARGUMENT_COUNT) return XMM0 + convention->float_count++;
    } else if (convention->integer_count < COUNT_OF(argument_registers)) {
        return argument_registers[convention->integer_count++];
    }
    convention->stack_size += size_on_stack(storage);
    return NO_REGISTER;
}

static Register next_result(Convention *convention, Storage storage) {
    return storage_is_float(storage) ? XMM0 + convention->float_count++ : result_registers[convention->integer_count++];
}

static Operand incoming_argument(const Convention *convention, const Location *argument) {
    int32_t offset = (int32_t)(convention->stack_size - size_on_stack(argument->storage));
    return (Operand){.kind = OPERAND_MEMORY, .anchor = ANCHOR_ARGUMENTS, .offset = offset};
}

static bool has_tail_call(const Function *function) {
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->is_tail_call) return true;
    return false;
}

// A parameter on the stack is at home there, unless a tail call may overwrite it.
void locate_parameters(Selection *selection) {
    Machine *machine = selection->machine;
    Convention convention = {0};
    bool may_be_overwritten = false;
    FOR_EACH (parameter, &machine->function->parameters) {
        if (next_argument(&convention, parameter->storage)) continue;
        if (convention.stack_size == size_on_stack(parameter->storage))
            may_be_overwritten = has_tail_call(machine->function);
        if (may_be_overwritten) continue;
        Register reg = variable_operand(selection, parameter).base;
        Variable *variable = variable_of(machine, reg);
        variable->is_constant = true;
        variable->home = incoming_argument(&convention, parameter);
        variable->block = machine->order.items[0];
    }
    selection->incoming_size =
        convention.stack_size > machine->link.tail_call_room ? convention.stack_size : machine->link.tail_call_room;
}

static bool must_clean(const Selection *selection, const Location *variable) {
    return location_is_variable(variable) && selection->values[variable->id].needs_clean_top;
}

// Gives the variables the outputs of the latest instruction.
static void receive(Selection *selection, uint32_t count, const Location *const *variables, const Register *registers) {
    Operand outputs[MOST_BINDINGS];
    for (uint32_t i = 0; i < count; i++) {
        outputs[i] = bind_output(selection, value_storage(variables[i]), registers[i]);
        if (!location_is_variable(variables[i]) || must_clean(selection, variables[i])) continue;
        assign_result(selection, variables[i], outputs[i]);
        outputs[i] = NO_OPERAND;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!outputs[i].kind) continue;
        if (must_clean(selection, variables[i])) outputs[i] = load_from(selection, STORAGE_I4, outputs[i]);
        assign_result(selection, variables[i], outputs[i]);
    }
}

static MachineInstruction *add_bare(Selection *selection, MachineOp op, Operand source) {
    return add_machine(selection, op, X86_CALL, 8, NO_OPERAND, source, NO_OPERAND);
}

void select_entry(Selection *selection) {
    const LocationList *parameters = &selection->machine->function->parameters;
    const Location *variables[MOST_BINDINGS];
    Register registers[MOST_BINDINGS];
    uint32_t count = 0;
    Convention convention = {0};
    FOR_EACH (parameter, parameters) {
        variables[count] = parameter;
        registers[count] = next_argument(&convention, parameter->storage);
        if (registers[count] && selection->values[parameter->id].reg) count++;
    }
    add_bare(selection, MACHINE_ENTRY, NO_OPERAND);
    receive(selection, count, variables, registers);
    convention = (Convention){0};
    FOR_EACH (parameter, parameters) {
        Register reg = selection->values[parameter->id].reg;
        if (!next_argument(&convention, parameter->storage) && reg &&
            !variable_of(selection->machine, reg)->is_constant)
            assign_result(selection, parameter,
                          load_from(selection, parameter->storage, incoming_argument(&convention, parameter)));
    }
}

static uint32_t result_count(const Instruction *instruction) {
    return instruction->destination ? 1 + instruction->extra_result_count : 0;
}

static const Location *result_at(const Instruction *instruction, uint32_t index) {
    return index ? instruction->extra_results[index - 1] : instruction->destination;
}

static void receive_results(Selection *selection) {
    const Location *variables[MOST_RESULTS];
    Register registers[MOST_RESULTS];
    Convention convention = {0};
    uint32_t count = result_count(selection->instruction);
    for (uint32_t i = 0; i < count; i++) {
        variables[i] = result_at(selection->instruction, i);
        registers[i] = next_result(&convention, variables[i]->storage);
    }
    receive(selection, count, variables, registers);
}

void select_catch(Selection *selection) {
    add_bare(selection, MACHINE_CATCH, NO_OPERAND);
    receive_results(selection);
}

static uint32_t argument_count(const Instruction *call) { return call->source_count - (call->op == OP_CALL_INDIRECT); }

static const Instruction *next_real_instruction(const Instruction *instruction) {
    do instruction = instruction->next;
    while (instruction->op == OP_NOP);
    return instruction;
}

static uint32_t stack_for(Location *const *arguments, uint32_t count) {
    Convention convention = {0};
    for (uint32_t i = 0; i < count; i++) next_argument(&convention, arguments[i]->storage);
    return convention.stack_size;
}

uint32_t tail_call_room(const MethodList *methods) {
    uint32_t room = 0;
    FOR_EACH (method, methods) {
        const LocationList *parameters = &method->body->parameters;
        FOR_EACH (block, &method->body->blocks) {
            if (block->last->op != OP_RETURN) continue;
            const Instruction *call = block->last->previous;
            while (call && call->op == OP_NOP) call = call->previous;
            uint32_t size = call && call->is_tail_call ? stack_for(call->sources, argument_count(call)) : 0;
            if (size > room && size > stack_for(parameters->items, parameters->count)) room = size;
        }
    }
    return room;
}

// The caller pops arguments, so the callee's must fit where this function's are.
static bool can_reuse_frame(const Selection *selection, const Instruction *call) {
    const Instruction *next = next_real_instruction(call);
    if (!call->is_tail_call || call->block->handler || next->op != OP_RETURN || next->source_count > result_count(call))
        return false;
    for (uint32_t i = 0; i < next->source_count; i++)
        if (next->sources[i] != result_at(call, i)) return false;
    for (uint32_t i = 0; i < argument_count(call); i++)
        if (call->sources[i]->kind == LOCATION_SLOT_ADDRESS) return false;
    return stack_for(call->sources, argument_count(call)) <= selection->incoming_size;
}

static MachineOp call_op(const Selection *selection, const Instruction *call) {
    if (next_real_instruction(call)->op == OP_UNREACHABLE) return MACHINE_FINAL_CALL;
    return can_reuse_frame(selection, call) ? MACHINE_TAIL_CALL : MACHINE_CALL;
}

bool call_ends_block(const Selection *selection, const Instruction *call) {
    return call_op(selection, call) != MACHINE_CALL;
}

static uint32_t slot_for(const Selection *selection, const Method *method) {
    return selection->machine->link.selector_slots[method->id];
}

static Operand method_entry(const Selection *selection, const Method *method, Register descriptor) {
    uint32_t slot = slot_for(selection, method);
    return memory_at(descriptor, (int32_t)(offsetof(TypeDescriptor, methods) + sizeof(void *) * slot));
}

static void pass_on_stack(Selection *selection, const Location *argument, const Convention *convention, MachineOp op) {
    Frame *frame = &selection->machine->frame;
    Operand place = incoming_argument(convention, argument);
    if (op != MACHINE_TAIL_CALL) {
        place = memory_at(RSP, place.offset);
        if (convention->stack_size > frame->outgoing_size) frame->outgoing_size = convention->stack_size;
    }
    Operand value = source_operand(selection, argument, OR_IMMEDIATE);
    add_machine(selection, MACHINE_PLAIN, storage_is_float(argument->storage) ? X86_FLOAT_MOVE : X86_MOV,
                value_size(argument), place, value, NO_OPERAND);
}

static Operand call_target(Selection *selection, const Instruction *call) {
    if (call->op == OP_CALL_INDIRECT) return in_register(RAX);
    bool is_virtual = call->op == OP_CALL_VIRTUAL;
    if (is_virtual && slot_for(selection, call->method) != NO_SLOT) return method_entry(selection, call->method, RAX);
    Fixup target = is_virtual ? (Fixup){.kind = FIXUP_HELPER, .helper = HELPER_DISPATCH}
                              : (Fixup){.kind = FIXUP_METHOD, .is_call = true, .method = call->method};
    return address_of(symbol_memory(selection->machine, target, 0));
}

void select_call(Selection *selection) {
    if (select_privileged(selection)) return;
    const Instruction *call = selection->instruction;
    MachineOp op = call_op(selection, call);
    Machine *machine = selection->machine;
    if (op != MACHINE_TAIL_CALL && machine->frame.outgoing_size < machine->link.tail_call_room)
        machine->frame.outgoing_size = machine->link.tail_call_room;
    Binding inputs[MOST_BINDINGS];
    uint32_t input_count = 0;
    Convention convention = {0};
    for (uint32_t i = 0; i < call->source_count; i++) {
        Register reg = i < argument_count(call) ? next_argument(&convention, call->sources[i]->storage) : RAX;
        if (reg)
            inputs[input_count++] = (Binding){source_operand(selection, call->sources[i], 0).base, reg};
        else
            pass_on_stack(selection, call->sources[i], &convention, op);
    }
    add_bare(selection, op, call_target(selection, call));
    if (call->op == OP_CALL_VIRTUAL && machine->function->program->is_open)
        selection->last->operands[2] = immediate(machine->link.selector_numbers[call->method->id]);
    add_clobbers(selection, CALLER_SAVED);
    for (uint32_t i = 0; i < input_count; i++) bind_input(selection, in_register(inputs[i].variable), inputs[i].reg);
    if (op == MACHINE_CALL) receive_results(selection);
}

static void load_sources(Selection *selection, Operand operands[MOST_RESULTS]) {
    for (uint32_t i = 0; i < selection->instruction->source_count; i++)
        operands[i] = source_operand(selection, selection->instruction->sources[i], 0);
}

void select_return(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    Operand results[MOST_RESULTS];
    load_sources(selection, results);
    add_bare(selection, MACHINE_RETURN, NO_OPERAND);
    Convention convention = {0};
    for (uint32_t i = 0; i < instruction->source_count; i++)
        bind_input(selection, results[i], next_result(&convention, instruction->sources[i]->storage));
}

void call_helper(Selection *selection, Helper helper, uint32_t count, const Operand *arguments) {
    Operand target = symbol_memory(selection->machine, (Fixup){.kind = FIXUP_HELPER, .helper = helper}, 0);
    add_bare(selection, helper >= HELPER_THROW ? MACHINE_FINAL_CALL : MACHINE_CALL, address_of(target));
    add_clobbers(selection, CALLER_SAVED);
    for (uint32_t i = 0; i < count; i++) bind_input(selection, arguments[i], argument_registers[i]);
}

// In an open program a slot may hold what only a call can use.
Operand select_virtual_function(Selection *selection, Operand descriptor) {
    const Method *method = selection->instruction->method;
    const Machine *machine = selection->machine;
    if (!machine->function->program->is_open)
        return load_from(selection, STORAGE_I8, method_entry(selection, method, descriptor.base));
    // Where the image takes no address from a slot, that may hold another method with equal code.
    uint32_t slot = machine->function->program->is_complete ? slot_for(selection, method) : NO_SLOT;
    Operand arguments[] = {descriptor,
                           integer_operand(selection, STORAGE_I4, (int32_t)machine->link.selector_numbers[method->id]),
                           integer_operand(selection, STORAGE_I4, (int32_t)slot)};
    call_helper(selection, HELPER_FIND_METHOD, COUNT_OF(arguments), arguments);
    return bind_output(selection, STORAGE_I8, RAX);
}

void select_throw(Selection *selection) {
    static const Helper helpers[] = {[OP_THROW] = HELPER_THROW,
                                     [OP_RETHROW] = HELPER_RETHROW,
                                     [OP_RESUME] = HELPER_RESUME,
                                     [OP_UNSUPPORTED] = HELPER_THROW_UNSUPPORTED};
    Operand arguments[MOST_RESULTS];
    load_sources(selection, arguments);
    call_helper(selection, helpers[selection->instruction->op], selection->instruction->source_count, arguments);
}

static Operand allocate_by_helper(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    Operand arguments[2] = {type_operand(selection, instruction->type)};
    if (instruction->source_count) arguments[1] = source_operand(selection, instruction->sources[0], 0);
    call_helper(selection, instruction->source_count ? HELPER_NEW_VECTOR : HELPER_NEW_OBJECT,
                1 + instruction->source_count, arguments);
    return bind_output(selection, STORAGE_REF, RAX);
}

static Operand allocate_inline(Selection *selection, MachineOp op, Operand a, Operand b) {
    Operand object = compute(selection, op, X86_MOV, STORAGE_REF, a, b);
    selection->last->type = selection->instruction->type;
    selection->last->temporary_count = op == MACHINE_NEW ? 1 : 2;
    return object;
}

Operand select_allocation(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    const Type *type = instruction->type;
    if (selection->block->is_cold || selection->machine->prefers_size || (type->flags & TYPE_HAS_FINALIZER))
        return allocate_by_helper(selection);
    if (instruction->op == OP_NEW) {
        if (type->instance_size > LARGEST_INLINE_ALLOCATION) return allocate_by_helper(selection);
        return allocate_inline(selection, MACHINE_NEW, immediate(type->instance_size), NO_OPERAND);
    }
    const Location *length = instruction->sources[0];
    bool is_string = !type_is_array(type);
    uint32_t base_size = is_string ? STRING_DATA_OFFSET + sizeof(uint16_t) : VECTOR_DATA_OFFSET;
    uint32_t element_size = sizeof(uint16_t);
    if (!is_string)
        element_size =
            type->element->storage == STORAGE_STRUCT ? type->element->size : storage_size(type->element->storage);
    if (!element_size) return allocate_by_helper(selection);
    if (length->kind == LOCATION_INTEGER) {
        if ((uint64_t)length->integer > (LARGEST_INLINE_ALLOCATION - base_size) / element_size)
            return allocate_by_helper(selection);
        int64_t size = (int64_t)align_up(base_size + (uint64_t)length->integer * element_size, 8);
        return allocate_inline(selection, MACHINE_NEW, immediate(size), immediate(length->integer));
    }
    Operand vector =
        allocate_inline(selection, MACHINE_NEW_VECTOR, source_operand(selection, length, 0), immediate(element_size));
    selection->last->operands[3] = immediate(base_size);
    return vector;
}
