// See the LSB core specification, "Exception Frames", and for the numbers of registers the x86-64 psABI, 3.6.2.
#include "backend/debug/unwind-tables.h"

#include <string.h>

#include "backend/debug/dwarf-writer.h"
#include "backend/x86/frame-states.h"

enum { ADVANCE_WIDE = 0x04, UNDEFINED = 0x07, DEFINE_FRAME = 0x0c, ADVANCE = 0x40, SAVED = 0x80, RESTORED = 0xc0 };
enum { DWARF_RBP = 6, DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16, WORD = 8 };
enum { UNSIGNED_32 = 0x03, FROM_ITSELF_32 = 0x1b, FROM_INDEX_32 = 0x3b };

// By the number in the encoding.
static const uint8_t dwarf_registers[GENERAL_REGISTER_COUNT] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

static void end_record(Buffer *frames, size_t start) {
    buffer_align(frames, WORD);
    close_length(frames, start);
}

// Version 1, the factors for code and data, how addresses are written, and the rules at a function's entry.
static void put_common_part(Buffer *frames) {
    static const uint8_t contents[] = {1,
                                       'z',
                                       'R',
                                       0,
                                       1,
                                       0x80 - WORD,
                                       DWARF_RETURN_ADDRESS,
                                       1,
                                       FROM_ITSELF_32,
                                       DEFINE_FRAME,
                                       DWARF_RSP,
                                       WORD,
                                       SAVED | DWARF_RETURN_ADDRESS,
                                       1};
    buffer_extend(frames, 2 * sizeof(uint32_t));
    buffer_append(frames, contents, sizeof contents);
    end_record(frames, 0);
}

static void put_differences(Buffer *rules, const FrameState *old, const FrameState *state) {
    if (state->rbp_depth != old->rbp_depth || (!state->rbp_depth && state->rsp_depth != old->rsp_depth)) {
        buffer_append(rules, (const uint8_t[]){DEFINE_FRAME, state->rbp_depth ? DWARF_RBP : DWARF_RSP}, 2);
        put_unsigned(rules, (uint32_t)(state->rbp_depth ? state->rbp_depth : state->rsp_depth));
    }
    for (uint32_t i = 0; i < GENERAL_REGISTER_COUNT; i++) {
        int32_t depth = state->saved_depths[i];
        if (depth == old->saved_depths[i]) continue;
        buffer_append_integer(rules, (depth ? SAVED : RESTORED) | dwarf_registers[i], 1);
        if (depth) put_unsigned(rules, (uint32_t)depth / WORD);
    }
}

static void put_rules(Buffer *frames, const Piece *code, Arena *scratch) {
    FrameChangeList changes = follow_frame(scratch, code);
    FrameChange last = {0, {.rsp_depth = WORD}};
    Buffer rules = {.arena = scratch};
    FOR_EACH (change, &changes) {
        rules.size = 0;
        put_differences(&rules, &last.state, &change.state);
        if (!rules.size) continue;
        uint32_t distance = change.offset - last.offset;
        buffer_append_integer(frames, distance < ADVANCE ? ADVANCE | distance : ADVANCE_WIDE, 1);
        if (distance >= ADVANCE) buffer_append_integer(frames, distance, sizeof distance);
        buffer_append(frames, rules.bytes, rules.size);
        last = change;
    }
}

static void describe_code(Layout *layout, Piece *table, Buffer *frames, Piece *code, Arena *scratch) {
    size_t start = frames->size;
    buffer_extend(frames, sizeof(uint32_t));
    buffer_append_integer(frames, frames->size, sizeof(uint32_t)); // How far back the common part is.
    piece_set_relative(layout->arena, table, frames->size, code);
    buffer_extend(frames, sizeof(uint32_t));
    buffer_append_integer(frames, code->size, sizeof(uint32_t));
    buffer_extend(frames, 1);
    if (code == layout->entry.piece && layout->kind == OUTPUT_EXECUTABLE)
        buffer_append(frames, (const uint8_t[]){UNDEFINED, DWARF_RETURN_ADDRESS}, 2);
    else
        put_rules(frames, code, scratch);
    end_record(frames, start);
    arena_reset(scratch);
}

// Its table has the start of each function and of its record, in the order of the code.
static Piece *index_of(Arena *arena, Piece *table) {
    enum { FUNCTION_FIELD = 8 };
    Buffer bytes = {.arena = arena};
    Piece *index = piece_new(arena, REGION_UNWIND_INDEX, NULL, 0, WORD);
    buffer_append(&bytes, (const uint8_t[]){1, FROM_ITSELF_32, UNSIGNED_32, FROM_INDEX_32}, 4);
    piece_set_relative(arena, index, bytes.size, table);
    buffer_extend(&bytes, sizeof(uint32_t));
    buffer_append_integer(&bytes, table->references.count, sizeof(uint32_t));
    FOR_EACH (function, &table->references) {
        const Place places[] = {function.target, {table, (int32_t)function.offset - FUNCTION_FIELD}};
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

void add_unwind_tables(Layout *layout) {
    Arena scratch = {0};
    Buffer frames = {.arena = layout->arena};
    Piece *table = piece_new(layout->arena, REGION_UNWIND_TABLE, NULL, 0, WORD);
    put_common_part(&frames);
    for (Region region = REGION_RUNTIME_CODE; region <= REGION_METHODS; region++)
        FOR_EACH (code, &layout->regions[region])
            if (code->size) describe_code(layout, table, &frames, code, &scratch);
    bool is_final = layout->kind != OUTPUT_OBJECT;
    if (is_final) buffer_extend(&frames, sizeof(uint32_t));
    table->bytes = frames.bytes;
    table->size = (uint32_t)frames.size;
    layout_reach(layout, is_final ? index_of(layout->arena, table) : table);
    arena_free(&scratch);
}
