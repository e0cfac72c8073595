#include "frontend/read/packed-file.h"

#include <stdio.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

static _Noreturn void give_up(const char *message) {
    fputs(message, stderr);
    _Exit(1);
}

static uint32_t number_at(const uint8_t *numbers, size_t index) {
    uint32_t number;
    memcpy(&number, numbers + index * sizeof number, sizeof number);
    return number;
}

PackedFile *open_packed_file(Arena *arena, const uint8_t *packed) {
    PackedFile *file = NEW(arena, PackedFile);
    file->size = number_at(packed, 0);
    file->chunk_ends = packed + sizeof(uint32_t);
    file->chunks = file->chunk_ends + chunk_count(file->size) * sizeof(uint32_t);
    file->is_inflated = NEW_ARRAY(arena, bool, chunk_count(file->size));
    // An arena would touch every page, to zero it.
    file->bytes = malloc(file->size + 1);
    if (!file->bytes) give_up("pencil: error: out of memory\n");
    return file;
}

void close_packed_file(PackedFile *file) { free(file->bytes); }

void inflate_chunk(PackedFile *file, size_t chunk) {
    uint32_t start = chunk ? number_at(file->chunk_ends, chunk - 1) : 0;
    size_t left = file->size - chunk * CHUNK_SIZE;
    z_stream stream = {.next_in = file->chunks + start,
                       .avail_in = number_at(file->chunk_ends, chunk) - start,
                       .next_out = file->bytes + chunk * CHUNK_SIZE,
                       .avail_out = (uInt)(left < CHUNK_SIZE ? left : CHUNK_SIZE)};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) give_up("pencil: error: out of memory\n");
    if (inflate(&stream, Z_FINISH) != Z_STREAM_END) give_up("pencil: error: this program's file is damaged\n");
    inflateEnd(&stream);
    file->is_inflated[chunk] = true;
}
