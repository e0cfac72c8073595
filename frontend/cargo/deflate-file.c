#include "frontend/cargo/deflate-file.h"

#include <stdio.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/map.h"
#include "base/parallel.h"
#include "frontend/read/packed-file.h"

enum { LEVEL = 6, MEMORY_LEVEL = 8 };
enum { CHUNK_ROOM = CHUNK_SIZE + 256 }; // Deflate adds a few bytes to what it cannot shrink.

typedef struct DeflatedChunk {
    uint32_t size;
    uint8_t bytes[CHUNK_ROOM];
} DeflatedChunk;

typedef struct Job {
    Cursor file;
    DeflatedChunk *chunks;
} Job;

static void deflate_chunk(void *context, uint32_t index, Arena *scratch) {
    (void)scratch;
    const Job *job = context;
    DeflatedChunk *chunk = &job->chunks[index];
    size_t left = job->file.size - (size_t)index * CHUNK_SIZE;
    z_stream stream = {.next_in = job->file.bytes + (size_t)index * CHUNK_SIZE,
                       .avail_in = (uInt)(left < CHUNK_SIZE ? left : CHUNK_SIZE),
                       .next_out = chunk->bytes,
                       .avail_out = CHUNK_ROOM};
    if (deflateInit2(&stream, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK ||
        deflate(&stream, Z_FINISH) != Z_STREAM_END) {
        fputs("pencil: error: out of memory\n", stderr);
        _Exit(1);
    }
    chunk->size = CHUNK_ROOM - stream.avail_out;
    deflateEnd(&stream);
}

Buffer deflate_file(Cursor file, uint32_t thread_count, Arena *arena) {
    uint32_t count = (uint32_t)chunk_count(file.size);
    Job job = {file, NEW_ARRAY(arena, DeflatedChunk, count)};
    parallel_for(thread_count, count, deflate_chunk, &job);
    Buffer packed = {.arena = arena};
    buffer_append_integer(&packed, file.size, 4);
    for (uint32_t i = 0, end = 0; i < count; i++) buffer_append_integer(&packed, end += job.chunks[i].size, 4);
    for (uint32_t i = 0; i < count; i++) buffer_append(&packed, job.chunks[i].bytes, job.chunks[i].size);
    return packed;
}

uint64_t deflation_key(Cursor file) {
    const uint64_t parts[] = {hash_bytes(file.bytes, file.size), hash_bytes(zlibVersion(), strlen(zlibVersion())),
                              CHUNK_SIZE, LEVEL};
    return hash_bytes(parts, sizeof parts);
}
