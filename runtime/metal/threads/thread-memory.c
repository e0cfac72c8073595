#include "runtime/metal/threads/thread-memory.h"

#include "runtime/late-runtime.h"
#include "runtime/metal/memory/pages.h"
#include "runtime/metal/memory/paging.h"

#include <stdlib.h>

// A stack takes all its memory at once. The least has room for an interrupt's handler and an exception.
enum { LEAST_STACK_SIZE = 64 << 10, USUAL_STACK_SIZE = 1 << 20, LEAST_USUAL_SIZE = 192 << 10, USUAL_SHARE = 128 };

// What switch_stacks pops, and then the end of the chain of frames.
typedef struct FirstFrame {
    Thread *r15;
    uintptr_t other_registers[5];
    void (*entry)(void);
    uintptr_t no_caller;
} FirstFrame;

static size_t usual_stack_size(void) {
    size_t share = pages_free_size() / USUAL_SHARE;
    return share < LEAST_USUAL_SIZE ? LEAST_USUAL_SIZE : share < USUAL_STACK_SIZE ? share : USUAL_STACK_SIZE;
}

Thread *new_thread(void (*entry)(void), size_t stack_size) {
    static uint32_t made_count;
    Thread *thread = calloc(1, thread_size());
    if (!thread) return NULL;
    KernelThread *self = kernel_thread(thread);
    self->stack = stack_new(!stack_size                     ? usual_stack_size()
                            : stack_size < LEAST_STACK_SIZE ? LEAST_STACK_SIZE
                                                            : stack_size);
    if (!self->stack.base) {
        free(thread);
        return NULL;
    }
    thread->stack_limit = self->stack.limit;
    thread->stack_base = self->stack.base;
    FirstFrame *frame = self->stack_top = (FirstFrame *)self->stack.base - 1;
    *frame = (FirstFrame){.r15 = thread, .entry = entry};
    self->page_root = (uintptr_t)kernel_root;
    self->fs_base = read_model_register(FS_BASE_REGISTER);
    self->number = __atomic_add_fetch(&made_count, 1, __ATOMIC_RELAXED);
    return thread;
}

void free_thread(Thread *thread) {
    stack_free(kernel_thread(thread)->stack);
    free(thread);
}

// There is no environment to ask for another size.
int32_t pencil_default_stack_size(void) { return 0; }
