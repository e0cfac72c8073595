// Memory that is handed out piece by piece and given back all at once. A zeroed Arena is empty and ready.
// An arena belongs to one thread at a time. Allocation never returns null: without memory the process ends with a
// message and exit code 1.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
    ArenaChunk *chunks;
    char *cursor;
    char *limit;
} Arena;

// Returns zeroed memory, aligned to 8 bytes.
void *arena_allocate(Arena *arena, size_t size_in_bytes);
void *arena_copy(Arena *arena, const void *bytes, size_t size_in_bytes);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vformat(Arena *arena, const char *format, va_list arguments);

// Forgets every allocation, but keeps the newest chunk so that a scratch arena soon stops calling malloc.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

#define NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}
