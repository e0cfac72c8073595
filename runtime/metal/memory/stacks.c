#include "runtime/metal/memory/stacks.h"

#include "runtime/metal/memory/pages.h"
#include "runtime/metal/memory/paging.h"

Stack stack_new(size_t size) {
    size = align_up(size, PAGE_SIZE);
    uint64_t guard = pages_take(STACK_GUARD_SIZE + size, PAGE_SIZE, PREFER_HIGH);
    if (!guard) return (Stack){0};
    Stack stack = {guard + STACK_GUARD_SIZE, guard + STACK_GUARD_SIZE + size};
    if (paging_unmap(kernel_root, guard, STACK_GUARD_SIZE) &&
        paging_map(kernel_root, stack.limit, stack.limit, size, PAGE_WRITABLE | no_execute_bit))
        return stack;
    stack_free(stack);
    return (Stack){0};
}

// This can fail only at a page that was never changed, for which there was no table.
void stack_free(Stack stack) {
    uint64_t guard = stack.limit - STACK_GUARD_SIZE;
    paging_map_in_place(guard, stack.base - guard);
    pages_give(guard, stack.base - guard);
}
