#include "driver/input/zip.h"

#include <zlib.h>

#include "ir/text/listing.h"

enum {
    LOCAL_SIGNATURE = 0x04034b50,
    CENTRAL_SIGNATURE = 0x02014b50,
    END_SIGNATURE = 0x06054b50,
    END_SIZE = 22,
    LOCAL_NAME_SIZE_OFFSET = 26,
    METHOD_STORED = 0,
    METHOD_DEFLATED = 8,
    BEST_DEFLATE_RATIO = 1032, // Two bits for a match of 258 bytes.
};

// A comment may follow the last record. Returns what comes after its signature, or a cursor that has failed.
static Cursor find_end(Cursor archive) {
    for (size_t back = END_SIZE; back <= archive.size && back <= END_SIZE + UINT16_MAX; back++) {
        Cursor end = cursor_at(archive, archive.size - back);
        if (cursor_u32(&end) == END_SIGNATURE) return end;
    }
    return (Cursor){.has_failed = true};
}

static Cursor packed_bytes(Cursor archive, uint64_t offset, uint32_t size_in_bytes) {
    Cursor header = cursor_at(archive, offset);
    if (cursor_u32(&header) != LOCAL_SIGNATURE) return (Cursor){.has_failed = true};
    header = cursor_at(archive, offset + LOCAL_NAME_SIZE_OFFSET);
    uint32_t name_size = cursor_u16(&header);
    cursor_take(&header, name_size + cursor_u16(&header));
    return cursor_take(&header, size_in_bytes);
}

// The packed bytes of a damaged entry have failed.
static ZipEntry read_entry(Cursor archive, Cursor *directory, Arena *arena) {
    ZipEntry entry = {0};
    bool is_entry = cursor_u32(directory) == CENTRAL_SIGNATURE;
    cursor_take(directory, 6); // Versions and flags.
    entry.method = cursor_u16(directory);
    cursor_take(directory, 4); // The time.
    entry.checksum = cursor_u32(directory);
    uint32_t packed_size = cursor_u32(directory);
    entry.size = cursor_u32(directory);
    uint32_t name_size = cursor_u16(directory);
    uint32_t extra_size = cursor_u16(directory);
    uint32_t comment_size = cursor_u16(directory);
    cursor_take(directory, 8); // The disk and attributes.
    entry.packed = packed_bytes(archive, cursor_u32(directory), packed_size);
    Cursor name = cursor_take(directory, name_size);
    entry.name = arena_format(arena, "%.*s", (int)name.size, name.bytes);
    cursor_take(directory, extra_size + comment_size);
    entry.packed.has_failed |= !is_entry || directory->has_failed;
    return entry;
}

ZipEntryList zip_list(const char *path, Cursor archive, Diagnostics *diagnostics) {
    ZipEntryList entries = {0};
    Cursor end = find_end(archive);
    if (end.has_failed) {
        report_error(diagnostics, "%s: it is no ZIP archive, or it is cut short", path);
        return entries;
    }
    cursor_take(&end, 6); // Disks.
    uint32_t count = cursor_u16(&end);
    cursor_u32(&end);
    uint32_t offset = cursor_u32(&end);
    if (count == UINT16_MAX || offset == UINT32_MAX)
        report_error(diagnostics, "%s: it is a ZIP64 archive, which pencil does not read", path);
    Cursor directory = cursor_at(archive, offset);
    uint64_t total = 0;
    while (entries.count < count && !diagnostics->error) {
        PUSH(diagnostics->arena, &entries, read_entry(archive, &directory, diagnostics->arena));
        total += LAST(&entries).size;
        if (LAST(&entries).packed.has_failed) report_error(diagnostics, "%s: its list of entries is damaged", path);
        if (total > MOST_UNPACKED_BYTES)
            report_error(diagnostics, "%s: it unpacks to more than %d MB", path, MOST_UNPACKED_BYTES >> 20);
    }
    return entries;
}

static bool inflate_exactly(Cursor packed, Buffer *contents) {
    z_stream stream = {.next_in = (Bytef *)packed.bytes,
                       .avail_in = (uInt)packed.size,
                       .next_out = contents->bytes,
                       .avail_out = (uInt)contents->size};
    bool is_whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    return is_whole && !stream.avail_out;
}

Buffer zip_unpack(const char *path, const ZipEntry *entry, Arena *arena, Diagnostics *diagnostics) {
    Buffer contents = {.arena = arena};
    const char *name = printable(arena, entry->name);
    bool is_whole = true;
    if (entry->method == METHOD_STORED) {
        buffer_append(&contents, entry->packed.bytes, entry->packed.size);
    } else if (entry->method == METHOD_DEFLATED) {
        is_whole = entry->size / BEST_DEFLATE_RATIO <= entry->packed.size;
        contents.size = is_whole ? entry->size : 0;
        contents.capacity = contents.size + 1;
        contents.bytes = arena_allocate(arena, contents.capacity);
        is_whole &= !contents.size || inflate_exactly(entry->packed, &contents);
    } else {
        report_error(diagnostics, "%s: its entry %s is packed by a method other than deflate", path, name);
    }
    if (!is_whole || contents.size != entry->size || crc32_z(0, contents.bytes, contents.size) != entry->checksum)
        report_error(diagnostics, "%s: its entry %s is damaged or encrypted", path, name);
    return contents;
}
