// The late compiler's platform in a kernel.
#include "late/platform.h"

#include <string.h>

#include "abi/image.h"
#include "runtime/exceptions/traces.h"
#include "runtime/metal/memory/pages.h"
#include "runtime/metal/memory/paging.h"
#include "runtime/metal/threads/mutex.h"
#include "runtime/platform.h"
#include "runtime/thread.h"

enum {
    WINDOW_BYTES = 512 << 20,
    FARTHEST_BYTES = 1 << 30, // From the image's tables. The image itself may take the rest of a Relative's reach.
    MOST_STACK_BYTES = 8 << 20,
    GUARD_BYTES = 64 << 10,
    MEMORY_SHARE = 16,
};

static int mutex;
static uint64_t saved_fs_base;

static size_t share_of_memory(size_t most) {
    size_t share = align_up(pages_free_size() / MEMORY_SHARE, LARGE_PAGE_SIZE);
    return share < most ? share : most;
}

// The addresses around the image all stand for memory or devices. But a distance wraps round, so the top of the address
// space is near a low image. For one that the firmware has put high, only a stretch of physical memory will do.
uint8_t *late_platform_reserve(size_t *size) {
    uintptr_t image = align_down((uintptr_t)&pencil_image, PAGE_SIZE);
    if (image < FARTHEST_BYTES) {
        uintptr_t start = -(uintptr_t)(WINDOW_BYTES + LARGE_PAGE_SIZE);
        // This makes the root's entry for the window, before the program can copy the root.
        *size = paging_unmap(kernel_root, start, PAGE_SIZE) ? WINDOW_BYTES : 0;
        return (uint8_t *)start;
    }
    for (*size = share_of_memory(WINDOW_BYTES); *size; *size = align_down(*size / 2, LARGE_PAGE_SIZE)) {
        uint64_t start = pages_take_within(*size, image - FARTHEST_BYTES, image + FARTHEST_BYTES);
        if (start) return memset((void *)start, 0, *size);
    }
    return NULL;
}

// These pages can be both written and run.
uint8_t *late_platform_map_code(uint8_t *start, size_t *size) { // NOLINT(readability-non-const-parameter)
    (void)size;
    return start;
}

void *late_platform_new_stack(void) {
    size_t size = share_of_memory(MOST_STACK_BYTES);
    uint8_t *start = platform_reserve(GUARD_BYTES + size);
    return start && platform_commit(start + GUARD_BYTES, size) ? start + GUARD_BYTES + size : NULL;
}

void late_platform_lock(void) {
    // zlib was built for Linux. Its stack protector reads a word through FS, which the program may have changed.
    static const uint64_t thread_block[8];
    if (current_thread()->is_interrupt) {
        write_error("An interrupt handler needs a method or a type that was not compiled ahead of time.\n");
        write_fatal_trace(0, __builtin_frame_address(0));
        platform_abort();
    }
    mutex_lock(&mutex);
    saved_fs_base = read_model_register(FS_BASE_REGISTER);
    write_model_register(FS_BASE_REGISTER, (uintptr_t)thread_block);
}

void late_platform_unlock(void) {
    write_model_register(FS_BASE_REGISTER, saved_fs_base);
    mutex_unlock(&mutex);
}

bool late_platform_logs(void) { return false; }

void late_platform_log(const char *name, const void *code, size_t size, uint64_t nanoseconds) {
    (void)name, (void)code, (void)size, (void)nanoseconds;
}

void late_platform_announce(struct Arena *scratch, const struct Piece *code) { (void)scratch, (void)code; }

void late_platform_retract(const void *code) { (void)code; }
