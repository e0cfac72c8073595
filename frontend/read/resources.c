#include "frontend/read/resources.h"

#include "base/unicode.h"

static const uint32_t resources_magic = 0xbeefcace;
enum { RESOURCE_TYPE_STRING = 1 };

// Seven bits a byte, the least significant first.
static uint32_t read_length(Cursor *cursor) {
    uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80) break;
    }
    return value;
}

static void index_messages(Assembly *assembly, Cursor file) {
    Arena *arena = assembly->frontend->arena;
    if (cursor_u32(&file) != resources_magic) return;
    cursor_u32(&file);
    cursor_take(&file, cursor_u32(&file)); // The names of the reader's classes.
    cursor_u32(&file);
    uint32_t count = cursor_u32(&file);
    for (uint32_t types = cursor_u32(&file); types && !file.has_failed; types--) cursor_take(&file, read_length(&file));
    file = cursor_at(file, align_up(file.offset, 8) + (uint64_t)count * 8); // Hashes, and the offsets of the names.
    uint64_t values_offset = cursor_u32(&file);
    for (; count && !file.has_failed; count--) {
        Cursor key = cursor_take(&file, read_length(&file));
        Cursor value = cursor_at(file, values_offset + cursor_u32(&file));
        if (read_length(&value) != RESOURCE_TYPE_STRING) continue;
        Cursor text = cursor_take(&value, read_length(&value));
        bytes_map_put(arena, &assembly->messages, key.bytes, key.size, arena_copy(arena, &text, sizeof text));
    }
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

Data *assembly_message(Assembly *assembly, const Data *key) {
    const Metadata *metadata = &assembly->metadata;
    for (uint32_t row = 1; !assembly->messages.count && row <= metadata_row_count(metadata, TABLE_RESOURCE); row++) {
        Token resource = token_new(TABLE_RESOURCE, row);
        const char *name = metadata_text(metadata, resource, RESOURCE_NAME);
        if (!ends_with(name, ".SR.resources") && !ends_with(name, ".Strings.resources")) continue;
        index_messages(assembly, pe_resource(&assembly->pe, metadata_cell(metadata, resource, RESOURCE_OFFSET)));
    }
    const Cursor *text =
        bytes_map_get(&assembly->messages, key->bytes + STRING_DATA_OFFSET, key->size - STRING_DATA_OFFSET - 2);
    if (!text) return NULL;
    Buffer utf16 = utf8_to_utf16(assembly->frontend->arena, text->bytes, text->size);
    return program_string(assembly->frontend->program, utf16.bytes, (uint32_t)(utf16.size / 2));
}
