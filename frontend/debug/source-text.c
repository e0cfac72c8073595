#include "frontend/debug/source-text.h"

#include <sha1.h>
#include <sha2.h>

#include "base/unicode.h"
#include "frontend/load/methods.h"
#include "frontend/read/assembly.h"
#include "frontend/read/cil.h"
#include "frontend/read/mapped-files.h"
#include "frontend/read/pdb.h"

static SequencePointList points_of(const Method *method) {
    const MethodDefinition *code = method_code(method);
    return code ? pdb_sequence_points(code->owner->assembly, code->token) : (SequencePointList){0};
}

static SourcePlace place_of(const SequencePoint *point) {
    return point->line ? (SourcePlace){point->document, point->line, point->column, point->last_line}
                       : (SourcePlace){0};
}

SourcePlace source_place(const Method *method, uint32_t cil_offset) {
    SequencePointList points = points_of(method);
    uint32_t low = 0;
    for (uint32_t high = points.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (points.items[middle].cil_offset <= cil_offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? place_of(&points.items[low - 1]) : (SourcePlace){0};
}

SourcePlace source_extent(const Method *method) {
    SequencePointList points = points_of(method);
    SourcePlace extent = {0};
    FOR_EACH (point, &points) {
        if (!extent.line) extent = place_of(&point);
        if (!point.line || point.document != extent.document) continue;
        if (point.line < extent.line || (point.line == extent.line && point.column < extent.column)) {
            extent.line = point.line;
            extent.column = point.column;
        }
        if (point.last_line > extent.last_line) extent.last_line = point.last_line;
    }
    return extent;
}

uint32_t move_next_row(const Method *method) {
    const MethodDefinition *code = method_code(method);
    return code ? token_row(pdb_move_next(code->owner->assembly, code->token)) : 0;
}

const char *explain_lack_of_lines(const Method *method) {
    const MethodDefinition *code = method_code(method);
    if (!method->source) return "No source lines: it was read from IR text.";
    if (!code) return "No source lines: pencil writes this method.";
    if (method->flags & METHOD_IS_FRAMEWORK) return "No source lines: the class library has no PDB.";
    if (!pdb_file(code->owner->assembly).size) return "There is no PDB.";
    if (move_next_row(method)) return "No source lines: this only starts a state machine, whose MoveNext has them.";
    return "No source lines: the C# compiler made this method.";
}

const char *document_path(const Document *document) { return document->path; }

static bool has_hash(const Document *document, const uint8_t *bytes, size_t size_in_bytes) {
    bool is_sha1 = document->hash.size == SHA1_DIGEST_LENGTH;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    if (is_sha1) {
        SHA1_CTX state;
        SHA1Init(&state);
        SHA1Update(&state, bytes, size_in_bytes);
        SHA1Final(digest, &state);
    } else {
        SHA2_CTX state;
        SHA256Init(&state);
        SHA256Update(&state, bytes, size_in_bytes);
        SHA256Final(digest, &state);
    }
    return (is_sha1 || document->hash.size == sizeof digest) &&
           memcmp(digest, document->hash.bytes, document->hash.size) == 0;
}

// Whether the file has the document's checksum, with either kind of line end: Git changes those between machines.
static bool is_same_text(const Document *document, Cursor file) {
    Arena scratch = {0};
    Buffer with_lf = {.arena = &scratch};
    Buffer with_crlf = {.arena = &scratch};
    bool is_same = has_hash(document, file.bytes, file.size);
    for (const uint8_t *next = file.bytes; !is_same && next < file.bytes + file.size; next++) {
        if (*next == '\r') continue;
        if (*next == '\n') buffer_print(&with_crlf, "\r");
        buffer_append(&with_lf, next, 1);
        buffer_append(&with_crlf, next, 1);
    }
    is_same = is_same || has_hash(document, with_lf.bytes, with_lf.size) ||
              has_hash(document, with_crlf.bytes, with_crlf.size);
    arena_free(&scratch);
    return is_same;
}

static bool read_if_same(const Document *document, const char *path, Cursor *text, Arena *arena) {
    enum { LARGEST_SOURCE = 64 << 20 };
    Cursor file = {0};
    map_file(path, &file);
    bool is_same = file.size && file.size <= LARGEST_SOURCE && is_same_text(document, file);
    if (is_same) *text = (Cursor){.bytes = arena_copy(arena, file.bytes, file.size), .size = file.size};
    unmap_file(file);
    return is_same;
}

static Cursor find_on_disk(const Document *document, Arena *arena) {
    // An assembly is often a few folders below its sources, as in bin/Release/net10.0.
    static const char *const steps_up[] = {"", "../", "../../", "../../../", "../../../../"};
    char *path = arena_format(arena, "%s", document->path);
    for (char *next = path; (next = strchr(next, '\\'));) *next = '/';
    const char *assembly = document->assembly->path;
    int folder_length = (int)(basename(assembly) - assembly);
    Cursor text = {0};
    Arena scratch = {0};
    for (const char *end = path; end && !read_if_same(document, end, &text, arena);) {
        for (size_t i = 0; i < COUNT_OF(steps_up) && !text.size; i++)
            read_if_same(document, arena_format(&scratch, "%.*s%s%s", folder_length, assembly, steps_up[i], end), &text,
                         arena);
        end = text.size ? NULL : strchr(end, '/');
        if (end) end++;
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return text;
}

static Cursor unpack_embedded(Cursor embedded, Arena *arena) {
    uint32_t size = cursor_u32(&embedded);
    return size ? inflate_bytes(arena, embedded, size) : cursor_take(&embedded, cursor_left(&embedded));
}

// The size in bytes of the line break that the text starts with, by C#'s rules. Zero if it starts with none.
static size_t line_break_size(const char *text) {
    static const char *const breaks[] = {"\r\n", "\n", "\r", "\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9"};
    for (size_t i = 0; i < COUNT_OF(breaks); i++)
        if (*text == *breaks[i] && strncmp(text, breaks[i], strlen(breaks[i])) == 0) return strlen(breaks[i]);
    return 0;
}

static StringList split_lines(Cursor bytes, Arena *arena) {
    Buffer text = {.arena = arena};
    if (bytes.size >= 2 && memcmp(bytes.bytes, "\xff\xfe", 2) == 0)
        text = utf16_to_utf8(arena, bytes.bytes, bytes.size);
    else
        buffer_append(&text, bytes.bytes, bytes.size);
    const char *end = buffer_text(&text) + text.size;
    const char *next = buffer_text(&text) + (strncmp(buffer_text(&text), "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    StringList lines = {0};
    while (next < end) {
        const char *start = next;
        while (next < end && !line_break_size(next)) next++;
        char *line = arena_format(arena, "%.*s", (int)(next - start), start);
        for (char *character = line; *character; character++)
            if ((uint8_t)*character < ' ' && *character != '\t') *character = ' ';
        PUSH(arena, &lines, line);
        if (next < end) next += line_break_size(next);
    }
    return lines;
}

StringList document_lines(Document *document) {
    if (document->has_sought_lines) return document->lines;
    document->has_sought_lines = true;
    Arena *arena = document->assembly->frontend->arena;
    Cursor bytes = unpack_embedded(document->embedded, arena);
    if (!bytes.size && document->hash.size) bytes = find_on_disk(document, arena);
    if (bytes.size) document->lines = split_lines(bytes, arena);
    return document->lines;
}
