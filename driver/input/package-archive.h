// Reads a package's ZIP archive through libzip, within pencil's limits. Errors name the package.
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/diagnostics.h"

enum { MOST_UNPACKED_BYTES = 1 << 30 }; // Of all entries together.

typedef struct ArchiveEntry {
    const char *name; // As it is stored, so it may lead anywhere.
    uint64_t index;
    uint64_t size_in_bytes, packed_size_in_bytes; // As the archive states them.
    bool has_known_method;                        // Stored or deflated, which is all that NuGet reads.
} ArchiveEntry;

typedef struct PackageArchive {
    const char *path;
    Diagnostics *diagnostics;
    struct zip *zip;
    VECTOR(ArchiveEntry) entries; // In the diagnostics' arena.
} PackageArchive;

// The bytes, and the names of the entries, last until archive_close, which must follow an error too.
PackageArchive archive_open(const char *path, Cursor bytes, Diagnostics *diagnostics);
// It is an error unless the contents have the entry's size and checksum.
Buffer archive_unpack(const PackageArchive *archive, const ArchiveEntry *entry, Arena *arena);
void archive_close(PackageArchive *archive);
