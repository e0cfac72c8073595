#include "base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Chunks start small, because every function has an arena, and double up to a limit.
enum { FIRST_CHUNK_BYTES = 1024, LARGEST_CHUNK_BYTES = 1 << 20 };

// ASan sees only whole chunks, unless each allocation is followed by bytes that it knows to be out of bounds.
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { GUARD_BYTES = 16 };
#else
enum { GUARD_BYTES = 0 };
#endif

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
    ASAN_POISON_MEMORY_REGION(chunk->bytes, capacity);
}

void *arena_allocate(Arena *arena, size_t size_in_bytes) {
    size_t padded = align_up(size_in_bytes, 8) + GUARD_BYTES;
    if (!arena->cursor || (size_t)(arena->limit - arena->cursor) < padded) add_chunk(arena, padded);
    void *memory = arena->cursor;
    arena->cursor += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size_in_bytes);
    return memset(memory, 0, GUARD_BYTES ? size_in_bytes : padded);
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
    ASAN_POISON_MEMORY_REGION(arena->cursor, arena->chunks->capacity);
}

void arena_free(Arena *arena) {
    free_chunks(arena->chunks);
    *arena = (Arena){0};
}
