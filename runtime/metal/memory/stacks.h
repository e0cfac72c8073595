// Stacks, each with a guard below it. They keep their physical addresses, since firmware hands its locals to devices.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { STACK_GUARD_SIZE = 32 << 10 };

typedef struct Stack {
    uintptr_t limit, base; // Its lowest address, and its end. Both are zero for none.
} Stack;

// Gives none if there is no memory.
Stack stack_new(size_t size);
void stack_free(Stack stack);
