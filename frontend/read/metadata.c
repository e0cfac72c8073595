#include "frontend/read/metadata.h"

#include <stdlib.h>

#include "frontend/read/growth.h"

// A column is a number, an index into a heap, a coded index, or INDEX(table).
typedef enum ColumnKind {
    END,
    U2,
    U4,
    TEXT,
    GUID,
    BLOB,
    TYPE_DEF_OR_REF,
    HAS_CONSTANT,
    HAS_ATTRIBUTE,
    HAS_MARSHAL,
    HAS_SECURITY,
    MEMBER_PARENT,
    HAS_SEMANTICS,
    METHOD_DEF_OR_REF,
    MEMBER_FORWARDED,
    IMPLEMENTATION,
    ATTRIBUTE_TYPE,
    RESOLUTION_SCOPE,
    TYPE_OR_METHOD_DEF,
    HAS_DEBUG_INFORMATION,
    FIRST_INDEX,
} ColumnKind;
#define INDEX(table) (FIRST_INDEX + TABLE_##table)

typedef struct Coding {
    uint8_t bits, count;
    uint8_t tables[27];
} Coding;

enum { UNUSED_TAG = 0x1e }; // The edit-and-continue log, which has no rows in an assembly.

// ECMA-335 II.24.2.6
static const Coding codings[FIRST_INDEX] = {
    [TYPE_DEF_OR_REF] = {2, 3, {TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_TYPE_SPEC}},
    [HAS_CONSTANT] = {2, 3, {TABLE_FIELD, TABLE_PARAM, TABLE_PROPERTY}},
    [HAS_ATTRIBUTE] = {5, 22, {TABLE_METHOD_DEF,   TABLE_FIELD,         TABLE_TYPE_REF,
                               TABLE_TYPE_DEF,     TABLE_PARAM,         TABLE_INTERFACE_IMPL,
                               TABLE_MEMBER_REF,   TABLE_MODULE,        TABLE_DECL_SECURITY,
                               TABLE_PROPERTY,     TABLE_EVENT,         TABLE_SIGNATURE,
                               TABLE_MODULE_REF,   TABLE_TYPE_SPEC,     TABLE_ASSEMBLY,
                               TABLE_ASSEMBLY_REF, TABLE_FILE,          TABLE_EXPORTED_TYPE,
                               TABLE_RESOURCE,     TABLE_GENERIC_PARAM, TABLE_GENERIC_PARAM_CONSTRAINT,
                               TABLE_METHOD_SPEC}},
    [HAS_MARSHAL] = {1, 2, {TABLE_FIELD, TABLE_PARAM}},
    [HAS_SECURITY] = {2, 3, {TABLE_TYPE_DEF, TABLE_METHOD_DEF, TABLE_ASSEMBLY}},
    [MEMBER_PARENT] = {3, 5, {TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_MODULE_REF, TABLE_METHOD_DEF, TABLE_TYPE_SPEC}},
    [HAS_SEMANTICS] = {1, 2, {TABLE_EVENT, TABLE_PROPERTY}},
    [METHOD_DEF_OR_REF] = {1, 2, {TABLE_METHOD_DEF, TABLE_MEMBER_REF}},
    [MEMBER_FORWARDED] = {1, 2, {TABLE_FIELD, TABLE_METHOD_DEF}},
    [IMPLEMENTATION] = {2, 3, {TABLE_FILE, TABLE_ASSEMBLY_REF, TABLE_EXPORTED_TYPE}},
    [ATTRIBUTE_TYPE] = {3, 4, {UNUSED_TAG, UNUSED_TAG, TABLE_METHOD_DEF, TABLE_MEMBER_REF}},
    [RESOLUTION_SCOPE] = {2, 4, {TABLE_MODULE, TABLE_MODULE_REF, TABLE_ASSEMBLY_REF, TABLE_TYPE_REF}},
    [TYPE_OR_METHOD_DEF] = {1, 2, {TABLE_TYPE_DEF, TABLE_METHOD_DEF}},
    [HAS_DEBUG_INFORMATION] = {5, 27, {TABLE_METHOD_DEF,     TABLE_FIELD,          TABLE_TYPE_REF,
                                       TABLE_TYPE_DEF,       TABLE_PARAM,          TABLE_INTERFACE_IMPL,
                                       TABLE_MEMBER_REF,     TABLE_MODULE,         TABLE_DECL_SECURITY,
                                       TABLE_PROPERTY,       TABLE_EVENT,          TABLE_SIGNATURE,
                                       TABLE_MODULE_REF,     TABLE_TYPE_SPEC,      TABLE_ASSEMBLY,
                                       TABLE_ASSEMBLY_REF,   TABLE_FILE,           TABLE_EXPORTED_TYPE,
                                       TABLE_RESOURCE,       TABLE_GENERIC_PARAM,  TABLE_GENERIC_PARAM_CONSTRAINT,
                                       TABLE_METHOD_SPEC,    TABLE_DOCUMENT,       TABLE_LOCAL_SCOPE,
                                       TABLE_LOCAL_VARIABLE, TABLE_LOCAL_CONSTANT, TABLE_IMPORT_SCOPE}},
};

// ECMA-335 II.22, and Portable PDB v1.0. The tables that it leaves out belong to edit-and-continue.
static const uint8_t schemas[TABLE_COUNT][MOST_COLUMNS + 1] = {
    [TABLE_MODULE] = {U2, TEXT, GUID, GUID, GUID},
    [TABLE_TYPE_REF] = {RESOLUTION_SCOPE, TEXT, TEXT},
    [TABLE_TYPE_DEF] = {U4, TEXT, TEXT, TYPE_DEF_OR_REF, INDEX(FIELD), INDEX(METHOD_DEF)},
    [TABLE_FIELD] = {U2, TEXT, BLOB},
    [TABLE_METHOD_DEF] = {U4, U2, U2, TEXT, BLOB, INDEX(PARAM)},
    [TABLE_PARAM] = {U2, U2, TEXT},
    [TABLE_INTERFACE_IMPL] = {INDEX(TYPE_DEF), TYPE_DEF_OR_REF},
    [TABLE_MEMBER_REF] = {MEMBER_PARENT, TEXT, BLOB},
    [TABLE_CONSTANT] = {U2, HAS_CONSTANT, BLOB},
    [TABLE_CUSTOM_ATTRIBUTE] = {HAS_ATTRIBUTE, ATTRIBUTE_TYPE, BLOB},
    [TABLE_FIELD_MARSHAL] = {HAS_MARSHAL, BLOB},
    [TABLE_DECL_SECURITY] = {U2, HAS_SECURITY, BLOB},
    [TABLE_CLASS_LAYOUT] = {U2, U4, INDEX(TYPE_DEF)},
    [TABLE_FIELD_LAYOUT] = {U4, INDEX(FIELD)},
    [TABLE_SIGNATURE] = {BLOB},
    [TABLE_EVENT_MAP] = {INDEX(TYPE_DEF), INDEX(EVENT)},
    [TABLE_EVENT] = {U2, TEXT, TYPE_DEF_OR_REF},
    [TABLE_PROPERTY_MAP] = {INDEX(TYPE_DEF), INDEX(PROPERTY)},
    [TABLE_PROPERTY] = {U2, TEXT, BLOB},
    [TABLE_METHOD_SEMANTICS] = {U2, INDEX(METHOD_DEF), HAS_SEMANTICS},
    [TABLE_METHOD_IMPL] = {INDEX(TYPE_DEF), METHOD_DEF_OR_REF, METHOD_DEF_OR_REF},
    [TABLE_MODULE_REF] = {TEXT},
    [TABLE_TYPE_SPEC] = {BLOB},
    [TABLE_IMPL_MAP] = {U2, MEMBER_FORWARDED, TEXT, INDEX(MODULE_REF)},
    [TABLE_FIELD_RVA] = {U4, INDEX(FIELD)},
    [TABLE_ASSEMBLY] = {U4, U2, U2, U2, U2, U4, BLOB, TEXT, TEXT},
    [TABLE_ASSEMBLY + 1] = {U4},
    [TABLE_ASSEMBLY + 2] = {U4, U4, U4},
    [TABLE_ASSEMBLY_REF] = {U2, U2, U2, U2, U4, BLOB, TEXT, TEXT, BLOB},
    [TABLE_ASSEMBLY_REF + 1] = {U4, INDEX(ASSEMBLY_REF)},
    [TABLE_ASSEMBLY_REF + 2] = {U4, U4, U4, INDEX(ASSEMBLY_REF)},
    [TABLE_FILE] = {U4, TEXT, BLOB},
    [TABLE_EXPORTED_TYPE] = {U4, U4, TEXT, TEXT, IMPLEMENTATION},
    [TABLE_RESOURCE] = {U4, U4, TEXT, IMPLEMENTATION},
    [TABLE_NESTED_CLASS] = {INDEX(TYPE_DEF), INDEX(TYPE_DEF)},
    [TABLE_GENERIC_PARAM] = {U2, U2, TYPE_OR_METHOD_DEF, TEXT},
    [TABLE_METHOD_SPEC] = {METHOD_DEF_OR_REF, BLOB},
    [TABLE_GENERIC_PARAM_CONSTRAINT] = {INDEX(GENERIC_PARAM), TYPE_DEF_OR_REF},
    [TABLE_DOCUMENT] = {BLOB, GUID, BLOB, GUID},
    [TABLE_METHOD_DEBUG] = {INDEX(DOCUMENT), BLOB},
    [TABLE_LOCAL_SCOPE] = {INDEX(METHOD_DEF), INDEX(IMPORT_SCOPE), INDEX(LOCAL_VARIABLE), INDEX(LOCAL_CONSTANT), U4,
                           U4},
    [TABLE_LOCAL_VARIABLE] = {U2, U2, TEXT},
    [TABLE_LOCAL_CONSTANT] = {TEXT, BLOB},
    [TABLE_IMPORT_SCOPE] = {INDEX(IMPORT_SCOPE), BLOB},
    [TABLE_STATE_MACHINE] = {INDEX(METHOD_DEF), INDEX(METHOD_DEF)},
    [TABLE_CUSTOM_DEBUG] = {HAS_DEBUG_INFORMATION, GUID, BLOB},
};

enum { METADATA_SIGNATURE = 0x424a5342, WIDE_TEXT = 1, WIDE_GUID = 2, WIDE_BLOB = 4, MOST_ROWS = 0xfffffe };

static uint8_t column_size(const Metadata *metadata, uint8_t kind, uint8_t heap_sizes) {
    switch (kind) {
    case U2: return 2;
    case U4: return 4;
    case TEXT: return heap_sizes & WIDE_TEXT ? 4 : 2;
    case GUID: return heap_sizes & WIDE_GUID ? 4 : 2;
    case BLOB: return heap_sizes & WIDE_BLOB ? 4 : 2;
    default: break;
    }
    if (kind >= FIRST_INDEX) return metadata->tables[kind - FIRST_INDEX].indexed_count > UINT16_MAX ? 4 : 2;
    const Coding *coding = &codings[kind];
    for (int i = 0; i < coding->count; i++)
        if (metadata->tables[coding->tables[i]].indexed_count >> (16 - coding->bits)) return 4;
    return 2;
}

static void read_indexed_counts(Metadata *metadata) {
    enum { AFTER_ID_AND_ENTRY_POINT = 24 };
    Cursor stream = cursor_at(metadata->pdb, AFTER_ID_AND_ENTRY_POINT);
    uint64_t present = cursor_integer(&stream, 8);
    for (int table = 0; table < TABLE_DOCUMENT; table++)
        if (present >> table & 1) metadata->tables[table].indexed_count = cursor_u32(&stream);
}

static const char *read_tables(Metadata *metadata, Cursor stream) {
    enum { LARGEST_HEADER = 24 + 64 * 4 };
    unpack(metadata->packed, stream.bytes, LARGEST_HEADER);
    cursor_take(&stream, 6);
    uint8_t heap_sizes = cursor_u8(&stream);
    cursor_u8(&stream);
    uint64_t present = cursor_integer(&stream, 8);
    cursor_take(&stream, 8);
    for (int table = 0; table < 64; table++) {
        uint32_t row_count = present >> table & 1 ? cursor_u32(&stream) : 0;
        if (!row_count) continue;
        if (table >= (metadata->pdb.size ? TABLE_COUNT : TABLE_DOCUMENT) || schemas[table][0] == END)
            return "its metadata has a table that assemblies do not";
        if (row_count > MOST_ROWS) return "its metadata tables are damaged";
        metadata->tables[table].row_count = metadata->tables[table].indexed_count = row_count;
    }
    for (int table = 0; table < TABLE_COUNT; table++) {
        TableLayout *layout = &metadata->tables[table];
        for (int column = 0; schemas[table][column] != END; column++) {
            layout->row_size += column_size(metadata, schemas[table][column], heap_sizes);
            layout->offsets[column + 1] = (uint8_t)layout->row_size;
        }
        layout->rows = cursor_take(&stream, (uint64_t)layout->row_count * layout->row_size).bytes;
    }
    return stream.has_failed ? "its metadata tables are damaged" : NULL;
}

const char *metadata_read(Metadata *metadata, Cursor root) {
    unpack(metadata->packed, root.bytes, CHUNK_SIZE / 8); // Far more than the root and its streams' headers take.
    if (cursor_u32(&root) != METADATA_SIGNATURE) return "its metadata is damaged";
    cursor_take(&root, 8);
    cursor_take(&root, cursor_u32(&root));
    cursor_u16(&root);
    Cursor tables = {.has_failed = true};
    for (uint32_t count = cursor_u16(&root); count; count--) {
        Cursor start = cursor_at(root, cursor_u32(&root));
        Cursor stream = cursor_take(&start, cursor_u32(&root));
        const char *name = (const char *)root.bytes + root.offset;
        cursor_take(&root, align_up(strnlen(name, cursor_left(&root)) + 1, 4));
        if (root.has_failed || stream.has_failed) return "its metadata is damaged";
        if (!strcmp(name, "#~") || !strcmp(name, "#-")) tables = stream;
        if (!strcmp(name, "#Strings")) metadata->strings = stream;
        if (!strcmp(name, "#US")) metadata->user_strings = stream;
        if (!strcmp(name, "#Blob")) metadata->blobs = stream;
        if (!strcmp(name, "#GUID")) metadata->guids = unpacked(metadata->packed, stream);
        if (!strcmp(name, "#Pdb")) metadata->pdb = stream;
    }
    if (metadata->pdb.size) read_indexed_counts(metadata);
    // With a NUL last, every offset in the heap starts a text that ends inside it.
    Cursor *strings = &metadata->strings;
    for (; strings->size; strings->size--) {
        unpack(metadata->packed, &strings->bytes[strings->size - 1], 1);
        if (!strings->bytes[strings->size - 1]) break;
    }
    return read_tables(metadata, tables);
}

void metadata_report_damage(const Metadata *metadata, const char *what) {
    report_error(metadata->diagnostics,
                 metadata->growth ? "In the dynamic assembly %s, %s."
                                  : "%s: the assembly is damaged: %s. Try building it again",
                 metadata->path, what);
}

bool metadata_check(const Metadata *metadata, Token token, Table table) {
    if (token_table(token) == table && table < TABLE_COUNT && token_row(token) - 1 < metadata->tables[table].row_count)
        return true;
    metadata_report_damage(metadata, "a token names no row of the right table");
    return false;
}

bool is_text_column(Table table, int column) { return schemas[table][column] == TEXT; }

static uint32_t raw_cell(const Metadata *metadata, Token row, int column) {
    const TableLayout *layout = &metadata->tables[token_table(row)];
    const uint8_t *cell = layout->rows + (size_t)(token_row(row) - 1) * layout->row_size + layout->offsets[column];
    unpack(metadata->packed, cell, 4);
    uint32_t value = cell[0] | cell[1] << 8;
    if (layout->offsets[column + 1] - layout->offsets[column] == 4) value |= cell[2] << 16 | (uint32_t)cell[3] << 24;
    return value;
}

uint32_t metadata_cell(const Metadata *metadata, Token row, int column) {
    if (!metadata_check(metadata, row, token_table(row))) return 0;
    if (metadata->growth) return grown_row(metadata, row)->cells[column];
    uint32_t value = raw_cell(metadata, row, column);
    uint8_t kind = schemas[token_table(row)][column];
    if (kind <= BLOB) return value;
    if (kind >= FIRST_INDEX) return token_new(kind - FIRST_INDEX, token_row(value));
    const Coding *coding = &codings[kind];
    uint32_t tag = value & ((1U << coding->bits) - 1);
    return token_new(tag < coding->count ? coding->tables[tag] : UNUSED_TAG, token_row(value >> coding->bits));
}

static const char *heap_text(const Metadata *metadata, uint32_t offset) {
    const uint8_t *text = metadata->strings.bytes + offset;
    PackedFile *file = metadata->packed;
    for (const uint8_t *part = text; file;) {
        unpack(file, part, 1);
        size_t size = CHUNK_SIZE - (size_t)(part - file->bytes) % CHUNK_SIZE;
        if (strnlen((const char *)part, size) < size) break;
        part += size;
    }
    return (const char *)text;
}

const char *metadata_text(const Metadata *metadata, Token row, int column) {
    uint32_t offset = metadata_cell(metadata, row, column);
    if (offset < metadata->strings.size) return heap_text(metadata, offset);
    metadata_report_damage(metadata, "a name lies outside its heap");
    return "";
}

static Cursor heap_blob(const Metadata *metadata, Cursor heap, uint32_t offset) {
    heap = cursor_at(heap, offset);
    if (!heap.has_failed) unpack(metadata->packed, heap.bytes + offset, 4); // Its length.
    Cursor blob = unpacked(metadata->packed, cursor_blob(&heap));
    if (blob.has_failed) metadata_report_damage(metadata, "a blob lies outside its heap");
    return blob;
}

Cursor metadata_blob(const Metadata *metadata, Token row, int column) {
    return heap_blob(metadata, metadata->blobs, metadata_cell(metadata, row, column));
}

Cursor metadata_user_string(const Metadata *metadata, Token token) {
    if (token_table(token) != TABLE_USER_STRING) metadata_report_damage(metadata, "a token names no string");
    Cursor text = heap_blob(metadata, metadata->user_strings, token_row(token));
    text.size &= ~(size_t)1; // A flag follows the text.
    return text;
}

TokenRange metadata_list(const Metadata *metadata, Token row, int column) {
    Table table = schemas[token_table(row)][column] - FIRST_INDEX;
    if (metadata->growth) return owned_rows(metadata, row, table);
    Token limit = token_new(table, metadata_row_count(metadata, table) + 1);
    bool is_last = token_row(row) == metadata_row_count(metadata, token_table(row));
    TokenRange range = {.first = metadata_cell(metadata, row, column),
                        .end = is_last ? limit : metadata_cell(metadata, row + 1, column)};
    if (range.first && range.first <= range.end && range.end <= limit) return range;
    metadata_report_damage(metadata, "a list of members is out of order");
    return (TokenRange){0};
}

// How many rows of a sorted table have a cell below `value`.
static uint32_t count_below(const Metadata *metadata, Table table, int column, uint32_t value) {
    uint32_t low = 0;
    uint32_t high = metadata_row_count(metadata, table);
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (raw_cell(metadata, token_new(table, middle + 1), column) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Table map_of(Table groups) { return groups == TABLE_EVENT ? TABLE_EVENT_MAP : TABLE_PROPERTY_MAP; }

// The maps need not be sorted by their types.
TokenRange metadata_groups(const Metadata *metadata, Token type, Table table) {
    if (metadata->growth) return owned_rows(metadata, type, table);
    Token list = token_new(map_of(table), metadata_row_count(metadata, map_of(table)));
    while (token_row(list) && metadata_cell(metadata, list, MAP_PARENT) != type) list--;
    return token_row(list) ? metadata_list(metadata, list, MAP_LIST) : (TokenRange){0};
}

static Token row_that_lists(const Metadata *metadata, Table table, int column, Token member) {
    return token_new(table, count_below(metadata, table, column, token_row(member) + 1));
}

Token metadata_owner(const Metadata *metadata, Token member) {
    Table table = token_table(member);
    if (metadata->growth) return metadata_check(metadata, member, table) ? grown_row(metadata, member)->owner : 0;
    if (table == TABLE_PARAM) return row_that_lists(metadata, TABLE_METHOD_DEF, METHOD_DEF_PARAMETERS, member);
    if (table == TABLE_PROPERTY || table == TABLE_EVENT)
        return metadata_cell(metadata, row_that_lists(metadata, map_of(table), MAP_LIST, member), MAP_PARENT);
    return row_that_lists(metadata, TABLE_TYPE_DEF, table == TABLE_FIELD ? TYPE_DEF_FIELDS : TYPE_DEF_METHODS, member);
}

TokenRange metadata_find(const Metadata *metadata, Table table, int column, Token key) {
    if (metadata->growth) return owned_rows(metadata, key, table);
    uint32_t value = token_row(key);
    uint8_t kind = schemas[table][column];
    if (kind < FIRST_INDEX) {
        const Coding *coding = &codings[kind];
        const uint8_t *tag = memchr(coding->tables, token_table(key), coding->count);
        if (!tag) return (TokenRange){0};
        value = value << coding->bits | (uint32_t)(tag - coding->tables);
    }
    TokenRange range = {.first = token_new(table, count_below(metadata, table, column, value) + 1)};
    range.end = range.first;
    while (token_row(range.end) <= metadata_row_count(metadata, table) &&
           raw_cell(metadata, range.end, column) == value)
        range.end++;
    return range;
}

Token metadata_find_one(const Metadata *metadata, Table table, int column, Token key) {
    TokenRange range = metadata_find(metadata, table, column, key);
    return take_row(&range);
}

bool is_unfinished(const Metadata *metadata, Token type) {
    return metadata->growth && metadata_check(metadata, type, TABLE_TYPE_DEF) &&
           grown_row(metadata, type)->is_unfinished;
}

const char *metadata_attribute_name(const Metadata *metadata, Token attribute) {
    Token constructor = metadata_cell(metadata, attribute, ATTRIBUTE_CONSTRUCTOR);
    Token type = token_table(constructor) == TABLE_MEMBER_REF ? metadata_cell(metadata, constructor, MEMBER_REF_PARENT)
                                                              : metadata_owner(metadata, constructor);
    if (token_table(type) == TABLE_TYPE_DEF) return metadata_text(metadata, type, TYPE_DEF_NAME);
    return token_table(type) == TABLE_TYPE_REF ? metadata_text(metadata, type, TYPE_REF_NAME) : "";
}

bool metadata_attribute(const Metadata *metadata, Token parent, const char *name, Cursor *arguments) {
    FOR_EACH_ROW (row, metadata_find(metadata, TABLE_CUSTOM_ATTRIBUTE, ATTRIBUTE_PARENT, parent)) {
        if (strcmp(metadata_attribute_name(metadata, row), name) != 0) continue;
        if (arguments) *arguments = cursor_at(metadata_blob(metadata, row, ATTRIBUTE_VALUE), 2);
        return true;
    }
    return false;
}
