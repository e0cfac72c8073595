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

void (*explain_lack_of_memory)(void);

static _Noreturn void run_out_of_memory(void) {
    if (explain_lack_of_memory)
        explain_lack_of_memory();
    else
        fputs("pencil: error: out of memory\n", stderr);
    _Exit(1);
}

struct ArenaChunk {
    ArenaChunk *previous;
    size_t capacity, next_capacity;
    char bytes[];
};

// With guards, the arena always seems full, so that every allocation comes here.
static void set_cursor(Arena *arena, char *cursor) {
    arena->cursor = cursor;
    arena->limit = GUARD_BYTES ? cursor : arena->chunks->bytes + arena->chunks->capacity;
}

static void add_chunk(Arena *arena, size_t capacity, size_t next_capacity) {
    ArenaChunk *chunk = malloc(sizeof *chunk + capacity);
    if (!chunk) run_out_of_memory();
    *chunk = (ArenaChunk){arena->chunks, capacity,
                          next_capacity < LARGEST_CHUNK_BYTES ? next_capacity : LARGEST_CHUNK_BYTES};
    arena->chunks = chunk;
    set_cursor(arena, chunk->bytes);
    ASAN_POISON_MEMORY_REGION(chunk->bytes, capacity);
}

void arena_reserve(Arena *arena, size_t size_in_bytes) {
    add_chunk(arena, align_up(size_in_bytes, 8), align_up(FIRST_CHUNK_BYTES + size_in_bytes / 4, 8));
}

void *arena_allocate_slowly(Arena *arena, size_t size_in_bytes) {
    size_t padded = align_up(size_in_bytes, 8) + GUARD_BYTES;
    const ArenaChunk *chunk = arena->chunks;
    if (!chunk || (size_t)(chunk->bytes + chunk->capacity - arena->cursor) < padded) {
        size_t capacity = chunk ? chunk->next_capacity : FIRST_CHUNK_BYTES;
        if (capacity < padded) capacity = padded;
        add_chunk(arena, capacity, capacity * 2);
    }
    char *memory = arena->cursor;
    set_cursor(arena, memory + padded);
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
    set_cursor(arena, arena->chunks->bytes);
    ASAN_POISON_MEMORY_REGION(arena->cursor, arena->chunks->capacity);
}

void arena_free(Arena *arena) {
    free_chunks(arena->chunks);
    *arena = (Arena){0};
}
