// Lays out the frame. From the frame pointer downwards: saved registers, spilled variables, slots, and outgoing
// arguments. The small things come first, so that they get short offsets.
#include "backend/codegen/processor.h"

#include <stdlib.h>

static int32_t reserve(Machine *machine, uint32_t size, uint32_t alignment) {
    Frame *frame = &machine->frame;
    if (alignment > machine->processor->stack_alignment) alignment = machine->processor->stack_alignment;
    frame->size = (uint32_t)align_up(frame->size + size, alignment);
    return -(int32_t)frame->size;
}

// The start or the end of the stretch of positions in which a spilled variable lives.
typedef struct Event {
    uint32_t position;
    bool is_start;
    Register variable;
} Event;

static int compare_events(const void *left, const void *right) {
    const Event *a = left;
    const Event *b = right;
    if (a->position != b->position) return a->position < b->position ? -1 : 1;
    if (a->is_start != b->is_start) return a->is_start ? -1 : 1;
    return (a->variable > b->variable) - (a->variable < b->variable);
}

// Variables whose stretches do not meet share a home.
static void place_spills(Machine *machine) {
    VECTOR(Event) events = {0};
    FOR_EACH (variable, &machine->variables) {
        if (!variable.is_spilled) continue;
        const LiveRange *last = variable.ranges;
        while (last->next) last = last->next;
        PUSH(machine->arena, &events, (Event){variable.ranges->from, true, variable_index});
        PUSH(machine->arena, &events, (Event){last->to, false, variable_index});
    }
    if (events.count) qsort(events.items, events.count, sizeof(Event), compare_events);
    VECTOR(int32_t) vacant[3] = {0}; // For 8, 16 and 32 bytes.
    FOR_EACH (event, &events) {
        Variable *variable = variable_of(machine, event.variable);
        uint32_t rank = variable->size / 16;
        if (!event.is_start)
            PUSH(machine->arena, &vacant[rank], variable->frame_offset);
        else if (vacant[rank].count)
            variable->frame_offset = POP(&vacant[rank]);
        else
            variable->frame_offset = reserve(machine, 8U << rank, rank ? 16 : 8);
    }
}

// Returns whether the function makes a call that returns.
static bool find_used_slots(const Machine *machine, bool *is_used) {
    bool calls = false;
    FOR_EACH (block, &machine->layout) {
        for (const Handler *handler = block->handler; handler; handler = handler->outer)
            if (handler->shared) is_used[handler->shared->id] = true;
        for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            calls |= instruction->op == MACHINE_CALL;
            for (uint32_t i = 0; i < MOST_OPERANDS; i++)
                if (instruction->operands[i].anchor == ANCHOR_SLOT) is_used[instruction->operands[i].slot->id] = true;
        }
    }
    return calls;
}

static void place_slots(Machine *machine, const bool *is_used, bool takes_large) {
    enum { LARGEST_SMALL_SLOT = 32 };
    FOR_EACH (slot, &machine->function->slots) {
        if (!is_used[slot->id] || (slot->size > LARGEST_SMALL_SLOT) != takes_large) continue;
        uint32_t alignment = slot->alignment > 8 ? slot->alignment : 8;
        machine->frame.slot_offsets[slot->id] = reserve(machine, slot->size ? slot->size : 1, alignment);
    }
}

void lay_out_frame(Machine *machine) {
    Frame *frame = &machine->frame;
    frame->size = 8 * register_count(frame->saved);
    if (frame->is_dynamic && machine->has_handlers) frame->stack_pointer_offset = reserve(machine, 8, 8);
    place_spills(machine);
    bool *is_used = NEW_ARRAY(machine->arena, bool, machine->function->slots.count);
    bool calls = find_used_slots(machine, is_used);
    frame->slot_offsets = NEW_ARRAY(machine->arena, int32_t, machine->function->slots.count);
    place_slots(machine, is_used, false);
    place_slots(machine, is_used, true);
    frame->outgoing_size = (uint32_t)align_up(frame->outgoing_size, machine->processor->stack_alignment);
    reserve(machine, frame->outgoing_size, machine->processor->stack_alignment);
    frame->is_absent = !frame->size && !calls && !frame->is_dynamic;
}
