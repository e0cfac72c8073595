#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Chunks start small, because every function has an arena, and double up to a limit.
enum { FIRST_CHUNK_BYTES = 1024, LARGEST_CHUNK_BYTES = 1 << 20 };

struct ArenaChunk {
    ArenaChunk *previous;
    size_t capacity;
    char bytes[];
};

static void add_chunk(Arena *arena, size_t needed_bytes) {
    size_t capacity = arena->chunks ? arena->chunks->capacity * 2 : FIRST_CHUNK_BYTES;
    if (capacity > LARGEST_CHUNK_BYTES) capacity = LARGEST_CHUNK_BYTES;
    if (capacity < needed_bytes) capacity = needed_bytes;
    ArenaChunk *chunk = malloc(sizeof *chunk + capacity);
    if (!chunk) {
        fputs("pencil: error: out of memory\n", stderr);
        _Exit(1);
    }
    *chunk = (ArenaChunk){arena->chunks, capacity};
    *arena = (Arena){chunk, chunk->bytes, chunk->bytes + capacity};
}

void *arena_allocate(Arena *arena, size_t size_in_bytes) {
    size_t padded = align_up(size_in_bytes, 8);
    if (!arena->cursor || (size_t)(arena->limit - arena->cursor) < padded) add_chunk(arena, padded);
    void *memory = arena->cursor;
    arena->cursor += padded;
    return memset(memory, 0, padded);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size_in_bytes) {
    void *copy = arena_allocate(arena, size_in_bytes);
    return size_in_bytes ? memcpy(copy, bytes, size_in_bytes) : copy;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_allocate(arena, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

static void free_chunks(ArenaChunk *chunk) {
    while (chunk) {
        ArenaChunk *previous = chunk->previous;
        free(chunk);
        chunk = previous;
    }
}

void arena_reset(Arena *arena) {
    if (!arena->chunks) return;
    free_chunks(arena->chunks->previous);
    arena->chunks->previous = NULL;
    arena->cursor = arena->chunks->bytes;
}

void arena_free(Arena *arena) {
    free_chunks(arena->chunks);
    *arena = (Arena){0};
}
