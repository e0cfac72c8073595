// An archive is a row of members, each after a header of text. Its index of symbols is not used, since each member
// lists its own, so an archive needs no `ranlib`.
#include "backend/native/archive.h"

#include <ar.h>
#include <ctype.h>

#define THIN_MAGIC "!<thin>\n"
#define BITCODE_MAGIC "BC\xc0\xde"

typedef struct Archive {
    const NativeContext *context;
    NativeObject file;
    Cursor long_names;
} Archive;

static bool starts_with(Cursor bytes, const char *magic) {
    return bytes.size >= strlen(magic) && memcmp(bytes.bytes, magic, strlen(magic)) == 0;
}

// Its digits are followed only by spaces. Otherwise this gives more than any file has.
static uint64_t number_in(Cursor field) {
    uint64_t number = 0;
    if (!isdigit(cursor_peek(field))) return UINT64_MAX;
    while (isdigit(cursor_peek(field))) number = number * 10 + cursor_u8(&field) - '0';
    while (cursor_peek(field) == ' ') cursor_u8(&field);
    return cursor_left(&field) ? UINT64_MAX : number;
}

// GNU ends a name with a slash, and BSD pads it.
static const char *text_of_name(Arena *arena, Cursor text) {
    enum { LONGEST_NAME = 4096 };
    const char *start = (const char *)text.bytes + text.offset;
    size_t length = 0;
    while (length < cursor_left(&text) && length < LONGEST_NAME && start[length] && start[length] != '\n') length++;
    while (length && start[length - 1] == ' ') length--;
    if (length && start[length - 1] == '/') length--;
    return arena_format(arena, "%.*s", (int)length, start);
}

// A long name is in a table or, for BSD, before the contents.
static const char *name_of_member(const Archive *archive, Cursor field, Cursor *contents) {
    Arena *arena = archive->context->arena;
    if (starts_with(field, "/"))
        return text_of_name(arena, cursor_at(archive->long_names, number_in(cursor_at(field, 1))));
    if (!starts_with(field, "#1/")) return text_of_name(arena, field);
    Cursor name = cursor_take(contents, number_in(cursor_at(field, 3)));
    *contents = cursor_take(contents, cursor_left(contents));
    return text_of_name(arena, name);
}

static void add_object(const NativeContext *context, NativeObject object, NativeObjectList *objects) {
    if (starts_with(object.bytes, BITCODE_MAGIC)) {
        report_error(context->diagnostics, "%s: it holds no machine code. Compile it without -flto", object.name);
    } else if (!starts_with(object.bytes, ELFMAG)) {
        bool is_script = object.bytes.size && memmem(object.bytes.bytes, object.bytes.size, "GROUP (", 7);
        report_error(context->diagnostics, "%s: %s", object.name,
                     is_script ? "it is a script for ld. Link the archives that it names"
                               : "it is neither an ELF object nor an archive");
    } else if (read_object_symbols(context, &object)) {
        NativeObject *lasting = arena_copy(context->arena, &object, sizeof object);
        for (uint32_t i = 0; i < lasting->symbol_count; i++) lasting->symbols[i].object = lasting;
        PUSH(context->arena, objects, lasting);
    }
}

static const char *path_of_thin_member(Arena *arena, const char *archive, const char *name) {
    const char *slash = strrchr(archive, '/');
    return *name == '/' || !slash ? name : arena_format(arena, "%.*s/%s", (int)(slash - archive), archive, name);
}

// An archive may hold other files too.
static bool is_meant_as_object(const char *name, Cursor contents) {
    const char *extension = strrchr(name, '.');
    return starts_with(contents, ELFMAG) || starts_with(contents, BITCODE_MAGIC) ||
           (extension && strcmp(extension, ".o") == 0);
}

static void list_members(Archive *archive, FileReader reader, NativeObjectList *objects) {
    const NativeContext *context = archive->context;
    bool is_thin = starts_with(archive->file.bytes, THIN_MAGIC);
    Cursor rest = cursor_at(archive->file.bytes, SARMAG);
    while (cursor_left(&rest) && !context->diagnostics->error) {
        Cursor header = cursor_take(&rest, sizeof(struct ar_hdr));
        Cursor name_field = cursor_take(&header, offsetof(struct ar_hdr, ar_date));
        header = cursor_at(header, offsetof(struct ar_hdr, ar_size));
        uint64_t size = number_in(cursor_take(&header, offsetof(struct ar_hdr, ar_fmag) - header.offset));
        bool is_table = starts_with(name_field, "/") && !isdigit(cursor_peek(cursor_at(name_field, 1)));
        Cursor contents = cursor_take(&rest, is_thin && !is_table ? 0 : size);
        if (contents.has_failed || !starts_with(cursor_take(&header, strlen(ARFMAG)), ARFMAG)) {
            report_damage(context, &archive->file, "a member is cut off, or has no valid header");
            return;
        }
        if (rest.offset % 2 && cursor_left(&rest)) cursor_u8(&rest);
        if (starts_with(name_field, "//")) archive->long_names = contents;
        if (is_table) continue;
        const char *name = name_of_member(archive, name_field, &contents);
        NativeObject member = archive->file;
        member.is_member = true;
        member.name = arena_format(context->arena, "%s(%s)", archive->file.name, name);
        member.bytes = is_thin
                           ? reader.read(reader.context, path_of_thin_member(context->arena, archive->file.name, name))
                           : contents;
        if (is_meant_as_object(name, member.bytes)) add_object(context, member, objects);
    }
}

void list_objects(const NativeContext *context, NativeObject file, FileReader reader, NativeObjectList *objects) {
    if (starts_with(file.bytes, ARMAG) || starts_with(file.bytes, THIN_MAGIC))
        list_members(&(Archive){context, file, {.bytes = (const uint8_t *)""}}, reader, objects);
    else
        add_object(context, file, objects);
}
