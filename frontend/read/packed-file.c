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

static void make_rows(uint8_t *rows, const uint8_t *columns, size_t size, size_t row_size, uint32_t has_differences) {
    for (size_t column = 0; column < row_size; column++) {
        uint8_t mask = has_differences >> column & 1 ? UINT8_MAX : 0;
        uint8_t last = 0;
        for (size_t i = column; i < size; i += row_size) rows[i] = last = (last & mask) + *columns++;
    }
}

void inflate_chunk(PackedFile *file, size_t chunk) {
    const uint8_t *start = file->chunks + (chunk ? number_at(file->chunk_ends, chunk - 1) : 0);
    const uint8_t *end = file->chunks + number_at(file->chunk_ends, chunk);
    uint8_t row_size = *start++;
    const uint8_t *deflated = start + (row_size ? sizeof(uint32_t) : 0);
    uint8_t *bytes = file->bytes + chunk * CHUNK_SIZE;
    size_t size = chunk_size(file->size, chunk);
    uint8_t columns[CHUNK_SIZE];
    z_stream stream = {.next_in = deflated,
                       .avail_in = (uInt)(end - deflated),
                       .next_out = row_size ? columns : bytes,
                       .avail_out = (uInt)size};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) give_up("pencil: error: out of memory\n");
    if (inflate(&stream, Z_FINISH) != Z_STREAM_END) give_up("pencil: error: this program's file is damaged\n");
    inflateEnd(&stream);
    if (row_size) make_rows(bytes, columns, size, row_size, number_at(start, 0));
    file->is_inflated[chunk] = true;
}
