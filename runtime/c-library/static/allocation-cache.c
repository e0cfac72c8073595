// Each thread keeps the blocks that it has lately freed. musl's allocator takes one lock for all threads, and gives
// memory back to the system at once, so by itself it is several times slower than glibc's. All blocks are still musl's.
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *musl_malloc(size_t size) __asm__("__libc_malloc");
void *musl_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *musl_realloc(void *block, size_t size) __asm__("__libc_realloc");
void musl_free(void *block) __asm__("__libc_free");

// A program that lacks these has no thread that allocates and then ends.
#pragma weak pthread_key_create
#pragma weak pthread_setspecific
#pragma weak pthread_once

// There are four sizes from one power of two to the next. Each leaves room for musl's header, and then fills its slot.
enum { HEADER_SIZE = 4, LEAST_SHIFT = 4, MOST_SHIFT = 19, CLASS_COUNT = 4 * (MOST_SHIFT - LEAST_SHIFT) };
enum { LARGEST_CACHED = (1 << MOST_SHIFT) - HEADER_SIZE, MOST_CACHED_BYTES = 1 << 20, LARGEST_CLEARED = 64 << 10 };

typedef struct Block {
    struct Block *next;
} Block;

typedef struct Cache {
    Block *lists[CLASS_COUNT];
    size_t size_in_bytes;
    enum { UNUSED, OPEN, CLOSED } state;
} Cache;

static _Thread_local Cache cache;
static pthread_key_t cache_key;
static bool has_key;

// Rounds the size up to that of its class.
static inline unsigned class_of(size_t *size) {
    size_t last = *size + HEADER_SIZE - 1 < 1 << LEAST_SHIFT ? 1 << LEAST_SHIFT : *size + HEADER_SIZE - 1;
    unsigned shift = 63 - (unsigned)__builtin_clzl(last), quarter = (unsigned)(last >> (shift - 2));
    *size = ((size_t)(quarter + 1) << (shift - 2)) - HEADER_SIZE;
    return 4 * (shift - LEAST_SHIFT) + quarter % 4;
}

static void empty_cache(void) {
    for (int i = 0; i < CLASS_COUNT; i++) {
        for (Block *block; (block = cache.lists[i]); musl_free(block)) cache.lists[i] = block->next;
    }
    cache.size_in_bytes = 0;
}

static void close_cache(void *unused) {
    (void)unused;
    cache.state = CLOSED;
    empty_cache();
}

static void make_key(void) { has_key = pthread_key_create(&cache_key, close_cache) == 0; }

static __attribute__((noinline)) bool open_cache(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (cache.state == CLOSED) return false;
    bool threads_end = pthread_key_create && pthread_setspecific && pthread_once;
    if (threads_end) pthread_once(&once, make_key);
    cache.state = !threads_end || (has_key && pthread_setspecific(cache_key, &cache) == 0) ? OPEN : CLOSED;
    return cache.state == OPEN;
}

void *malloc(size_t size) {
    if (size > LARGEST_CACHED) return musl_malloc(size);
    Block **list = &cache.lists[class_of(&size)], *block = *list;
    if (!block) return musl_malloc(size);
    *list = block->next;
    cache.size_in_bytes -= size;
    return block;
}

void free(void *bytes) {
    if (!bytes) return;
    size_t size = malloc_usable_size(bytes), class_size = size;
    unsigned class = size <= LARGEST_CACHED ? class_of(&class_size) : CLASS_COUNT;
    if (class == CLASS_COUNT || size != class_size || (cache.state != OPEN && !open_cache())) {
        musl_free(bytes);
        return;
    }
    if (cache.lists[class] == bytes) abort(); // It has been freed already.
    if (cache.size_in_bytes + size > MOST_CACHED_BYTES) empty_cache();
    *(Block *)bytes = (Block){cache.lists[class]};
    cache.lists[class] = bytes;
    cache.size_in_bytes += size;
}

// Fresh pages are zero already, and cost nothing until they are used.
void *calloc(size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > LARGEST_CLEARED) return musl_calloc(count, size);
    void *bytes = malloc(total);
    return bytes ? memset(bytes, 0, total) : NULL;
}

void *realloc(void *bytes, size_t size) {
    if (!bytes) return malloc(size);
    size_t old_size = malloc_usable_size(bytes);
    if (size > LARGEST_CACHED || old_size > LARGEST_CACHED) return musl_realloc(bytes, size);
    if (size <= old_size && size >= old_size / 2) return bytes;
    void *moved = malloc(size);
    if (!moved) return NULL;
    memcpy(moved, bytes, size < old_size ? size : old_size);
    free(bytes);
    return moved;
}
