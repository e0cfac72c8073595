// See PKWARE's APPNOTE, section 4.3. pencil reads the records itself, since Debian's libzip cannot be linked statically
// and its Minizip misreads ZIP64.
#include "driver/input/package-archive.h"

#define ZLIB_CONST
#include <zlib.h>

#include "ir/text/listing.h"

enum {
    LOCAL_HEADER = 0x04034b50,
    LISTED_ENTRY = 0x02014b50,
    END_RECORD = 0x06054b50,
    WIDE_END_RECORD = 0x06064b50,
    WIDE_END_LOCATOR = 0x07064b50,
    END_RECORD_SIZE = 22,
    LOCATOR_SIZE = 20,
    WIDE_NUMBERS_TAG = 1,

    STORED = 0, // NuGet reads only this method and deflate.
    IS_ENCRYPTED = 1,
    BEST_DEFLATE_RATIO = 1032, // Two bits for a match of 258 bytes.
};

// The cursor after the record's signature. It has failed if that is not there.
static Cursor record_at(Cursor bytes, uint64_t offset, uint32_t signature) {
    Cursor record = cursor_at(bytes, offset);
    if (cursor_u32(&record) != signature) record.has_failed = true;
    return record;
}

// Only a comment of up to 64 kB follows it.
static bool find_end_record(Cursor bytes, uint64_t *offset) {
    for (size_t back = END_RECORD_SIZE; back <= bytes.size && back <= END_RECORD_SIZE + UINT16_MAX; back++) {
        *offset = bytes.size - back;
        if (!record_at(bytes, *offset, END_RECORD).has_failed) return true;
    }
    return false;
}

static Cursor find_list(Cursor bytes, uint64_t end_offset, uint64_t *count) {
    Cursor locator = record_at(bytes, end_offset - LOCATOR_SIZE, WIDE_END_LOCATOR);
    cursor_u32(&locator);
    bool is_wide = !locator.has_failed;
    Cursor end = is_wide ? record_at(bytes, cursor_integer(&locator, 8), WIDE_END_RECORD)
                         : record_at(bytes, end_offset, END_RECORD);
    cursor_take(&end, is_wide ? 28 : 6); // What an archive on several disks needs.
    *count = cursor_integer(&end, is_wide ? 8 : 2);
    uint64_t size = cursor_integer(&end, is_wide ? 8 : 4);
    Cursor start = cursor_at(bytes, cursor_integer(&end, is_wide ? 8 : 4));
    return end.has_failed ? end : cursor_take(&start, size);
}

// A number that is all ones stands for the next in the extra field of ZIP64.
static void widen_numbers(ArchiveEntry *entry, Cursor extra) {
    uint64_t *const numbers[] = {&entry->size_in_bytes, &entry->packed_size_in_bytes, &entry->offset};
    while (!extra.has_failed) {
        uint16_t tag = cursor_u16(&extra);
        Cursor field = cursor_take(&extra, cursor_u16(&extra));
        for (size_t i = 0; tag == WIDE_NUMBERS_TAG && i < COUNT_OF(numbers); i++)
            if (*numbers[i] == UINT32_MAX) *numbers[i] = cursor_integer(&field, 8);
    }
}

static ArchiveEntry read_entry(Arena *arena, Cursor *list) {
    ArchiveEntry entry;
    if (cursor_u32(list) != LISTED_ENTRY) list->has_failed = true;
    cursor_u32(list); // Versions.
    entry.flags = cursor_u16(list);
    entry.method = cursor_u16(list);
    cursor_u32(list); // The time.
    entry.checksum = cursor_u32(list);
    entry.packed_size_in_bytes = cursor_u32(list);
    entry.size_in_bytes = cursor_u32(list);
    uint16_t name_size = cursor_u16(list), extra_size = cursor_u16(list), comment_size = cursor_u16(list);
    cursor_take(list, 8); // The disk and the attributes.
    entry.offset = cursor_u32(list);
    Cursor name = cursor_take(list, name_size);
    entry.name = arena_format(arena, "%.*s", (int)name.size, name.bytes);
    widen_numbers(&entry, cursor_take(list, extra_size));
    cursor_take(list, comment_size);
    return entry;
}

PackageArchive archive_open(const char *path, Cursor bytes, Diagnostics *diagnostics) {
    PackageArchive archive = {path, diagnostics, .bytes = bytes};
    uint64_t end_offset, count, allowed_bytes = MOST_UNPACKED_BYTES;
    if (!find_end_record(bytes, &end_offset)) {
        report_error(diagnostics, "%s: it is no ZIP archive, or it is cut short", path);
        return archive;
    }
    Cursor list = find_list(bytes, end_offset, &count);
    for (; count && !list.has_failed; count--) {
        ArchiveEntry entry = read_entry(diagnostics->arena, &list);
        if (entry.packed_size_in_bytes > bytes.size) list.has_failed = true;
        if (!list.has_failed && entry.size_in_bytes > allowed_bytes) {
            report_error(diagnostics, "%s: it unpacks to more than %d MB", path, MOST_UNPACKED_BYTES >> 20);
            return archive;
        }
        allowed_bytes -= entry.size_in_bytes;
        PUSH(diagnostics->arena, &archive.entries, entry);
    }
    if (list.has_failed) report_error(diagnostics, "%s: its list of entries is damaged", path);
    return archive;
}

static Cursor packed_bytes(const PackageArchive *archive, const ArchiveEntry *entry) {
    Cursor header = record_at(archive->bytes, entry->offset, LOCAL_HEADER);
    cursor_take(&header, 22); // What the list says too.
    uint16_t name_size = cursor_u16(&header), extra_size = cursor_u16(&header);
    cursor_take(&header, name_size + extra_size);
    return cursor_take(&header, entry->packed_size_in_bytes);
}

static bool fill_exactly(Buffer *contents, Cursor packed, uint16_t method) {
    if (method == STORED) {
        if (packed.size == contents->size) memcpy(contents->bytes, packed.bytes, packed.size);
        return packed.size == contents->size;
    }
    z_stream stream = {.next_in = packed.bytes,
                       .avail_in = (uInt)packed.size,
                       .next_out = contents->bytes,
                       .avail_out = (uInt)contents->size};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) return false;
    bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_out;
    inflateEnd(&stream);
    return is_whole;
}

Buffer archive_unpack(const PackageArchive *archive, const ArchiveEntry *entry, Arena *arena) {
    bool has_known_method = entry->method == STORED || entry->method == Z_DEFLATED;
    Cursor packed = packed_bytes(archive, entry);
    // No memory is taken for a size that the packed bytes cannot have.
    bool is_possible = !packed.has_failed && entry->size_in_bytes / BEST_DEFLATE_RATIO <= packed.size;
    if (has_known_method && is_possible && !(entry->flags & IS_ENCRYPTED)) {
        Buffer contents = {.arena = arena, .size = entry->size_in_bytes, .capacity = entry->size_in_bytes + 1};
        contents.bytes = arena_allocate(arena, contents.capacity);
        if (fill_exactly(&contents, packed, entry->method) &&
            crc32_z(0, contents.bytes, contents.size) == entry->checksum)
            return contents;
    }
    report_error(archive->diagnostics, "%s: its entry %s is %s", archive->path, printable(arena, entry->name),
                 has_known_method ? "damaged or encrypted" : "packed by a method other than deflate");
    return (Buffer){.arena = arena};
}
