// Watches generate_code, and keeps of its positions and its frame what a debugger or a stack trace needs.
#include "backend/codegen/source-map.h"

#include <stdlib.h>
#include <string.h>

#include "backend/codegen/machine.h"

// The return address and the saved frame pointer.
enum { FRAME_LINK_SIZE = 16 };

static void add_point(Arena *arena, SourceMap *map, uint32_t offset, const InlineSite *site,
                      const Instruction *origin) {
    // A null check may have become part of an access in an inlined method.
    SourcePoint point = {offset, site, origin ? origin->cil_offset : 0};
    for (const InlineSite *inner = origin ? origin->site : NULL; inner && inner != site; inner = inner->caller)
        point.cil_offset = inner->cil_offset;
    if (LAST(&map->points).offset == offset) map->points.count--;
    bool ends_prologue = offset == map->body_offset;
    if (ends_prologue || !map->points.count || LAST(&map->points).site != site ||
        LAST(&map->points).cil_offset != point.cil_offset)
        PUSH(arena, &map->points, point);
}

static void map_positions(SourceMap *map, const Machine *machine, const Code *code) {
    Arena *arena = &machine->function->arena;
    const MachineInstruction *instruction = NULL;
    uint32_t block_count = 0, range_count = 0;
    map->end_offset = (uint32_t)code->bytes.size;
    PUSH(arena, &map->points, (SourcePoint){0});
    FOR_EACH (position, &code->positions) {
        if (position.kind == POSITION_BLOCK) {
            instruction = machine->layout.items[block_count++]->first;
        } else if (position.kind == POSITION_INSTRUCTION) {
            // Without optimisation, the first block does nothing but set the variables up.
            if (position.origin && block_count > 1 && map->variables.count && !map->body_offset)
                map->body_offset = position.offset;
            if (position.origin) add_point(arena, map, position.offset, instruction->site, position.origin);
            instruction = instruction->next;
        } else if (position.kind == POSITION_SLOW_PATH) {
            while (range_count < code->ranges.count && code->ranges.items[range_count].start_offset <= position.offset)
                range_count++;
            add_point(arena, map, position.offset, range_count ? code->ranges.items[range_count - 1].site : NULL,
                      position.origin);
        } else if (position.offset < map->end_offset) {
            map->end_offset = position.offset;
        }
    }
}

static int compare_variables(const void *first, const void *second) {
    const FrameVariable *a = first;
    const FrameVariable *b = second;
    if (a->source->index != b->source->index) return a->source->index < b->source->index ? -1 : 1;
    return strcmp(a->source->name, b->source->name);
}

static void map_variables(SourceMap *map, const Machine *machine) {
    Function *function = machine->function;
    FOR_EACH (slot, &function->slots) {
        int32_t offset = machine->frame.slot_offsets[slot->id];
        for (const SourceVariable *variable = slot->variables; variable && offset; variable = variable->next)
            PUSH(&function->arena, &map->variables,
                 (FrameVariable){variable, offset + variable->offset - FRAME_LINK_SIZE});
    }
    if (map->variables.count)
        qsort(map->variables.items, map->variables.count, sizeof(FrameVariable), compare_variables);
}

static void ignore_selection(void *context, const Machine *machine) { (void)context, (void)machine; }

static void map_emitted(void *context, const Machine *machine, const Code *code) {
    map_variables(context, machine);
    map_positions(context, machine, code);
}

// A kernel's own code can fault at any instruction, and the panic should name the inlined method that did.
static bool needs_map(const Function *function) {
    const Program *program = function->program;
    if (program->debug_level == DEBUG_NONE && !program_target(program).is_privileged) return false;
    if (!(function->method->flags & METHOD_IS_FRAMEWORK)) return true;
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            for (const InlineSite *site = instruction->site; site; site = site->caller)
                if (!(site->method->flags & METHOD_IS_FRAMEWORK)) return true;
    return false;
}

Code *generate_mapped_code(Function *function, const CodeOptions *options, Arena *scratch, const SourceMap **map) {
    if (options->observer || !needs_map(function)) return generate_code(function, options, scratch);
    MachineObserver observer = {NEW(&function->arena, SourceMap), ignore_selection, map_emitted};
    *map = observer.context;
    CodeOptions mapping = *options;
    mapping.records_positions = true;
    mapping.observer = &observer;
    return generate_code(function, &mapping, scratch);
}
