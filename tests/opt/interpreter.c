#include "tests/opt/interpreter.h"

#include <assert.h>
#include <string.h>

#include "ir/evaluate.h"
#include "opt/common/edit.h"

enum { MOST_SOURCES = 8, GARBAGE = 0xa5 };

typedef struct Frame {
    Machine *machine;
    int64_t *variables;
    uint8_t **slots;
} Frame;

static uint8_t *static_bytes(Machine *machine, const Data *data) {
    if (!map_get(&machine->statics, data->id)) {
        uint8_t *bytes = arena_allocate(machine->arena, data->size);
        if (data->bytes) memcpy(bytes, data->bytes, data->size);
        map_put(machine->arena, &machine->statics, data->id, bytes);
    }
    return map_get(&machine->statics, data->id);
}

static int64_t value_of(const Frame *frame, const Location *value) {
    switch (value->kind) {
    case LOCATION_DATA: return (intptr_t)(static_bytes(frame->machine, value->data) + value->offset);
    case LOCATION_SLOT_ADDRESS: return (intptr_t)(frame->slots[value->slot->id] + value->offset);
    case LOCATION_PARAMETER:
    case LOCATION_LOCAL: return frame->variables[value->id];
    default: return value->integer;
    }
}

static uint8_t *address_of(const Frame *frame, const Location *memory) {
    uint8_t *start = NULL;
    if (memory->base) {
        int64_t base = value_of(frame, memory->base);
        memcpy(&start, &base, sizeof start);
    } else {
        start =
            memory->kind == LOCATION_SLOT ? frame->slots[memory->slot->id] : static_bytes(frame->machine, memory->data);
    }
    return start + memory->offset + (memory->index ? value_of(frame, memory->index) * memory->scale : 0);
}

static int64_t read_operand(const Frame *frame, const Location *operand) {
    if (location_is_value(operand)) return value_of(frame, operand);
    if (!location_is_memory(operand)) return (intptr_t)address_of(frame, operand);
    int64_t bits = 0;
    memcpy(&bits, address_of(frame, operand), storage_size(operand->storage));
    return evaluate_stored(operand->storage, bits);
}

static void write_operand(const Frame *frame, const Location *operand, int64_t value) {
    if (location_is_variable(operand)) {
        frame->variables[operand->id] = value;
    } else {
        memcpy(address_of(frame, operand), &value, storage_size(operand->storage));
    }
}

static bool holds(const Instruction *instruction, const int64_t *sources) {
    return evaluate_condition(instruction->condition, storage_widened(instruction->sources[0]->storage), sources[0],
                              sources[1]);
}

static bool passes_check(const Instruction *check, const int64_t *sources) {
    switch (check->op) {
    case OP_CHECK_NULL:
    case OP_CHECK_DIVISOR: return sources[0] != 0;
    case OP_CHECK_BOUNDS: return (uint64_t)sources[0] < (uint64_t)sources[1];
    case OP_CHECK_QUOTIENT:
        return sources[1] != -1 || sources[0] != (check->sources[0]->storage == STORAGE_I4 ? INT32_MIN : INT64_MIN);
    default: return holds(check, sources);
    }
}

// NOLINTBEGIN(misc-no-recursion): it follows the calls of the program.

static void call(const Frame *frame, const Instruction *instruction, const int64_t *sources) {
    Machine *machine = frame->machine;
    int64_t results[MOST_RESULTS] = {0};
    if (instruction->method->body) {
        interpret(machine, instruction->method->body, sources, results);
    } else {
        for (uint32_t i = 0; i < instruction->source_count; i++)
            machine->log = hash_combine(machine->log + 1, (uint64_t)sources[i]);
    }
    for (uint32_t i = 0; i < instruction_result_count(instruction) && !machine->exception; i++)
        write_operand(frame, instruction_result(instruction, i), results[i]);
}

static void execute(const Frame *frame, const Instruction *instruction, const int64_t *sources) {
    Machine *machine = frame->machine;
    const Location *destination = instruction->destination;
    int64_t result = 0;
    switch (instruction->op) {
    case OP_NOP: return;
    case OP_CALL: call(frame, instruction, sources); return;
    case OP_CLEAR: memset(address_of(frame, destination), 0, location_size(destination)); return;
    case OP_CHECK_NULL:
    case OP_CHECK_BOUNDS:
    case OP_CHECK_DIVISOR:
    case OP_CHECK_QUOTIENT:
    case OP_CHECK_OVERFLOW: machine->exception = passes_check(instruction, sources) ? 0 : instruction->op; return;
    case OP_MOVE:
        if (destination->storage == STORAGE_STRUCT) {
            memmove(address_of(frame, destination), address_of(frame, instruction->sources[0]),
                    location_size(destination));
            return;
        }
        result = sources[0];
        break;
    case OP_COMPARE: result = holds(instruction, sources); break;
    case OP_SELECT: result = sources[holds(instruction, sources) ? 2 : 3]; break;
    case OP_NEW: result = (intptr_t)arena_allocate(machine->arena, instruction->type->instance_size); break;
    default:
        if (!evaluate(instruction->op, storage_widened(destination->storage),
                      storage_widened(instruction->sources[0]->storage), sources, &result)) {
            assert(opcode_effects(instruction->op) & MAY_THROW);
            machine->exception = OP_CHECK_OVERFLOW;
            return;
        }
    }
    write_operand(frame, destination, result);
}

static Instruction *run_phis(const Frame *frame, const Block *block, const Block *from) {
    VECTOR(int64_t) values = {0};
    Instruction *phi = block->first;
    for (; phi->op == OP_PHI; phi = phi->next)
        PUSH(frame->machine->arena, &values, value_of(frame, *phi_source(phi, from)));
    phi = block->first;
    FOR_EACH (value, &values) {
        write_operand(frame, phi->destination, value);
        phi = phi->next;
    }
    return phi;
}

// Returns the next block, or null after a return or an exception.
static const Block *run_block(const Frame *frame, const Block *block, const Block *from, int64_t *results) {
    Machine *machine = frame->machine;
    for (const Instruction *instruction = run_phis(frame, block, from);; instruction = instruction->next) {
        int64_t sources[MOST_SOURCES] = {0};
        for (uint32_t i = 0; i < instruction->source_count; i++)
            sources[i] = read_operand(frame, instruction->sources[i]);
        Block *const *successors = block->successors.items;
        assert(instruction->op != OP_UNREACHABLE);
        switch (instruction->op) {
        case OP_JUMP: return successors[0];
        case OP_BRANCH: return successors[!holds(instruction, sources)];
        case OP_SWITCH: return successors[(uint64_t)sources[0] < block->successors.count - 1 ? sources[0] + 1 : 0];
        case OP_RETURN: memcpy(results, sources, instruction->source_count * sizeof *sources); return NULL;
        case OP_THROW: machine->exception = OP_THROW; return NULL;
        case OP_RESUME: machine->exception = sources[0]; return NULL;
        case OP_CATCH:
            for (uint32_t i = 0; i < instruction_result_count(instruction); i++)
                write_operand(frame, instruction_result(instruction, i), machine->exception);
            machine->exception = 0;
            break;
        default: execute(frame, instruction, sources);
        }
        if (machine->exception) return NULL;
    }
}

void interpret(Machine *machine, const Function *function, const int64_t *arguments, int64_t *results) {
    Frame frame = {machine, NEW_ARRAY(machine->arena, int64_t, function->variable_count),
                   NEW_ARRAY(machine->arena, uint8_t *, function->slots.count)};
    FOR_EACH (slot, &function->slots)
        frame.slots[slot->id] = memset(arena_allocate(machine->arena, slot->size), GARBAGE, slot->size);
    FOR_EACH (parameter, &function->parameters) frame.variables[parameter->id] = arguments[parameter_index];
    const Block *from = NULL;
    for (const Block *block = function->blocks.items[0]; block;) {
        const Block *next = run_block(&frame, block, from, results);
        from = block;
        block = machine->exception && block->handler ? block->handler->entry : next;
    }
}

// NOLINTEND(misc-no-recursion)
