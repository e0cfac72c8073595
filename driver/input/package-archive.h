// Reads a package's ZIP archive, within pencil's limits. Errors name the package.
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/diagnostics.h"

enum { MOST_UNPACKED_BYTES = 1 << 30 }; // Of all entries together.

// As the archive's list states it.
typedef struct ArchiveEntry {
    const char *name; // It may lead anywhere.
    uint64_t offset, size_in_bytes, packed_size_in_bytes;
    uint32_t checksum;
    uint16_t flags, method;
} ArchiveEntry;

typedef struct PackageArchive {
    const char *path;
    Diagnostics *diagnostics;
    Cursor bytes;
    VECTOR(ArchiveEntry) entries; // In the diagnostics' arena.
} PackageArchive;

// The bytes must outlive the result.
PackageArchive archive_open(const char *path, Cursor bytes, Diagnostics *diagnostics);
// It is an error unless the contents have the entry's size and checksum.
Buffer archive_unpack(const PackageArchive *archive, const ArchiveEntry *entry, Arena *arena);
