// The unit, its functions and its static variables.
//
// DWARF has no C#. The unit says D, whose expressions gdb reads as C# writes them: `account.balance`, `Program.Main`,
// and a field of `this` by its name alone.
#include "backend/debug/dwarf.h"

#include <stdlib.h>

#include "backend/codegen/source-map.h"
#include "backend/debug/dwarf-writer.h"

enum { LANGUAGE_D = 0x13, IS_INLINED = 1 };

typedef struct OffsetRange {
    uint32_t start, end;
} OffsetRange;

// A function, a method that is inlined in it, or a block of its source.
typedef struct Scope {
    struct Scope *parent;
    const InlineSite *site; // Of an inlined method.
    OffsetRange cil;        // Of a block.
    VECTOR(struct Scope *) children;
    VECTOR(OffsetRange) code;
    VECTOR(FrameVariable) variables;
} Scope;

typedef struct Describer {
    Dwarf dwarf;
    Piece *piece; // The function at hand.
    Map inlined_entries, site_scopes;
    MethodList inlined;
} Describer;

static Scope *add_scope(Arena *arena, Scope *parent) {
    Scope *scope = NEW(arena, Scope);
    scope->parent = parent;
    PUSH(arena, &parent->children, scope);
    return scope;
}

static Scope *innermost_block(Scope *scope, OffsetRange cil) {
    for (uint32_t i = 0; i < scope->children.count;) {
        Scope *child = scope->children.items[i++];
        if (child->cil.start > cil.start || cil.end > child->cil.end) continue;
        scope = child;
        i = 0;
    }
    return scope;
}

static int compare_spans(const void *first, const void *second) {
    const SourceVariable *a = (*(const FrameVariable *const *)first)->source;
    const SourceVariable *b = (*(const FrameVariable *const *)second)->source;
    if (a->end - a->start != b->end - b->start) return a->end - a->start > b->end - b->start ? -1 : 1;
    return *(const FrameVariable *const *)first < *(const FrameVariable *const *)second ? -1 : 1;
}

// Wider blocks come first, so that each finds the one around it.
static void place_variables(Arena *arena, Scope *root, const SourceMap *map) {
    const FrameVariable **sorted = NEW_ARRAY(arena, const FrameVariable *, map->variables.count + 1);
    for (uint32_t i = 0; i < map->variables.count; i++) sorted[i] = &map->variables.items[i];
    qsort(sorted, map->variables.count, sizeof *sorted, compare_spans);
    for (uint32_t i = 0; i < map->variables.count; i++) {
        const SourceVariable *variable = sorted[i]->source;
        OffsetRange cil = {variable->start, variable->end};
        Scope *scope = variable->is_argument ? root : innermost_block(root, cil);
        if (!variable->is_argument && (scope == root || scope->cil.start != cil.start || scope->cil.end != cil.end)) {
            scope = add_scope(arena, scope);
            scope->cil = cil;
        }
        PUSH(arena, &scope->variables, *sorted[i]);
    }
}

static Scope *scope_of_site(Describer *describer, Scope *root, const InlineSite *site) {
    while (site && !site->method->lines) site = site->caller;
    Scope *scope = site ? map_get(&describer->site_scopes, (uintptr_t)site) : root;
    if (scope) return scope;
    scope = add_scope(describer->dwarf.arena, scope_of_site(describer, root, site->caller));
    scope->site = site;
    map_put(describer->dwarf.arena, &describer->site_scopes, (uintptr_t)site, scope);
    return scope;
}

static void place_code(Describer *describer, Scope *root, const SourceMap *map) {
    describer->site_scopes = (Map){0};
    FOR_EACH (point, &map->points) {
        bool is_last = point_index + 1 == map->points.count;
        OffsetRange code = {point.offset, is_last ? map->end_offset : map->points.items[point_index + 1].offset};
        Scope *scope = point.site ? scope_of_site(describer, root, point.site)
                                  : innermost_block(root, (OffsetRange){point.cil_offset, point.cil_offset + 1});
        for (; scope != root && code.start < code.end; scope = scope->parent) {
            if (scope->code.count && LAST(&scope->code).end == code.start)
                LAST(&scope->code).end = code.end;
            else
                PUSH(describer->dwarf.arena, &scope->code, code);
        }
    }
}

// The addresses in a list of ranges count from the start of the unit.
static void add_ranges(Describer *describer, const Scope *scope) {
    Dwarf *dwarf = &describer->dwarf;
    Buffer *ranges = &dwarf->layout->debug_sections[DEBUG_RANGES].bytes;
    uint32_t origin = describer->piece->offset - dwarf->layout->regions[REGION_METHODS].items[0]->offset;
    add_attribute(dwarf, AT_RANGES, AS_SECTION_OFFSET);
    put_section_offset(dwarf, DEBUG_ENTRIES, DEBUG_RANGES, (uint32_t)ranges->size);
    FOR_EACH (range, &scope->code) {
        buffer_append_integer(ranges, origin + range.start, ADDRESS_SIZE);
        buffer_append_integer(ranges, origin + range.end, ADDRESS_SIZE);
    }
    buffer_extend(ranges, (size_t)2 * ADDRESS_SIZE);
}

static void describe_variable(Dwarf *dwarf, FrameVariable variable) {
    begin_entry(dwarf, variable.source->is_argument ? TAG_PARAMETER : TAG_VARIABLE, false);
    add_text(dwarf, AT_NAME, variable.source->name);
    add_type(dwarf, variable.source->type);
    Buffer place = {.arena = dwarf->arena};
    buffer_append_integer(&place, DO_FRAME_OFFSET, 1);
    put_signed(&place, variable.offset);
    if (variable.source->closure_offset) {
        buffer_append(&place, (const uint8_t[]){DO_LOAD, DO_ADD}, 2);
        buffer_append_uleb128(&place, variable.source->closure_offset);
    }
    add_expression(dwarf, AT_LOCATION, place.bytes, place.size);
}

static void add_inlining(Describer *describer, const InlineSite *site) {
    Dwarf *dwarf = &describer->dwarf;
    uint32_t *entry = map_get(&describer->inlined_entries, site->method->id);
    if (!entry) {
        entry = NEW(dwarf->arena, uint32_t);
        map_put(dwarf->arena, &describer->inlined_entries, site->method->id, entry);
        PUSH(dwarf->arena, &describer->inlined, site->method);
    }
    add_reference(dwarf, AT_ORIGIN, entry);
    const SourceLine *call = statement_at(describer->piece->method, site->caller, site->cil_offset);
    if (!call) return;
    add_number(dwarf, AT_CALL_FILE, file_number(dwarf, call->file));
    add_number(dwarf, AT_CALL_LINE, call->line);
}

static void describe_contents(Describer *describer, const Scope *scope) {
    Dwarf *dwarf = &describer->dwarf;
    FOR_EACH (variable, &scope->variables) describe_variable(dwarf, variable);
    FOR_EACH (child, &scope->children) {
        if (!child->code.count) continue;
        begin_entry(dwarf, child->site ? TAG_INLINED : TAG_BLOCK, true);
        if (child->site) add_inlining(describer, child->site);
        add_ranges(describer, child);
        describe_contents(describer, child);
    }
    end_children(dwarf);
}

static uint32_t begin_method(Dwarf *dwarf, const Method *method, bool is_inlined) {
    uint32_t entry = begin_entry(dwarf, TAG_SUBPROGRAM, !is_inlined);
    Buffer name = {.arena = dwarf->arena};
    type_print_name(&name, method->owner);
    buffer_format(&name, ".%s", method->name);
    if (method->role) buffer_format(&name, " [%s]", method->role);
    add_text(dwarf, AT_NAME, buffer_text(&name));
    // Without this, addr2line gives an inlined method the name of the symbol around it.
    if (is_inlined) add_text(dwarf, AT_LINKAGE_NAME, buffer_text(&name));
    add_attribute(dwarf, AT_EXTERNAL, AS_PRESENT);
    // C returns structs in another way.
    if (method->result->storage != STORAGE_STRUCT) add_type(dwarf, method->result);
    if (!method->lines) return entry;
    if (method->lines->is_main) add_attribute(dwarf, AT_MAIN, AS_PRESENT);
    add_number(dwarf, AT_DECLARED_FILE, file_number(dwarf, method->lines->lines.items[0].file));
    add_number(dwarf, AT_DECLARED_LINE, method->lines->lines.items[0].line);
    return entry;
}

static void add_extent(Dwarf *dwarf, Piece *first, uint32_t size_in_bytes) {
    add_attribute(dwarf, AT_LOW_PC, AS_ADDRESS);
    put_address(dwarf, DEBUG_ENTRIES, (Place){first, 0});
    add_number(dwarf, AT_HIGH_PC, size_in_bytes);
}

static void describe_function(Describer *describer, Piece *piece) {
    Dwarf *dwarf = &describer->dwarf;
    Scope root = {0};
    describer->piece = piece;
    place_variables(dwarf->arena, &root, piece->source);
    place_code(describer, &root, piece->source);
    if (!piece->method->lines && !root.children.count) return;
    begin_method(dwarf, piece->method, false);
    add_extent(dwarf, piece, piece->size);
    add_expression(dwarf, AT_FRAME_BASE, (const uint8_t[]){DO_CALL_FRAME}, 1);
    describe_contents(describer, &root);
}

// Describes the static fields of the assemblies that have lines.
static void describe_statics(Dwarf *dwarf, const Linker *linker) {
    BytesMap assemblies = {0};
    FOR_EACH (method, &linker->program->methods)
        if (method->lines && method->owner->assembly)
            string_map_put(dwarf->arena, &assemblies, method->owner->assembly, method);
    FOR_EACH (data, &linker->kept->data) {
        const Field *field = data->field;
        Piece *piece = linker->data[data->id];
        if (!field || !piece->is_reached || !field->owner->assembly ||
            !string_map_get(&assemblies, field->owner->assembly))
            continue;
        begin_entry(dwarf, TAG_VARIABLE, false);
        add_text(dwarf, AT_NAME,
                 arena_format(dwarf->arena, "%s.%s", type_name(dwarf->arena, field->owner),
                              field_source_name(dwarf->arena, field)));
        add_type(dwarf, field->type);
        add_attribute(dwarf, AT_EXTERNAL, AS_PRESENT);
        add_attribute(dwarf, AT_LOCATION, AS_EXPRESSION);
        buffer_append(dwarf->info, (const uint8_t[]){1 + ADDRESS_SIZE, DO_ADDRESS}, 2);
        put_address(dwarf, DEBUG_ENTRIES, (Place){piece, 0});
    }
}

static void index_unit(Dwarf *dwarf, Piece *first, uint32_t size_in_bytes) {
    enum { INDEX_VERSION = 2 };
    Buffer *index = &dwarf->layout->debug_sections[DEBUG_ADDRESS_INDEX].bytes;
    buffer_extend(index, sizeof(uint32_t));
    buffer_append_integer(index, INDEX_VERSION, 2);
    put_section_offset(dwarf, DEBUG_ADDRESS_INDEX, DEBUG_ENTRIES, 0);
    buffer_append_integer(index, ADDRESS_SIZE, 1);
    buffer_align(index, (size_t)2 * ADDRESS_SIZE);
    put_address(dwarf, DEBUG_ADDRESS_INDEX, (Place){first, 0});
    buffer_append_integer(index, size_in_bytes, ADDRESS_SIZE);
    buffer_extend(index, (size_t)2 * ADDRESS_SIZE);
    close_length(index, 0);
}

static void begin_unit(Dwarf *dwarf, const PieceList *functions) {
    uint32_t size = LAST(functions)->offset + LAST(functions)->size - functions->items[0]->offset;
    index_unit(dwarf, functions->items[0], size);
    buffer_extend(dwarf->info, sizeof(uint32_t));
    buffer_append_integer(dwarf->info, DWARF_VERSION, 2);
    put_section_offset(dwarf, DEBUG_ENTRIES, DEBUG_ABBREVIATIONS, 0);
    buffer_append_integer(dwarf->info, ADDRESS_SIZE, 1);
    begin_entry(dwarf, TAG_UNIT, true);
    add_text(dwarf, AT_PRODUCER, "pencil");
    add_text(dwarf, AT_NAME, "<managed code>");
    add_number(dwarf, AT_LANGUAGE, LANGUAGE_D);
    add_extent(dwarf, functions->items[0], size);
    add_attribute(dwarf, AT_LINES, AS_SECTION_OFFSET);
    put_section_offset(dwarf, DEBUG_ENTRIES, DEBUG_LINE_TABLE, 0);
}

void describe_for_debuggers(const Linker *linker, Layout *layout) {
    const PieceList *functions = &layout->regions[REGION_METHODS];
    if (!functions->count) return;
    for (DebugSectionKind kind = 0; kind < DEBUG_SECTION_COUNT; kind++)
        layout->debug_sections[kind].bytes.arena = layout->arena;
    Describer describer = {.dwarf = {layout->arena, layout, &layout->debug_sections[DEBUG_ENTRIES].bytes,
                                     .shape = {.arena = layout->arena}}};
    Dwarf *dwarf = &describer.dwarf;
    begin_unit(dwarf, functions);
    FOR_EACH (piece, functions)
        if (piece->source) describe_function(&describer, piece);
    FOR_EACH (method, &describer.inlined) {
        uint32_t *entry = map_get(&describer.inlined_entries, method->id);
        *entry = begin_method(dwarf, method, true);
        add_number(dwarf, AT_INLINE, IS_INLINED);
    }
    if (linker) describe_statics(dwarf, linker);
    describe_types(dwarf);
    end_entries(dwarf);
    describe_lines(dwarf);
}
