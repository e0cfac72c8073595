#include "driver/input/package-archive.h"

#include <string.h>
#include <zip.h>

#include "ir/text/listing.h"

enum { BEST_DEFLATE_RATIO = 1032 }; // Two bits for a match of 258 bytes.

// An archive ends with a record and a comment of up to 64 kB. libzip reads the whole list of entries once for each
// thing there that looks like such a record, so thousands of them would take minutes.
static bool has_too_many_end_records(Cursor bytes) {
    enum { MOST_END_RECORDS = 32, SEARCHED_BYTES = 65 << 10 };
    uint32_t count = 0;
    for (size_t back = 4; back <= bytes.size && back <= SEARCHED_BYTES; back++)
        count += memcmp(bytes.bytes + bytes.size - back, "PK\5\6", 4) == 0;
    return count > MOST_END_RECORDS;
}

static void list_entries(PackageArchive *archive, size_t archive_size_in_bytes) {
    Diagnostics *diagnostics = archive->diagnostics;
    uint64_t count = (uint64_t)zip_get_num_entries(archive->zip, 0);
    uint64_t allowed_bytes = MOST_UNPACKED_BYTES;
    for (uint64_t index = 0; index < count; index++) {
        zip_stat_t facts;
        if (zip_stat_index(archive->zip, index, ZIP_FL_ENC_RAW, &facts) || facts.comp_size > archive_size_in_bytes)
            report_error(diagnostics, "%s: its list of entries is damaged", archive->path);
        else if (facts.size > allowed_bytes)
            report_error(diagnostics, "%s: it unpacks to more than %d MB", archive->path, MOST_UNPACKED_BYTES >> 20);
        if (diagnostics->error) return;
        allowed_bytes -= facts.size;
        bool has_known_method = facts.comp_method == ZIP_CM_STORE || facts.comp_method == ZIP_CM_DEFLATE;
        PUSH(diagnostics->arena, &archive->entries,
             (ArchiveEntry){facts.name, index, facts.size, facts.comp_size, has_known_method});
    }
}

PackageArchive archive_open(const char *path, Cursor bytes, Diagnostics *diagnostics) {
    PackageArchive archive = {.path = path, .diagnostics = diagnostics};
    if (has_too_many_end_records(bytes)) {
        report_error(diagnostics, "%s: its list of entries is damaged: it has too many ends", path);
        return archive;
    }
    zip_error_t error;
    zip_error_init(&error);
    // libzip would take an empty file for an archive without entries.
    zip_source_t *source = bytes.size ? zip_source_buffer_create(bytes.bytes, bytes.size, false, &error) : NULL;
    archive.zip = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
    if (archive.zip)
        list_entries(&archive, bytes.size);
    else if (!bytes.size || zip_error_code_zip(&error) == ZIP_ER_NOZIP)
        report_error(diagnostics, "%s: it is no ZIP archive, or it is cut short", path);
    else
        report_error(diagnostics, "%s: its list of entries is damaged: %s", path, zip_error_strerror(&error));
    if (!archive.zip) zip_source_free(source); // An archive owns its source.
    zip_error_fini(&error);
    return archive;
}

// The read past the stated size finds an entry that is longer, and at the end makes libzip compare the checksum.
static bool read_exactly(const PackageArchive *archive, const ArchiveEntry *entry, uint8_t *contents) {
    zip_file_t *file = zip_fopen_index(archive->zip, entry->index, 0);
    if (!file) return false;
    bool is_whole = zip_fread(file, contents, entry->size_in_bytes) == (zip_int64_t)entry->size_in_bytes &&
                    zip_fread(file, &(uint8_t){0}, 1) == 0;
    return zip_fclose(file) == 0 && is_whole;
}

Buffer archive_unpack(const PackageArchive *archive, const ArchiveEntry *entry, Arena *arena) {
    // No memory is taken for a size that the packed bytes cannot have.
    bool is_possible = entry->size_in_bytes / BEST_DEFLATE_RATIO <= entry->packed_size_in_bytes;
    if (entry->has_known_method && is_possible) {
        Buffer contents = {.arena = arena, .size = entry->size_in_bytes, .capacity = entry->size_in_bytes + 1};
        contents.bytes = arena_allocate(arena, contents.capacity);
        if (read_exactly(archive, entry, contents.bytes)) return contents;
    }
    report_error(archive->diagnostics, "%s: its entry %s is %s", archive->path, printable(arena, entry->name),
                 entry->has_known_method ? "damaged or encrypted" : "packed by a method other than deflate");
    return (Buffer){.arena = arena};
}

void archive_close(PackageArchive *archive) {
    if (archive->zip) zip_discard(archive->zip);
}
