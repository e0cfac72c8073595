// Addressing modes: gathers additions, shifts and address computations into base + index * scale + offset.
#include "backend/x86/selection.h"

#include <stdlib.h>

// Larger offsets stay in registers, so that adding a frame offset or the distance to a symbol cannot overflow.
enum { LARGEST_FOLDED_OFFSET = 1 << 28, MOST_FOLDS = 4 };

typedef struct Sum {
    const Location *base, *index;
    uint32_t scale;
    int64_t offset;
    uint32_t size; // Of the arithmetic.
    uint32_t fold_count;
} Sum;

static bool is_scale(int64_t factor) { return factor == 1 || factor == 2 || factor == 4 || factor == 8; }

static bool add_offset(Sum *sum, const Location *constant, int64_t factor) {
    if (!is_immediate(constant)) return false;
    int64_t offset = sum->offset + constant->integer * factor;
    if (offset > LARGEST_FOLDED_OFFSET || offset < -LARGEST_FOLDED_OFFSET) return false;
    sum->offset = offset;
    return true;
}

// What the instruction multiplies its first source by, if that is a scale. Else zero.
static uint32_t scale_of(const Instruction *instruction) {
    if (!instruction || (instruction->op != OP_SHL && instruction->op != OP_MUL) ||
        !is_immediate(instruction->sources[1]))
        return 0;
    int64_t amount = instruction->sources[1]->integer;
    if (instruction->op == OP_SHL) return amount >= 0 && amount <= 3 ? 1U << amount : 0;
    return is_scale(amount) ? (uint32_t)amount : 0;
}

static void set_terms(const Selection *selection, Sum *sum, const Location *a, const Location *b) {
    bool is_swapped = scale_of(look_through(selection, a)) || b->kind == LOCATION_SLOT_ADDRESS;
    sum->base = is_swapped ? b : a;
    sum->index = is_swapped ? a : b;
    sum->scale = 1;
}

static bool fold_address(Sum *sum, const Location *address) {
    if (address->kind < LOCATION_FIELD_ADDRESS || (address->index && sum->index)) return false;
    if (!add_offset(sum, &(Location){.kind = LOCATION_INTEGER, .integer = address->offset}, 1)) return false;
    sum->base = address->base;
    if (address->index) {
        sum->index = address->index;
        sum->scale = address->scale;
    }
    return true;
}

static bool fold_base(const Selection *selection, Sum *sum) {
    const Instruction *definition = sum->base ? look_through(selection, sum->base) : NULL;
    if (!definition) return false;
    Location *const *sources = definition->sources;
    if (definition->op == OP_MOVE) {
        // Scaling by a multiplication is done once, for all the uses.
        bool is_cheap = !sources[0]->index || is_scale(sources[0]->scale);
        return is_cheap && fold_address(sum, sources[0]);
    }
    if (definition->op != OP_ADD && definition->op != OP_SUB) return false;
    if (add_offset(sum, sources[1], definition->op == OP_ADD ? 1 : -1)) {
        sum->base = sources[0];
        return true;
    }
    if (definition->op == OP_SUB || sum->index) return false;
    set_terms(selection, sum, sources[0], sources[1]);
    return true;
}

static bool fold_index(const Selection *selection, Sum *sum) {
    if (!sum->index) return false;
    if (add_offset(sum, sum->index, sum->scale)) {
        sum->index = NULL;
        return true;
    }
    // A 32-bit index is never negative, but the terms of its sum may be, so they do not fold into a 64-bit address.
    const Instruction *definition = value_size(sum->index) == sum->size ? look_through(selection, sum->index) : NULL;
    if (!definition) return false;
    if (is_scale((int64_t)scale_of(definition) * sum->scale))
        sum->scale *= scale_of(definition);
    else if (definition->op != OP_EXTEND_U4 &&
             (definition->op != OP_ADD || !add_offset(sum, definition->sources[1], sum->scale)))
        return false;
    sum->index = definition->sources[0];
    return true;
}

static void fold(const Selection *selection, Sum *sum) {
    while (sum->fold_count < MOST_FOLDS && (fold_index(selection, sum) || fold_base(selection, sum))) sum->fold_count++;
}

Operand multiply_by_constant(Selection *selection, Storage storage, Operand value, int32_t factor) {
    if (value.kind == OPERAND_REGISTER && factor > 1) {
        int32_t shift = __builtin_ctz((uint32_t)factor);
        int32_t odd = factor >> shift;
        if (odd == 1 || (!shift && is_scale(odd - 1))) {
            if (odd == 1) return compute(selection, MACHINE_TIED, X86_SHL, storage, value, immediate(shift));
            Operand sum = memory_indexed(value.base, value.base, (uint32_t)odd - 1, 0);
            return compute(selection, MACHINE_PLAIN, X86_LEA, storage, sum, NO_OPERAND);
        }
    }
    return compute(selection, MACHINE_PLAIN, X86_IMUL_IMMEDIATE, storage, value, immediate(factor));
}

static Operand multiply_index(Selection *selection, const Location *index, uint32_t factor) {
    Operand value = source_operand(selection, index, 0);
    if (is_scale(factor - 1)) {
        Operand sum = memory_indexed(value.base, value.base, factor - 1, 0);
        return compute(selection, MACHINE_PLAIN, X86_LEA, STORAGE_I8, sum, NO_OPERAND);
    }
    if (value_size(index) == 4) { // Its home has only four bytes to read.
        value = compute(selection, MACHINE_COPY, X86_MOV, STORAGE_I8, value, NO_OPERAND);
        selection->last->size = 4;
    }
    return multiply_by_constant(selection, STORAGE_I8, value, (int32_t)factor);
}

// Removes a later multiplication of the same index, if one at the current instruction can serve in its place.
static bool take_over(Selection *selection, const ScaledIndex *later) {
    Machine *machine = selection->machine;
    MachineBlock *block = variable_of(machine, later->product.base)->block;
    if (block->loop != selection->block->loop || block->is_cold != selection->block->is_cold ||
        !block_dominates(machine->graph, selection->block->block, block->block))
        return false;
    for (MachineInstruction *step = later->first, *next, *end = later->last->next; step != end; step = next) {
        next = step->next;
        if (selection->position == step) selection->position = next;
        machine_unlink(block, step);
    }
    return true;
}

// The accesses to the fields of one element share a multiplication, which moves up to the first of them.
static Operand scale_index(Selection *selection, const Location *index, uint32_t factor) {
    if (factor == 1) return source_operand(selection, index, 0);
    if (!location_is_variable(index)) return multiply_index(selection, index, factor);
    ScaledIndex **known = &selection->values[index->id].scaled;
    if (!*known) *known = NEW(selection->machine->arena, ScaledIndex);
    bool is_same = (*known)->factor == factor;
    if (is_same && (*known)->user == selection->instruction) return (*known)->product;
    bool is_shared = is_same && take_over(selection, *known);
    const MachineInstruction *before = selection->last;
    Operand product = multiply_index(selection, index, factor);
    if (is_shared) {
        product = selection->last->operands[0] = (*known)->product;
        variable_of(selection->machine, product.base)->block = selection->block;
    }
    MachineInstruction *first = before ? before->next : selection->block->first;
    **known = (ScaledIndex){factor, product, first, selection->last, selection->instruction};
    return product;
}

static void set_index(Selection *selection, Operand *memory, const Sum *sum) {
    uint32_t scale = 8;
    while (sum->scale % scale) scale /= 2;
    memory->index = scale_index(selection, sum->index, sum->scale / scale).base;
    memory->scale = (uint8_t)scale;
}

// After `next = add pointer, 4`, an access to [pointer + 4] goes through `next`, so that the two can share a register.
static void follow_step(const Selection *selection, Sum *sum) {
    const Instruction *step = location_is_variable(sum->base) ? selection->values[sum->base->id].step : NULL;
    if (!step || sum->index || selection->values[step->destination->id].is_selected ||
        !block_dominates(selection->machine->graph, step->block, selection->block->block))
        return;
    int64_t stride = step->sources[1]->integer;
    // Only within the element that `next` points to, which therefore keeps the object alive.
    if (sum->offset < stride || sum->offset - stride >= llabs(stride)) return;
    sum->base = step->destination;
    sum->offset -= stride;
}

static Operand finish_sum(Selection *selection, const Sum *sum) {
    const Location *base = sum->base;
    const Instruction *definition = location_is_variable(base) ? selection->definitions[base->id] : NULL;
    Operand memory = {.kind = OPERAND_MEMORY, .offset = (int32_t)sum->offset};
    if (base->kind == LOCATION_SLOT_ADDRESS) {
        memory.anchor = ANCHOR_SLOT;
        memory.slot = base->slot;
        memory.offset += base->offset;
    } else if (base->kind == LOCATION_DATA && !sum->index) {
        Fixup symbol = {.kind = FIXUP_DATA, .data = base->data};
        memory = symbol_memory(selection->machine, symbol, memory.offset + base->offset);
    } else if (base->kind == LOCATION_TYPE && !sum->index) {
        memory = symbol_memory(selection->machine, (Fixup){.kind = FIXUP_TYPE, .type = base->handle}, memory.offset);
    } else {
        memory.base = definition && definition->op == OP_THREAD_STATE ? R15 : source_operand(selection, base, 0).base;
    }
    if (sum->index) set_index(selection, &memory, sum);
    return memory;
}

Operand memory_operand(Selection *selection, const Location *location) {
    Sum sum = {.base = location->base,
               .index = location->index,
               .scale = location->scale,
               .offset = location->offset,
               .size = 8};
    Location start = {.storage = STORAGE_BYREF};
    if (location->kind == LOCATION_SLOT) {
        start.kind = LOCATION_SLOT_ADDRESS;
        start.slot = location->slot;
        sum.base = &start;
    } else if (location->kind == LOCATION_STATIC) {
        start.kind = LOCATION_DATA;
        start.data = location->data;
        sum.base = &start;
    } else if (location->kind == LOCATION_LENGTH) {
        sum.offset = LENGTH_OFFSET;
    }
    if (!sum.scale) sum.index = NULL;
    fold(selection, &sum);
    follow_step(selection, &sum);
    return finish_sum(selection, &sum);
}

Operand memory_through(Selection *selection, const Location *pointer) {
    if (!location_is_value(pointer)) return memory_at(source_operand(selection, pointer, 0).base, 0);
    Sum sum = {.base = pointer, .size = 8};
    fold(selection, &sum);
    return finish_sum(selection, &sum);
}

Operand sum_operand(Selection *selection, const Location *a, const Location *b, uint32_t size) {
    if (!location_is_value(a) || !location_is_value(b)) return NO_OPERAND;
    Sum sum = {.base = a, .size = size};
    if (!add_offset(&sum, b, 1)) set_terms(selection, &sum, a, b);
    fold(selection, &sum);
    return sum.fold_count ? finish_sum(selection, &sum) : NO_OPERAND;
}
