// Memory outside the collector's heap, for NativeMemory and Marshal.
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

void *SystemNative_Malloc(size_t size) { return malloc(size); }

void *SystemNative_Calloc(size_t count, size_t size) { return calloc(count, size); }

void *SystemNative_Realloc(void *block, size_t size) { return realloc(block, size); }

void SystemNative_Free(void *block) { free(block); }

void *SystemNative_AlignedAlloc(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }

void SystemNative_AlignedFree(void *block) { free(block); }

void *SystemNative_AlignedRealloc(void *block, size_t alignment, size_t size) {
    void *moved = aligned_alloc(alignment, size);
    if (!moved || !block) return moved;
    size_t old_size = malloc_usable_size(block);
    memcpy(moved, block, old_size < size ? old_size : size);
    free(block);
    return moved;
}
