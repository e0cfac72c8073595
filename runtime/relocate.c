// Makes the pointers in the executable's data. It needs none of them itself, and calls nothing.
#include "abi/image.h"
#include "abi/pointer-chain.h"

// In a static file it runs before there is a thread to hold the stack protector's canary.
__attribute__((no_stack_protector)) void pencil_relocate(void) {
    // The sum is an integer so that the compiler does not take the result to point into pencil_image.
    uintptr_t head = (uintptr_t)&pencil_image.relocations + (uintptr_t)(intptr_t)pencil_image.relocations;
    char *place = pencil_image.relocations ? (char *)head : NULL;
    while (place) {
        ChainedPointer link;
        __builtin_memcpy(&link, place, sizeof link);
        const char *target = place + link.target;
        __builtin_memcpy(place, (const void *)&target, sizeof target);
        place = link.next ? place + link.next : NULL;
    }
}
