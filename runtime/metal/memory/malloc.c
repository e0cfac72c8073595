// Memory outside the collector's heap. A small block is a power of two, from a list for its size. Others are pages.
#include "runtime/metal/memory/pages.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_SHIFT = 5, LIST_COUNT = 7, LARGEST_SMALL_BLOCK = 1 << (LEAST_SHIFT + LIST_COUNT - 1) };

#define LARGEST_REQUEST (UINT64_C(1) << 48)

// The header lies just before the caller's bytes.
typedef struct Header {
    uint8_t *block;
    size_t block_size;
} Header;

static void *free_blocks[LIST_COUNT];

static void **list_for(size_t block_size) { return &free_blocks[__builtin_ctzll(block_size) - LEAST_SHIFT]; }

static void give_block(void *block, size_t size) {
    if (size > LARGEST_SMALL_BLOCK) {
        pages_give((uintptr_t)block, size);
        return;
    }
    lock_acquire(&memory_lock);
    *(void **)block = *list_for(size);
    *list_for(size) = block;
    lock_release(&memory_lock);
}

static uint8_t *take_block(size_t size) {
    if (size > LARGEST_SMALL_BLOCK) return (uint8_t *)pages_take(size, PAGE_SIZE, PREFER_HIGH);
    lock_acquire(&memory_lock);
    void **list = list_for(size);
    uint8_t *page = *list ? NULL : (uint8_t *)pages_take(PAGE_SIZE, PAGE_SIZE, PREFER_HIGH);
    for (size_t offset = 0; page && offset < PAGE_SIZE; offset += size) give_block(page + offset, size);
    void *block = *list;
    if (block) *list = *(void **)block;
    lock_release(&memory_lock);
    return block;
}

void *aligned_alloc(size_t alignment, size_t size) {
    if (size > LARGEST_REQUEST || alignment > LARGEST_REQUEST) return NULL;
    if (alignment < sizeof(Header)) alignment = sizeof(Header);
    size_t block_size = 1 << LEAST_SHIFT;
    while (block_size < size + alignment && block_size <= LARGEST_SMALL_BLOCK) block_size *= 2;
    if (block_size > LARGEST_SMALL_BLOCK) block_size = align_up(size + alignment, PAGE_SIZE);
    uint8_t *block = take_block(block_size);
    if (!block) return NULL;
    Header *bytes = (Header *)align_up((uintptr_t)block + sizeof(Header), alignment);
    bytes[-1] = (Header){block, block_size};
    return bytes;
}

void *malloc(size_t size) { return aligned_alloc(sizeof(Header), size); }

void *calloc(size_t count, size_t size) {
    size_t total;
    void *bytes = __builtin_mul_overflow(count, size, &total) ? NULL : malloc(total);
    return bytes ? memset(bytes, 0, total) : NULL;
}

size_t malloc_usable_size(void *bytes) {
    const Header *header = (Header *)bytes - 1;
    return bytes ? (size_t)(header->block + header->block_size - (uint8_t *)bytes) : 0;
}

void free(void *bytes) {
    if (bytes) give_block(((Header *)bytes)[-1].block, ((Header *)bytes)[-1].block_size);
}

void *realloc(void *bytes, size_t size) {
    size_t old_size = malloc_usable_size(bytes);
    if (bytes && size <= old_size) return bytes;
    void *moved = malloc(size);
    if (!moved || !bytes) return moved;
    memcpy(moved, bytes, old_size);
    free(bytes);
    return moved;
}
