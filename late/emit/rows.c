#include "late/emit/rows.h"

#include "late/reflection/modules.h"

// A token has three bytes for a row, or for the offset of a string.
enum { MOST_ROWS = 0xfffffe, LARGEST_USER_STRINGS = 0xffffff, LARGEST_HEAP = 0x1fffffff };

typedef struct Writer {
    Growth growth; // First, so that the metadata leads here.
    // What is handed out stays where it is when a heap moves, as nothing in an arena is freed.
    Buffer heaps[HEAP_COUNT];
    BytesMap offsets[HEAP_COUNT];
    BytesMap references; // Tokens, by their table and cells.
} Writer;

typedef struct Request {
    LateModule *module;
    union {
        struct {
            Heap heap;
            Cursor bytes;
        };
        struct {
            Table table;
            const GrownRow *row;
        };
        struct {
            Token token;
            uint32_t column, cleared_bits, set_bits;
        };
    };
} Request;

uint32_t pencil_late_add_to_heap(LateModule *module, Heap heap, const uint8_t *bytes, uint32_t size);
Token pencil_late_add_row(LateModule *module, Table table, Token owner, const uint32_t *cells, uint32_t count);
void pencil_late_change_cell(LateModule *module, Token row, uint32_t column, uint32_t cleared_bits, uint32_t set_bits);

static void show_heaps(Metadata *metadata, const Writer *writer) {
    Cursor *cursors[HEAP_COUNT] = {&metadata->strings, &metadata->blobs, &metadata->user_strings};
    for (int i = 0; i < HEAP_COUNT; i++)
        *cursors[i] = (Cursor){.bytes = writer->heaps[i].bytes, .size = writer->heaps[i].size};
}

void start_growth(Late *late, Metadata *metadata) {
    Writer *writer = NEW(late->arena, Writer);
    for (int i = 0; i < HEAP_COUNT; i++) {
        writer->heaps[i].arena = late->arena;
        buffer_extend(&writer->heaps[i], 1); // Offset zero is the empty text or blob.
    }
    metadata->growth = &writer->growth;
    show_heaps(metadata, writer);
}

static uint32_t fail_as_full(Late *late, const Assembly *assembly, const char *part) {
    return late_fail(late, FAILS_AS_OUT_OF_MEMORY, NULL,
                     arena_format(&late->scratch, "The assembly %s has no room for more %s.", assembly->name, part));
}

uint32_t add_to_heap(Late *late, Assembly *assembly, Heap heap, Cursor bytes) {
    if (!bytes.size) return 0;
    Writer *writer = (Writer *)assembly->metadata.growth;
    uintptr_t offset = (uintptr_t)bytes_map_get(&writer->offsets[heap], bytes.bytes, bytes.size);
    if (offset) return (uint32_t)offset;
    Buffer *buffer = &writer->heaps[heap];
    offset = buffer->size;
    if (heap == HEAP_USER_STRINGS && offset > LARGEST_USER_STRINGS) return fail_as_full(late, assembly, "strings");
    if (offset + bytes.size > LARGEST_HEAP) return fail_as_full(late, assembly, "names, signatures or code");
    if (heap != HEAP_TEXTS) buffer_append_compressed(buffer, (uint32_t)bytes.size);
    buffer_append(buffer, bytes.bytes, bytes.size);
    if (heap == HEAP_TEXTS) buffer_extend(buffer, 1);
    bytes_map_put(late->arena, &writer->offsets[heap], bytes.bytes, bytes.size, (void *)offset);
    show_heaps(&assembly->metadata, writer);
    return (uint32_t)offset;
}

uint32_t add_name(Late *late, Assembly *assembly, const char *text) {
    return add_to_heap(late, assembly, HEAP_TEXTS, (Cursor){.bytes = (const uint8_t *)text, .size = strlen(text)});
}

SplitName add_type_name(Late *late, Assembly *assembly, const char *full_name) {
    const char *dot = strrchr(full_name, '.');
    if (dot && dot > full_name && dot[-1] == '.') dot--; // The name itself starts with one.
    if (!dot || dot == full_name) return (SplitName){0, add_name(late, assembly, full_name)};
    Cursor name_space = {.bytes = (const uint8_t *)full_name, .size = (size_t)(dot - full_name)};
    return (SplitName){add_to_heap(late, assembly, HEAP_TEXTS, name_space), add_name(late, assembly, dot + 1)};
}

static bool holds_references(Table table) {
    return table == TABLE_TYPE_REF || table == TABLE_MEMBER_REF || table == TABLE_TYPE_SPEC ||
           table == TABLE_METHOD_SPEC || table == TABLE_SIGNATURE || table == TABLE_MODULE_REF;
}

static bool has_one_for_each_owner(Table table) {
    return table == TABLE_CONSTANT || table == TABLE_FIELD_MARSHAL || table == TABLE_CLASS_LAYOUT ||
           table == TABLE_FIELD_LAYOUT || table == TABLE_IMPL_MAP || table == TABLE_FIELD_RVA;
}

Token add_row(Late *late, Assembly *assembly, Table table, const GrownRow *row) {
    if (late_has_failed(late)) return 0;
    Metadata *metadata = &assembly->metadata;
    Writer *writer = (Writer *)metadata->growth;
    Growth *growth = &writer->growth;
    uint32_t key[] = {table, row->cells[0], row->cells[1], row->cells[2]};
    Token token = holds_references(table) ? (Token)(uintptr_t)bytes_map_get(&writer->references, key, sizeof key) : 0;
    if (token) return token;
    forget_rows(late, assembly);
    IndexList *owned = map_get(&growth->owned, owned_key(row->owner, table));
    if (owned && has_one_for_each_owner(table)) {
        *grown_row(metadata, owned->items[0]) = *row;
        return owned->items[0];
    }
    if (growth->tables[table].count == MOST_ROWS) return fail_as_full(late, assembly, "rows of metadata");
    PUSH(late->arena, &growth->tables[table], *row);
    token = token_new(table, ++metadata->tables[table].row_count);
    if (holds_references(table))
        bytes_map_put(late->arena, &writer->references, key, sizeof key, (void *)(uintptr_t)token);
    if (!row->owner) return token;
    if (!owned) map_put(late->arena, &growth->owned, owned_key(row->owner, table), owned = NEW(late->arena, IndexList));
    PUSH(late->arena, owned, token);
    return token;
}

static uintptr_t serve_heap(Late *late, const void *details) {
    const Request *request = details;
    return add_to_heap(late, request->module->assembly, request->heap, request->bytes);
}

uint32_t pencil_late_add_to_heap(LateModule *module, Heap heap, const uint8_t *bytes, uint32_t size) {
    return (uint32_t)late_request(serve_heap,
                                  &(Request){module, .heap = heap, .bytes = {.bytes = bytes, .size = size}});
}

static uintptr_t serve_row(Late *late, const void *details) {
    const Request *request = details;
    return add_row(late, request->module->assembly, request->table, request->row);
}

Token pencil_late_add_row(LateModule *module, Table table, Token owner, const uint32_t *cells, uint32_t count) {
    GrownRow row = {.owner = owner};
    memcpy(row.cells, cells, count * sizeof *cells);
    return (Token)late_request(serve_row, &(Request){module, .table = table, .row = &row});
}

static uintptr_t change_cell(Late *late, const void *details) {
    const Request *request = details;
    Assembly *assembly = request->module->assembly;
    if (!metadata_check(&assembly->metadata, request->token, token_table(request->token))) return 0;
    uint32_t *cell = &grown_row(&assembly->metadata, request->token)->cells[request->column];
    *cell = (*cell & ~request->cleared_bits) | request->set_bits;
    forget_rows(late, assembly);
    return 0;
}

void pencil_late_change_cell(LateModule *module, Token row, uint32_t column, uint32_t cleared_bits, uint32_t set_bits) {
    late_request(change_cell, &(Request){module, .token = row, .column = column, .cleared_bits = cleared_bits,
                                         .set_bits = set_bits});
}
