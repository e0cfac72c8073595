// Encodes what is live at each call as spans: a place stays in one span for as long as consecutive calls have it.
#include "abi/frame-map.h"
#include "backend/codegen/call-sites.h"

enum { WORD_SIZE = 8 };

typedef struct Span {
    uint32_t head, count;
    uint32_t first_call, last_call;
} Span;

typedef struct Mapper {
    const Machine *machine;
    uint32_t argument_count; // In words.
    uint32_t call_index;
    VECTOR(Span *) spans;
    Map latest; // By head and count.
} Mapper;

static uint64_t key_of(uint32_t head, uint32_t count) { return (uint64_t)count << 32 | head; }

static void add_places(Mapper *mapper, uint32_t first, uint32_t count, bool is_pointer) {
    Arena *arena = mapper->machine->arena;
    uint32_t head = first * SPAN_PLACE_UNIT + (is_pointer ? SPAN_IS_POINTER : 0) + (count > 1 ? SPAN_HAS_COUNT : 0);
    uint64_t key = key_of(head, count);
    Span *span = map_get(&mapper->latest, key);
    if (!span || span->last_call + 1 < mapper->call_index) {
        span = arena_copy(arena, &(Span){head, count, mapper->call_index, 0}, sizeof *span);
        map_put(arena, &mapper->latest, key, span);
        PUSH(arena, &mapper->spans, span);
    }
    span->last_call = mapper->call_index;
}

// The words from an offset to the frame pointer upwards.
static void add_frame_words(Mapper *mapper, int32_t offset, uint32_t count, bool is_pointer) {
    uint32_t above = (uint32_t)-offset / WORD_SIZE - count - register_count(mapper->machine->frame.saved);
    add_places(mapper, PLACE_FRAME + mapper->argument_count + above, count, is_pointer);
}

static void add_registers(Mapper *mapper, const EmittedCall *call) {
    RegisterSet callee_saved = mapper->machine->registers.callee_saved;
    RegisterSet live = call->site->references | call->site->pointers;
    for (Register reg; (reg = take_register(&live));) {
        uint32_t place = ONLY(reg) & callee_saved ? PLACE_REGISTER + register_count(callee_saved & (ONLY(reg) - 1))
                                                  : PLACE_PUSHED + register_count(call->pushed >> reg) - 1;
        add_places(mapper, place, 1, call->site->pointers & ONLY(reg));
    }
}

static void add_call(Mapper *mapper, const EmittedCall *call) {
    const Machine *machine = mapper->machine;
    const CallSite *site = call->site;
    if (call->has_only_link && machine->frame.saved) add_places(mapper, PLACE_NOTHING_SAVED, 1, false);
    if (call->starts_loop) map_put(machine->arena, &mapper->latest, key_of(PLACE_IN_LOOP * SPAN_PLACE_UNIT, 1), NULL);
    if (call->starts_loop || call->ends_loop) add_places(mapper, PLACE_IN_LOOP, 1, false);
    if (site->holds_vectors) add_places(mapper, PLACE_ANYWHERE, 1, false);
    add_registers(mapper, call);
    FOR_EACH (reg, &site->homes) {
        const Variable *variable = variable_of(machine, reg);
        uint32_t count = variable->size / WORD_SIZE;
        if (variable->is_constant)
            add_places(mapper, PLACE_FRAME + (uint32_t)variable->home.offset / WORD_SIZE, count, !variable->is_object);
        else
            add_frame_words(mapper, variable->frame_offset, count, !variable->is_object);
    }
    FOR_EACH_BIT (index, site->slots) {
        const RootSlot *root = &machine->root_slots.items[index];
        int32_t offset = machine->frame.slot_offsets[root->slot->id];
        if (!offset) continue; // Only a constant that nothing uses has its address.
        FOR_EACH (run, &root->runs)
            add_frame_words(mapper, offset + (int32_t)(run.first * WORD_SIZE), run.count, run.is_pointer);
    }
}

static uint32_t count_argument_words(const Machine *machine) {
    uint32_t size = 0;
    FOR_EACH (variable, &machine->variables) {
        uint32_t end = (uint32_t)variable.home.offset + variable.size;
        if (variable.home.anchor == ANCHOR_ARGUMENTS && variable.size >= WORD_SIZE && end > size) size = end;
    }
    return size / WORD_SIZE;
}

static uint32_t flags_of(const Mapper *mapper) {
    const Frame *frame = &mapper->machine->frame;
    uint32_t flags = (mapper->argument_count ? FRAME_HAS_ARGUMENTS : 0) | (frame->is_dynamic ? FRAME_IS_DYNAMIC : 0);
    RegisterSet candidates = mapper->machine->registers.callee_saved;
    for (uint32_t i = 0; i < SAVED_REGISTER_COUNT; i++)
        if (frame->saved & ONLY(take_register(&candidates))) flags |= 1U << i;
    return flags;
}

Buffer encode_frame_map(const Machine *machine, const EmittedCallList *calls, Arena *arena) {
    Buffer map = {.arena = arena};
    if (!calls->count && !machine->has_handlers) return map;
    Mapper mapper = {.machine = machine, .argument_count = count_argument_words(machine)};
    for (; mapper.call_index < calls->count; mapper.call_index++) add_call(&mapper, &calls->items[mapper.call_index]);
    uint32_t flags = flags_of(&mapper);
    if (!flags && !mapper.spans.count) return map;

    buffer_append_uleb128(&map, flags | (machine->frame.is_absent ? FRAME_IS_ABSENT : 0));
    if (flags & FRAME_HAS_ARGUMENTS) buffer_append_uleb128(&map, mapper.argument_count);
    if (flags & FRAME_IS_DYNAMIC)
        buffer_append_uleb128(&map, (machine->frame.size - machine->frame.outgoing_size) / WORD_SIZE);
    uint32_t previous = 0;
    FOR_EACH (span, &mapper.spans) {
        uint32_t start = calls->items[span->first_call].position;
        buffer_append_uleb128(&map, span->head);
        if (span->head & SPAN_HAS_COUNT) buffer_append_uleb128(&map, span->count);
        buffer_append_uleb128(&map, start - previous);
        buffer_append_uleb128(&map, calls->items[span->last_call].position - start);
        previous = start;
    }
    buffer_append_uleb128(&map, 0);
    return map;
}
