#include "frontend/cargo/deflate-file.h"

#include <stdio.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/map.h"
#include "base/parallel.h"
#include "frontend/read/packed-file.h"

enum { LEVEL = 6, MEMORY_LEVEL = 8, FORMAT_VERSION = 2 };
enum { CHUNK_ROOM = CHUNK_SIZE + 256 }; // Deflate adds a few bytes to what it cannot shrink.

typedef struct DeflatedChunk {
    uint32_t size;
    uint8_t bytes[CHUNK_ROOM];
} DeflatedChunk;

typedef struct Job {
    Cursor file;
    const TableLayout *tables;
    DeflatedChunk *chunks;
} Job;

// That of the table which has most of these bytes, or zero.
static uint8_t row_size_at(const TableLayout *tables, const uint8_t *bytes, size_t size) {
    for (const TableLayout *table = tables; tables && table < tables + TABLE_COUNT; table++) {
        if (!table->row_count || table->row_size > WIDEST_ROW) continue;
        const uint8_t *end = table->rows + (size_t)table->row_count * table->row_size;
        ptrdiff_t shared = (end < bytes + size ? end : bytes + size) - (table->rows > bytes ? table->rows : bytes);
        if (shared > (ptrdiff_t)size / 2) return (uint8_t)table->row_size;
    }
    return 0;
}

// Whether the column's differences are more alike than its bytes: whether two, picked at random, are more often equal.
static bool has_alike_differences(const uint8_t *rows, size_t size, size_t row_size, size_t column) {
    uint32_t byte_counts[256] = {0};
    uint32_t difference_counts[256] = {0};
    int64_t advantage = 0;
    for (size_t i = column + row_size; i < size; i += row_size)
        advantage += (int64_t)difference_counts[(uint8_t)(rows[i] - rows[i - row_size])]++ - byte_counts[rows[i]]++;
    return advantage > 0;
}

// Gives the bits of the columns that have differences.
static uint32_t make_columns(uint8_t *columns, const uint8_t *rows, size_t size, size_t row_size) {
    uint32_t has_differences = 0;
    for (size_t column = 0; column < row_size; column++) {
        bool subtracts = has_alike_differences(rows, size, row_size, column);
        has_differences |= (uint32_t)subtracts << column;
        for (size_t i = column; i < size; i += row_size)
            *columns++ = rows[i] - (subtracts && i >= row_size ? rows[i - row_size] : 0);
    }
    return has_differences;
}

static void deflate_chunk(void *context, uint32_t index, Arena *scratch) {
    const Job *job = context;
    DeflatedChunk *chunk = &job->chunks[index];
    const uint8_t *bytes = job->file.bytes + (size_t)index * CHUNK_SIZE;
    size_t size = chunk_size(job->file.size, index);
    uint8_t row_size = chunk->bytes[0] = row_size_at(job->tables, bytes, size);
    uInt header_size = 1;
    if (row_size) {
        uint8_t *columns = arena_allocate(scratch, size);
        uint32_t has_differences = make_columns(columns, bytes, size, row_size);
        memcpy(chunk->bytes + header_size, &has_differences, sizeof has_differences);
        header_size += sizeof has_differences;
        bytes = columns;
    }
    z_stream stream = {.next_in = bytes,
                       .avail_in = (uInt)size,
                       .next_out = chunk->bytes + header_size,
                       .avail_out = CHUNK_ROOM - header_size};
    if (deflateInit2(&stream, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK ||
        deflate(&stream, Z_FINISH) != Z_STREAM_END) {
        fputs("pencil: error: out of memory\n", stderr);
        _Exit(1);
    }
    chunk->size = CHUNK_ROOM - stream.avail_out;
    deflateEnd(&stream);
}

Buffer deflate_file(Cursor file, const TableLayout *tables, uint32_t thread_count, Arena *arena) {
    uint32_t count = (uint32_t)chunk_count(file.size);
    Job job = {file, tables, NEW_ARRAY(arena, DeflatedChunk, count)};
    parallel_for(thread_count, count, deflate_chunk, &job);
    Buffer packed = {.arena = arena};
    buffer_append_integer(&packed, file.size, 4);
    for (uint32_t i = 0, end = 0; i < count; i++) buffer_append_integer(&packed, end += job.chunks[i].size, 4);
    for (uint32_t i = 0; i < count; i++) buffer_append(&packed, job.chunks[i].bytes, job.chunks[i].size);
    return packed;
}

uint64_t deflation_key(Cursor file) {
    const uint64_t parts[] = {hash_bytes(file.bytes, file.size), hash_bytes(zlibVersion(), strlen(zlibVersion())),
                              CHUNK_SIZE, LEVEL, FORMAT_VERSION};
    return hash_bytes(parts, sizeof parts);
}
