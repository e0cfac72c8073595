#include "runtime/collector/stack-roots.h"

#include "runtime/collector/marking.h"
#include "runtime/late-runtime.h"

// A function's frame, as the walk outwards has found it.
typedef struct Walk {
    // The values that the function has in rbx, r12, r13 and r14. One that has been marked already may be zero here.
    uintptr_t registers[SAVED_REGISTER_COUNT];
    const uintptr_t *rsp, *rbp;
    uintptr_t position; // The address of the code that it stands at.
} Walk;

// Reads a frame map.
typedef struct MapReader {
    const uint8_t *next;
    uint32_t flags, argument_count, fixed_count;
    uint32_t offset;             // In the function.
    uint32_t head, count, start; // Of the current span.
} MapReader;

static uint32_t read_number(MapReader *map) {
    uint32_t number = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = *map->next++;
        number |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return number;
    }
}

static void open_map(MapReader *map, const FunctionEntry *function, uintptr_t position) {
    static const uint8_t empty_map[2];
    map->next = function->frame_map ? relative_target(&function->frame_map) : empty_map;
    map->flags = read_number(map);
    map->argument_count = map->flags & FRAME_HAS_ARGUMENTS ? read_number(map) : 0;
    map->fixed_count = map->flags & FRAME_IS_DYNAMIC ? read_number(map) : 0;
    map->offset = (uint32_t)(position - (uintptr_t)relative_target(&function->code));
    map->start = 0;
}

// Goes to the next span that holds at the position. Gives its first place, or zero after the last.
static uint32_t next_place(MapReader *map) {
    while ((map->head = read_number(map))) {
        map->count = map->head & SPAN_HAS_COUNT ? read_number(map) : 1;
        map->start += read_number(map);
        if (map->start > map->offset) break;
        if (map->offset - map->start <= read_number(map)) return map->head / SPAN_PLACE_UNIT;
    }
    return 0;
}

static void mark_all_up_to(Walk *walk, const void *end) {
    mark_pointers(walk->registers, walk->registers + SAVED_REGISTER_COUNT);
    for (int i = 0; i < SAVED_REGISTER_COUNT; i++) walk->registers[i] = 0;
    mark_pointers(walk->rsp, end);
}

static const uintptr_t *arguments_of(const Walk *walk) { return (const uintptr_t *)((const Frame *)walk->rbp + 1); }

// `pushed` is where PLACE_PUSHED begins. Afterwards the walk has the caller's registers.
static void mark_by_map(Walk *walk, MapReader *map, const uintptr_t *pushed) {
    const uint8_t *first_span = map->next;
    // The class library's reflection keeps references in stack allocations.
    if (map->flags & FRAME_IS_DYNAMIC) mark_references(walk->rsp, walk->rbp - map->fixed_count);
    uint32_t saved_set = map->flags;
    const uintptr_t *locals_end = walk->rbp;
    for (int i = 0; i < SAVED_REGISTER_COUNT; i++) locals_end -= saved_set >> i & 1;

    for (uint32_t place; (place = next_place(map));) {
        if (place == PLACE_NOTHING_SAVED) saved_set = 0;
        if (place == PLACE_ANYWHERE) mark_all_up_to(walk, walk->rbp);
        if (place < PLACE_REGISTER) continue;
        const uintptr_t *words = place < PLACE_PUSHED  ? walk->registers + (place - PLACE_REGISTER)
                                 : place < PLACE_FRAME ? pushed + (place - PLACE_PUSHED)
                                                       : arguments_of(walk) + (place - PLACE_FRAME);
        if (place >= PLACE_FRAME + map->argument_count)
            words = locals_end - (place - PLACE_FRAME - map->argument_count) - map->count;
        (map->head & SPAN_IS_POINTER ? mark_pointers : mark_references)(words, words + map->count);
    }
    const uintptr_t *saved = walk->rbp;
    for (int i = 0; i < SAVED_REGISTER_COUNT; i++)
        if (saved_set >> i & 1) walk->registers[i] = *--saved;
    marking_add_work(WORK_PER_FRAME + (size_t)(map->next - first_span));
}

static void step_out(Walk *walk, const Frame *frame) {
    walk->rsp = arguments_of(walk);
    walk->rbp = (const uintptr_t *)frame->caller;
    walk->position = frame->return_address - 1;
}

// Only pencil's own code is sure to keep a frame in rbp.
static bool is_in_runtime(uintptr_t address) {
    bool is_in_image = address >= (uintptr_t)relative_target(&pencil_image.code_start) &&
                       address < (uintptr_t)relative_target(&pencil_image.code_end);
    return is_in_image || function_at(address);
}

// What C does with its caller's registers is unknown, so a managed frame is exact only if its callee is managed too.
static void mark_frames(const Thread *thread, Walk *walk, bool is_exact) {
    while (is_in_runtime(walk->position) && walk->rbp >= walk->rsp &&
           (uintptr_t)arguments_of(walk) <= thread->stack_base) {
        const FunctionEntry *function = function_at(walk->position);
        MapReader map;
        if (function) open_map(&map, function, walk->position);
        if (function && is_exact)
            mark_by_map(walk, &map, walk->rsp);
        else
            mark_all_up_to(walk, function ? arguments_of(walk) + map.argument_count : walk->rbp);
        is_exact = function != NULL;
        step_out(walk, (const Frame *)walk->rbp);
    }
    mark_all_up_to(walk, (const void *)thread->stack_base);
}

// Frame maps leave out the addresses of code, which a thread may be running or be about to call.
static __attribute__((noinline)) void mark_code(const void *start, const void *end) {
    const LateRuntime *late = late_runtime();
    if (late && late->mark_code) late->mark_code(start, end);
}

void mark_callers(const Thread *thread, const SafePoint *point, const void *stack_top) {
    mark_code(point, point + 1);
    mark_code(stack_top, (const void *)thread->stack_base);
    Walk walk = {{0}, stack_top, (const uintptr_t *)point->frame.caller, point->frame.return_address - 1};
    for (int i = 0; i < SAVED_REGISTER_COUNT; i++) walk.registers[i] = point->registers[i];
    mark_frames(thread, &walk, true);
}

bool is_described(uintptr_t rip) {
    const FunctionEntry *function = function_at(rip);
    if (!function) return false;
    MapReader map;
    open_map(&map, function, rip);
    for (uint32_t place; (place = next_place(&map));)
        if (place == PLACE_IN_LOOP) return true;
    return false;
}

static void mark_from_loop(const Thread *thread, const Interruption *state) {
    Walk walk = {{0}, (const uintptr_t *)state->rsp, (const uintptr_t *)state->rbp, state->rip};
    for (int i = 0; i < SAVED_REGISTER_COUNT; i++) walk.registers[i] = state->saved[i];
    MapReader map;
    open_map(&map, function_at(state->rip), state->rip);
    // A function without a frame has the layout of one that is about to push rbp.
    bool is_frameless = map.flags & FRAME_IS_ABSENT;
    Frame frame = is_frameless ? (Frame){(Frame *)state->rbp, *walk.rsp} : *(const Frame *)state->rbp;
    if (is_frameless) walk.rbp = walk.rsp - 1;
    mark_by_map(&walk, &map, state->others);
    step_out(&walk, &frame);
    mark_frames(thread, &walk, true);
}

void mark_interrupted(const Thread *thread, const Interruption *state, const void *stack_top) {
    mark_code(stack_top, (const void *)thread->stack_base);
    if (thread->safe_point) {
        mark_pointers(stack_top, thread->safe_point);
        mark_from_safe_point(thread);
    } else if (is_described(state->rip)) {
        mark_from_loop(thread, state);
    } else if (function_at(state->rip) && state->rbp >= state->rsp &&
               state->rbp + sizeof(Frame) <= thread->stack_base) {
        // The function may not have made its frame yet, so rbp is its own or its caller's. Its arguments may lie in
        // the frame after that.
        Walk walk = {.rbp = (const uintptr_t *)state->rbp};
        mark_pointers(stack_top, walk.rbp);
        step_out(&walk, (const Frame *)state->rbp);
        mark_frames(thread, &walk, false);
    } else {
        mark_pointers(stack_top, (const void *)thread->stack_base);
    }
}
