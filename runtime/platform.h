// What the runtime asks of the machine under it. Each platform also has the entry point, which calls runtime_run,
// and supplies pencil_console_write, the mem functions of <string.h>, strlen, and malloc with its kin.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Address space that is not yet usable. Null if there is none.
void *platform_reserve(size_t size);
// The most address space that the heap should ask for.
size_t platform_address_space(void);
// Makes reserved pages usable. They start zeroed. Pages that are usable already keep their contents.
// They can only be at the start of the range.
bool platform_commit(void *start, size_t size);
// Likewise for the table of cards. The barrier writes all over it, but the collector reads only the heap's own cards,
// which begin at `first` and wrap round.
bool platform_commit_cards(uint8_t *cards, size_t size, size_t first);
// Gives the memory of usable pages back. They stay usable, and read as zero.
void platform_discard(void *start, size_t size);
// A hint on whether the range will be used densely.
void platform_prefer_large_pages(void *start, size_t size, bool prefers);
// How many bytes the heap may occupy. This may be slow.
size_t platform_memory_limit(void);

// These surround each collection. The second is given what the first returned.
bool platform_begin_collection(void);
void platform_end_collection(bool state);

// These three are for collector/marking-team.c, which a kernel does not have.
// Starts a thread for each other processor, up to `most`, and gives their number. Each calls the job with its index
// soon after each wakening, if it can.
uint32_t platform_start_helpers(void (*job)(uint32_t index), uint32_t most);
void platform_wake_helpers(void);
// For a loop that waits for another processor, and has gone round so often.
void platform_relax(uint32_t round);

// The lowest address that the current thread's stack may reach. This may be slow.
uintptr_t platform_stack_limit(void);

// The value of an environment variable, or null.
const char *platform_setting(const char *name);
uint64_t platform_nanoseconds(void);
// Adds to the report of why the program must end. Safe in a fault handler.
void platform_write_error(const char *text, size_t size);
_Noreturn void platform_exit(int status);
// Ends the program at once: on Linux by SIGABRT, and a kernel with status 134.
_Noreturn void platform_abort(void);
