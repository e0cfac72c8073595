// The formats are "Portable PDB v1.0" and "PE/COFF Specification Addendum" in the documents of dotnet/runtime.
#include "frontend/read/pdb.h"

#define ZLIB_CONST
#include <zlib.h>

#include "frontend/read/assembly.h"

enum { DOCUMENT_NAME, DOCUMENT_HASH = 2 };
enum { METHOD_DEBUG_DOCUMENT, METHOD_DEBUG_POINTS };
enum { LOCAL_SCOPE_METHOD, LOCAL_SCOPE_VARIABLES = 2, LOCAL_SCOPE_START = 4, LOCAL_SCOPE_LENGTH };
enum { LOCAL_VARIABLE_INDEX = 1, LOCAL_VARIABLE_NAME };
enum { CUSTOM_DEBUG_PARENT, CUSTOM_DEBUG_KIND, CUSTOM_DEBUG_VALUE };
enum { DEBUG_ENTRY_SIZE = 28, DEBUG_CODE_VIEW = 2, DEBUG_EMBEDDED_PDB = 17 };
enum { GUID_SIZE = 16, PDB_ID_SIZE = 20, LONGEST_PATH = 4096, LAST_LINE = 0x20000000, LARGEST_INFLATED = 256 << 20 };

// 0E8A571B-6926-466E-B4AD-8AB04611F5FE
static const uint8_t embedded_source_kind[GUID_SIZE] = {0x1b, 0x57, 0x8a, 0x0e, 0x26, 0x69, 0x6e, 0x46,
                                                        0xb4, 0xad, 0x8a, 0xb0, 0x46, 0x11, 0xf5, 0xfe};

// A PDB that is absent or unusable is one with no rows.
struct Pdb {
    Cursor file;
    Metadata metadata;
    Diagnostics damage;
    Document *documents; // By row.
    VECTOR(SequencePointList) points;
};

// What an assembly says of its PDB.
typedef struct DebugEntries {
    uint8_t id[PDB_ID_SIZE];
    const char *file_name; // Or null.
    Cursor embedded;
} DebugEntries;

Cursor inflate_bytes(Arena *arena, Cursor deflated, uint32_t size_in_bytes) {
    enum { BEST_RATIO = 1032 }; // Of deflate. A false size must not decide what is allocated.
    z_stream stream = {.next_in = deflated.bytes + deflated.offset, .avail_in = (uInt)cursor_left(&deflated)};
    if (deflated.has_failed || size_in_bytes > LARGEST_INFLATED || size_in_bytes / BEST_RATIO > stream.avail_in ||
        inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return (Cursor){.has_failed = true};
    Cursor result = {.bytes = stream.next_out = arena_allocate(arena, (size_t)size_in_bytes + 1)};
    stream.avail_out = size_in_bytes;
    result.has_failed = inflate(&stream, Z_FINISH) != Z_STREAM_END || stream.avail_out;
    result.size = result.has_failed ? 0 : size_in_bytes;
    inflateEnd(&stream);
    return result;
}

static DebugEntries read_debug_entries(const Assembly *assembly) {
    DebugEntries found = {0};
    for (Cursor entries = assembly->pe.debug_entries; cursor_left(&entries) >= DEBUG_ENTRY_SIZE;) {
        Cursor entry = cursor_at(cursor_take(&entries, DEBUG_ENTRY_SIZE), 4);
        uint32_t stamp = cursor_u32(&entry);
        cursor_u32(&entry);
        uint32_t type = cursor_u32(&entry);
        uint32_t size = cursor_u32(&entry);
        cursor_u32(&entry);
        Cursor start = cursor_at(assembly->pe.file, cursor_u32(&entry));
        Cursor data = cursor_at(cursor_take(&start, size), 4); // After "RSDS" or "MPDB".
        if (type == DEBUG_EMBEDDED_PDB) found.embedded = data;
        Cursor guid = cursor_take(&data, GUID_SIZE);
        cursor_u32(&data);
        // A ReadyToRun image has a further entry, for its native code, whose name ends in ".ni.pdb".
        if (type != DEBUG_CODE_VIEW || data.has_failed) continue;
        const char *path =
            arena_format(assembly->frontend->arena, "%.*s", (int)cursor_left(&data), data.bytes + data.offset);
        if (strstr(path, ".ni.pdb")) continue;
        memcpy(found.id, guid.bytes, GUID_SIZE);
        memcpy(found.id + GUID_SIZE, &stamp, sizeof stamp);
        for (found.file_name = path; *path; path++)
            if (*path == '/' || *path == '\\') found.file_name = path + 1;
    }
    return found;
}

static void check_cursor(const Pdb *pdb, Cursor cursor) {
    if (cursor.has_failed) metadata_report_damage(&pdb->metadata, "a blob is cut short");
}

static const char *read_document_path(const Pdb *pdb, Cursor parts, Arena *arena) {
    Buffer path = {.arena = arena};
    uint8_t separator = cursor_u8(&parts);
    for (bool is_first = true; cursor_left(&parts) && !parts.has_failed && path.size < LONGEST_PATH; is_first = false) {
        Cursor heap = cursor_at(pdb->metadata.blobs, cursor_compressed(&parts));
        Cursor part = cursor_blob(&heap);
        check_cursor(pdb, part);
        if (!is_first && separator) buffer_append(&path, &separator, 1);
        buffer_append(&path, part.bytes, part.size < LONGEST_PATH ? part.size : LONGEST_PATH);
    }
    check_cursor(pdb, parts);
    return buffer_text(&path);
}

static void read_documents(Pdb *pdb, const Assembly *assembly) {
    Arena *arena = assembly->frontend->arena;
    const Metadata *metadata = &pdb->metadata;
    uint32_t count = metadata_row_count(metadata, TABLE_DOCUMENT);
    pdb->documents = NEW_ARRAY(arena, Document, count + 1);
    for (uint32_t row = 1; row <= count && !pdb->damage.error; row++) {
        Token token = token_new(TABLE_DOCUMENT, row);
        Document *document = &pdb->documents[row];
        document->assembly = assembly;
        document->path = read_document_path(pdb, metadata_blob(metadata, token, DOCUMENT_NAME), arena);
        document->hash = metadata_blob(metadata, token, DOCUMENT_HASH);
        TokenRange extras = metadata_find(metadata, TABLE_CUSTOM_DEBUG, CUSTOM_DEBUG_PARENT, token);
        for (Token extra = extras.first; extra < extras.end; extra++) {
            uint64_t index = metadata_cell(metadata, extra, CUSTOM_DEBUG_KIND) - 1;
            Cursor heap = cursor_at(metadata->guids, index * GUID_SIZE);
            Cursor kind = cursor_take(&heap, GUID_SIZE);
            if (!kind.has_failed && memcmp(kind.bytes, embedded_source_kind, GUID_SIZE) == 0)
                document->embedded = metadata_blob(metadata, extra, CUSTOM_DEBUG_VALUE);
        }
    }
}

// ECMA-335 II.23.2: the sign has been rotated into the lowest bit.
static uint32_t read_difference(Cursor *blob) {
    uint8_t first = cursor_peek(*blob);
    uint32_t bits = cursor_compressed(blob);
    return (bits >> 1) - (bits & 1 ? 1U << (first < 0x80 ? 6 : first < 0xc0 ? 13 : 28) : 0);
}

static SequencePointList read_points(const Pdb *pdb, Token row, Arena *arena) {
    SequencePointList points = {0};
    Cursor blob = metadata_blob(&pdb->metadata, row, METHOD_DEBUG_POINTS);
    if (!blob.size) return points;
    cursor_compressed(&blob); // The signature of the locals.
    uint32_t document = token_row(metadata_cell(&pdb->metadata, row, METHOD_DEBUG_DOCUMENT));
    if (!document) document = cursor_compressed(&blob);
    SequencePoint point = {0}; // Its line and column are those of the last point that is not hidden.
    while (cursor_left(&blob) && !blob.has_failed) {
        uint32_t step = cursor_compressed(&blob);
        if (!step && points.count) {
            document = cursor_compressed(&blob);
            continue;
        }
        if (!metadata_check(&pdb->metadata, token_new(TABLE_DOCUMENT, document), TABLE_DOCUMENT)) break;
        point.cil_offset += step;
        point.document = &pdb->documents[document];
        uint32_t further_lines = cursor_compressed(&blob);
        if (!cursor_compressed(&blob) && !further_lines) {
            PUSH(arena, &points, (SequencePoint){.cil_offset = point.cil_offset, .document = point.document});
            continue;
        }
        uint32_t (*read)(Cursor *) = point.line ? read_difference : cursor_compressed;
        point.line += read(&blob);
        point.column += read(&blob);
        point.last_line = point.line + further_lines;
        blob.has_failed |= !point.line || point.line >= LAST_LINE;
        PUSH(arena, &points, point);
    }
    check_cursor(pdb, blob);
    return points;
}

static TokenRange variables_of(const Metadata *metadata, Token scope) {
    Token limit = token_new(TABLE_LOCAL_VARIABLE, metadata_row_count(metadata, TABLE_LOCAL_VARIABLE) + 1);
    bool is_last = token_row(scope) == metadata_row_count(metadata, TABLE_LOCAL_SCOPE);
    TokenRange range = {.first = metadata_cell(metadata, scope, LOCAL_SCOPE_VARIABLES),
                        .end = is_last ? limit : metadata_cell(metadata, scope + 1, LOCAL_SCOPE_VARIABLES)};
    if (range.first && range.first <= range.end && range.end <= limit) return range;
    metadata_report_damage(metadata, "a scope's list of locals is out of order");
    return (TokenRange){0};
}

// Returns null, or why it cannot be used.
static const char *read_pdb(Pdb *pdb, Cursor bytes, const DebugEntries *entries, const Assembly *assembly) {
    Arena *arena = assembly->frontend->arena;
    Metadata *metadata = &pdb->metadata;
    if (bytes.size >= 4 && memcmp(bytes.bytes, "Micr", 4) == 0) return "it is a Windows PDB, not a portable one";
    if (metadata_read(metadata, bytes) || metadata->pdb.size < PDB_ID_SIZE) return "it is damaged";
    // A carried assembly has lost its debug entries, but the build has compared them.
    if (!assembly->pe.packed && memcmp(metadata->pdb.bytes, entries->id, PDB_ID_SIZE) != 0)
        return "it is from another build of the assembly";
    read_documents(pdb, assembly);
    size_t point_count = 0;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_METHOD_DEBUG) && !pdb->damage.error; row++) {
        SequencePointList points = read_points(pdb, token_new(TABLE_METHOD_DEBUG, row), arena);
        PUSH(arena, &pdb->points, points);
        point_count += points.count;
        if (point_count > bytes.size) return "it is damaged"; // Methods could all share one long list.
    }
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_LOCAL_SCOPE); row++)
        variables_of(metadata, token_new(TABLE_LOCAL_SCOPE, row));
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_LOCAL_VARIABLE); row++)
        metadata_text(metadata, token_new(TABLE_LOCAL_VARIABLE, row), LOCAL_VARIABLE_NAME);
    return pdb->damage.error ? "it is damaged" : NULL;
}

static const Pdb *pdb_of(Assembly *assembly) {
    if (assembly->pdb) return assembly->pdb;
    Arena *arena = assembly->frontend->arena;
    Pdb *pdb = assembly->pdb = NEW(arena, Pdb);
    if (assembly->is_framework) return pdb;
    DebugEntries entries = read_debug_entries(assembly);
    Cursor bytes = {0};
    const AssemblySource *source = assembly->frontend->assemblies->source;
    const char *path = entries.embedded.size ? arena_format(arena, "the PDB in %s", assembly->path)
                                             : source->read_pdb(assembly, entries.file_name, &bytes);
    if (!path) return pdb;
    const char *fault = NULL;
    if (entries.embedded.size) {
        uint32_t size = cursor_u32(&entries.embedded);
        bytes = inflate_bytes(arena, entries.embedded, size);
        if (size > LARGEST_INFLATED) fault = "it unpacks to over 256 MB";
    } else {
        if (bytes.has_failed) fault = "it cannot be read";
        PUSH(arena, &assembly->frontend->assemblies->pdb_files, path);
    }
    *pdb = (Pdb){.file = bytes, .metadata = {.path = path, .diagnostics = &pdb->damage}, .damage = {.arena = arena}};
    if (!fault) fault = read_pdb(pdb, bytes, &entries, assembly);
    if (!fault) return pdb;
    *pdb = (Pdb){0};
    PUSH(arena, &assembly->frontend->assemblies->pdb_warnings,
         arena_format(arena, "%s: %s, so there are no source lines or names of locals", path, fault));
    return pdb;
}

Cursor pdb_file(Assembly *assembly) { return pdb_of(assembly)->file; }

SequencePointList pdb_sequence_points(Assembly *assembly, Token method) {
    const Pdb *pdb = pdb_of(assembly);
    uint32_t index = token_row(method) - 1;
    return index < pdb->points.count ? pdb->points.items[index] : (SequencePointList){0};
}

Token pdb_move_next(Assembly *assembly, Token method) {
    enum { STATE_MACHINE_MOVE_NEXT, STATE_MACHINE_KICKOFF };
    const Metadata *metadata = &pdb_of(assembly)->metadata;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_STATE_MACHINE); row++) {
        Token machine = token_new(TABLE_STATE_MACHINE, row);
        if (metadata_cell(metadata, machine, STATE_MACHINE_KICKOFF) == method)
            return metadata_cell(metadata, machine, STATE_MACHINE_MOVE_NEXT);
    }
    return 0;
}

NamedLocalList pdb_named_locals(Assembly *assembly, Token method, Arena *arena) {
    const Metadata *metadata = &pdb_of(assembly)->metadata;
    NamedLocalList locals = {0};
    TokenRange scopes = metadata_find(metadata, TABLE_LOCAL_SCOPE, LOCAL_SCOPE_METHOD, method);
    for (Token scope = scopes.first; scope < scopes.end; scope++) {
        uint32_t start = metadata_cell(metadata, scope, LOCAL_SCOPE_START);
        uint32_t end = start + metadata_cell(metadata, scope, LOCAL_SCOPE_LENGTH);
        TokenRange variables = variables_of(metadata, scope);
        for (Token variable = variables.first; variable < variables.end; variable++)
            PUSH(arena, &locals,
                 (NamedLocal){metadata_text(metadata, variable, LOCAL_VARIABLE_NAME),
                              metadata_cell(metadata, variable, LOCAL_VARIABLE_INDEX), start, end});
    }
    return locals;
}

const char **pdb_local_names(Assembly *assembly, Token method, uint32_t count, Arena *arena) {
    const char **names = NEW_ARRAY(arena, const char *, count + 1);
    NamedLocalList locals = pdb_named_locals(assembly, method, arena);
    // The C# compiler's own locals have names such as CS$<>8__locals0.
    FOR_EACH (local, &locals)
        if (local.index < count && !names[local.index] && *local.name && !strchr(local.name, '<'))
            names[local.index] = local.name;
    return names;
}
