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

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

// If set, it writes that message. It must allocate nothing.
extern void (*explain_lack_of_memory)(void);

// What arena_allocate does when the newest chunk seems full.
void *arena_allocate_slowly(Arena *arena, size_t size_in_bytes);

// Returns zeroed memory, aligned to 8 bytes.
static inline void *arena_allocate(Arena *arena, size_t size_in_bytes) {
    size_t padded = align_up(size_in_bytes, 8);
    if (padded >= (uintptr_t)arena->limit - (uintptr_t)arena->cursor)
        return arena_allocate_slowly(arena, size_in_bytes);
    arena->cursor += padded;
    return __builtin_memset(arena->cursor - padded, 0, padded);
}

// For an empty arena whose size is known: it gets just that room, and only small chunks after it.
void arena_reserve(Arena *arena, size_t size_in_bytes);
void *arena_copy(Arena *arena, const void *bytes, size_t size_in_bytes);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vformat(Arena *arena, const char *format, va_list arguments);

// Forgets every allocation, but keeps the newest chunk so that a scratch arena soon stops calling malloc.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

#define NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
