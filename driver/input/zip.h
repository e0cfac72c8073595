// Reads a ZIP archive (PKWARE's APPNOTE 6.3) whose entries are stored or deflated. ZIP64 is refused.
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/diagnostics.h"

enum { MOST_UNPACKED_BYTES = 1 << 30 }; // Of all entries together.

typedef struct ZipEntry {
    const char *name; // As it is stored, so it may lead anywhere.
    uint16_t method;
    uint32_t checksum, size;
    Cursor packed;
} ZipEntry;

typedef VECTOR(ZipEntry) ZipEntryList;

// The entries point into `archive`. Errors name `path`.
ZipEntryList zip_list(const char *path, Cursor archive, Diagnostics *diagnostics);
Buffer zip_unpack(const char *path, const ZipEntry *entry, Arena *arena, Diagnostics *diagnostics);
