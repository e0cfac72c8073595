// Starts the objects that are linked into the program. The runtime is ready by then, so a constructor may call C#.
#include "abi/linked-start.h"

#include <string.h>

typedef void Constructor(int argument_count, char **arguments, char **environment);

static void run_destructors(void) {
    const LinkedStart *start = &pencil_linked_start;
    uint32_t first = start->choice_count + start->constructor_count;
    for (uint32_t i = start->destructor_count; i--;) start->entries[first + i].function();
}

void pencil_start_linked_code(int argument_count, char **arguments) {
    const LinkedStart *start = &pencil_linked_start;
    if (start->stale_thread_size)
        memcpy((char *)__builtin_thread_pointer() - start->thread_block_size, start->thread_image,
               start->stale_thread_size);
    for (uint32_t i = 0; i < start->choice_count; i++) {
        LinkedFunction **slot = start->entries[i].slot;
        *slot = ((LinkedFunction * (*)(void)) * slot)();
    }
    if (start->at_exit) start->at_exit(run_destructors);
    for (uint32_t i = 0; i < start->constructor_count; i++)
        ((Constructor *)start->entries[start->choice_count + i].function)(argument_count, arguments,
                                                                          arguments + argument_count + 1);
}
