// A file that is deflated in chunks. Each chunk is inflated when some byte of it is first needed.
//
// The packed form is the file's size, then where each chunk ends among the deflated bytes, then those bytes. Each
// number has 32 bits. pencil wrote it, so it is trusted.
//
// A chunk starts with a byte that is zero, or the size of the rows of a table that fills most of it. Such rows deflate
// better in columns: first every byte at the offset 0 in a row, then those at 1, and so on. A number then comes next,
// with a bit for each column that has its differences in place of its bytes.
#pragma once

#include "base/cursor.h"

enum { CHUNK_SIZE = 4 << 10, WIDEST_ROW = 32 };

typedef struct PackedFile {
    uint8_t *bytes; // Room for the whole file. A byte means nothing until `unpack` has been asked for it.
    size_t size;
    const uint8_t *chunk_ends, *chunks;
    bool *is_inflated; // By chunk.
} PackedFile;

static inline size_t chunk_count(size_t size_in_bytes) { return (size_in_bytes + CHUNK_SIZE - 1) / CHUNK_SIZE; }
static inline size_t chunk_size(size_t file_size, size_t chunk) {
    return file_size - chunk * CHUNK_SIZE < CHUNK_SIZE ? file_size - chunk * CHUNK_SIZE : CHUNK_SIZE;
}

// The packed form must outlive the result.
PackedFile *open_packed_file(Arena *arena, const uint8_t *packed);
void close_packed_file(PackedFile *file);
void inflate_chunk(PackedFile *file, size_t chunk);

// Makes these bytes of the file readable, or as many of them as it has. Null stands for a file that is not packed.
static inline void unpack(PackedFile *file, const uint8_t *start, size_t size_in_bytes) {
    if (!file || !size_in_bytes) return;
    size_t offset = (uintptr_t)start - (uintptr_t)file->bytes;
    if (offset >= file->size) return;
    size_t last = offset + (size_in_bytes < file->size - offset ? size_in_bytes : file->size - offset) - 1;
    for (size_t chunk = offset / CHUNK_SIZE; chunk <= last / CHUNK_SIZE; chunk++)
        if (!file->is_inflated[chunk]) inflate_chunk(file, chunk);
}

// Unpacks all of the cursor's bytes, and gives it back.
static inline Cursor unpacked(PackedFile *file, Cursor cursor) {
    unpack(file, cursor.bytes, cursor.size);
    return cursor;
}
