// See the LSB core specification, "Exception Frames".
#include "backend/debug/unwind-tables.h"

#include <stdlib.h>
#include <string.h>

#include "backend/debug/dwarf-writer.h"

enum { ADVANCE_WIDE = 0x04, UNDEFINED = 0x07, DEFINE_FRAME = 0x0c, ADVANCE = 0x40, SAVED = 0x80, RESTORED = 0xc0 };
enum { WORD = 8 };
enum { UNSIGNED_32 = 0x03, FROM_ITSELF_32 = 0x1b, FROM_INDEX_32 = 0x3b };

static void end_record(Buffer *frames, size_t start) {
    buffer_align(frames, WORD);
    close_length(frames, start);
}

// The record that those of all functions refer to.
static void put_common_part(const FrameReader *reader, Buffer *frames) {
    enum { VERSION = 1, CODE_FACTOR = 1, DATA_FACTOR = 0x80 - WORD }; // The last is -WORD in LEB128.
    const uint8_t header[] = {VERSION, 'z', 'R', 0, CODE_FACTOR, DATA_FACTOR, reader->return_address};
    const uint8_t address_form[] = {1, FROM_ITSELF_32}; // With its length, as "zR" announces.
    const uint8_t rules_at_entry[] = {DEFINE_FRAME, reader->stack_pointer, WORD, SAVED | reader->return_address, 1};
    buffer_extend(frames, 2 * sizeof(uint32_t));
    buffer_append(frames, header, sizeof header);
    buffer_append(frames, address_form, sizeof address_form);
    buffer_append(frames, rules_at_entry, sizeof rules_at_entry);
    end_record(frames, 0);
}

static void put_differences(const FrameReader *reader, Buffer *rules, const FrameState *old, const FrameState *state) {
    if (state->frame_depth != old->frame_depth || (!state->frame_depth && state->stack_depth != old->stack_depth)) {
        buffer_append(
            rules, (const uint8_t[]){DEFINE_FRAME, state->frame_depth ? reader->frame_pointer : reader->stack_pointer},
            2);
        buffer_append_uleb128(rules, (uint32_t)(state->frame_depth ? state->frame_depth : state->stack_depth));
    }
    for (uint32_t i = 0; i < GENERAL_REGISTER_COUNT; i++) {
        int32_t depth = state->saved_depths[i];
        if (depth == old->saved_depths[i]) continue;
        buffer_append_integer(rules, (depth ? SAVED : RESTORED) | reader->general_registers[i], 1);
        if (depth) buffer_append_uleb128(rules, (uint32_t)depth / WORD);
    }
}

static void put_rules(const FrameReader *reader, Buffer *frames, const Piece *code, Arena *scratch) {
    FrameChangeList changes = reader->follow_frame(scratch, code);
    FrameChange last = {0, {.stack_depth = WORD}};
    Buffer rules = {.arena = scratch};
    FOR_EACH (change, &changes) {
        rules.size = 0;
        put_differences(reader, &rules, &last.state, &change.state);
        if (!rules.size) continue;
        uint32_t distance = change.offset - last.offset;
        buffer_append_integer(frames, distance < ADVANCE ? ADVANCE | distance : ADVANCE_WIDE, 1);
        if (distance >= ADVANCE) buffer_append_integer(frames, distance, sizeof distance);
        buffer_append(frames, rules.bytes, rules.size);
        last = change;
    }
}

static void describe_code(Layout *layout, const FrameReader *reader, Piece *table, Buffer *frames, Piece *code,
                          Arena *scratch) {
    size_t start = frames->size;
    buffer_extend(frames, sizeof(uint32_t));
    buffer_append_integer(frames, frames->size, sizeof(uint32_t)); // How far back the common part is.
    piece_set_relative(layout->arena, table, frames->size, code);
    buffer_extend(frames, sizeof(uint32_t));
    buffer_append_integer(frames, code->size, sizeof(uint32_t));
    buffer_extend(frames, 1);
    if (code == layout->entry.piece && layout->kind == OUTPUT_EXECUTABLE)
        buffer_append(frames, (const uint8_t[]){UNDEFINED, reader->return_address}, 2);
    else
        put_rules(reader, frames, code, scratch);
    end_record(frames, start);
    arena_reset(scratch);
}

typedef struct Described {
    Place function, record;
} Described;

typedef VECTOR(Described) DescribedList;

// Makes .eh_frame_hdr, which lists the start of each function and of its record, in the order of the code.
static Piece *index_of(Arena *arena, Piece *first_table, const DescribedList *functions) {
    Buffer bytes = {.arena = arena};
    Piece *index = piece_new(arena, REGION_UNWIND_INDEX, NULL, 0, WORD);
    buffer_append(&bytes, (const uint8_t[]){1, FROM_ITSELF_32, UNSIGNED_32, FROM_INDEX_32}, 4);
    piece_set_relative(arena, index, bytes.size, first_table);
    buffer_extend(&bytes, sizeof(uint32_t));
    buffer_append_integer(&bytes, functions->count, sizeof(uint32_t));
    FOR_EACH (described, functions) {
        const Place places[] = {described.function, described.record};
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            Place from_index = {places[i].piece, places[i].offset + (int32_t)bytes.size};
            piece_refer(arena, index, REFERENCE_RELATIVE, bytes.size, from_index);
            buffer_extend(&bytes, sizeof(uint32_t));
        }
    }
    index->bytes = bytes.bytes;
    index->size = (uint32_t)bytes.size;
    return index;
}

static int compare_functions(const void *first, const void *second) {
    const Described *a = first;
    const Described *b = second;
    return (a->function.offset > b->function.offset) - (a->function.offset < b->function.offset);
}

// Linked code brings its own records.
static void list_linked_code(const Layout *layout, DescribedList *functions) {
    FOR_EACH (code, &layout->regions[REGION_LINKED_CODE]) {
        if (!code->frames) continue;
        uint32_t first = functions->count;
        FOR_EACH (record, &code->frames->section->frame_records)
            PUSH(layout->arena, functions,
                 (Described){{code, record.function_offset}, {code->frames, (int32_t)record.offset}});
        qsort(functions->items + first, functions->count - first, sizeof(Described), compare_functions);
    }
}

static void describe_own_code(Layout *layout, const FrameReader *reader, Piece *table, Buffer *frames,
                              DescribedList *functions) {
    Arena scratch = {0};
    put_common_part(reader, frames);
    for (Region region = REGION_RUNTIME_CODE; region <= REGION_METHODS; region++) {
        FOR_EACH (code, &layout->regions[region]) {
            if (!code->size) continue;
            PUSH(layout->arena, functions, (Described){{code, 0}, {table, (int32_t)frames->size}});
            describe_code(layout, reader, table, frames, code, &scratch);
        }
    }
    arena_free(&scratch);
}

void add_unwind_tables(Layout *layout, const FrameReader *reader) {
    const PieceList *tables = &layout->regions[REGION_UNWIND_TABLE];
    if (!reader && !tables->count) return;
    Buffer frames = {.arena = layout->arena};
    Piece *table = piece_new(layout->arena, REGION_UNWIND_TABLE, NULL, 0, WORD);
    DescribedList functions = {0};
    list_linked_code(layout, &functions);
    if (reader) describe_own_code(layout, reader, table, &frames, &functions);
    bool is_final = layout->kind != OUTPUT_OBJECT;
    if (is_final) buffer_extend(&frames, sizeof(uint32_t));
    table->bytes = frames.bytes;
    table->size = (uint32_t)frames.size;
    layout_reach(layout, table);
    if (is_final) layout_reach(layout, index_of(layout->arena, tables->items[0], &functions));
}
