// The runtime's memory management and casts, in the test's own process, over a platform and an image that the test
// controls. The stack is not scanned, so the test knows exactly what is reachable.
#pragma once

#include "abi/image.h"
#include "runtime/exceptions/exceptions.h"

#include <setjmp.h>

enum { HOSTED_ROOT_COUNT = 64, HOSTED_MOST_MORTALS = 8, HOSTED_MOST_FINALIZED = 1024, NO_FAILURE = -1, ABORTED = -2 };

typedef struct Hosted {
    Image image;
    Relative mortal_table[HOSTED_MOST_MORTALS];
    uint32_t mortal_links[HOSTED_MOST_MORTALS];
    uint64_t mortals[HOSTED_MOST_MORTALS][4];
    void *roots[HOSTED_ROOT_COUNT];
    void *pointers[HOSTED_ROOT_COUNT]; // They stand for the stack, where a word may point past the end of its object.
    size_t discarded_bytes, small_page_bytes;
    uint64_t now, tick;          // The clock advances by so many nanoseconds each time that it is read.
    size_t most_committed_bytes; // In one range, as under RLIMIT_DATA.
    Object *finalized[HOSTED_MOST_FINALIZED];
    size_t finalized_count;
    jmp_buf catcher;
    int failure;
} Hosted;

extern Hosted hosted;

// Begins again with an empty heap. `stress` is the value of PENCIL_GC_STRESS, or null.
void hosted_start(size_t memory_limit, const char *stress);
// Stores a reference as compiled code does.
void hosted_store(Object *object, size_t offset, Object *value);
// Makes an object of a type without a finalizer as compiled code does.
Object *hosted_new(const TypeDescriptor *type);
// Makes a pre-built object that can die, of at most four words.
Object *hosted_add_mortal(const TypeDescriptor *type);
void hosted_point(Relative *field, const void *target);

#define assert_fails_with(expected, call)           \
    do {                                            \
        hosted.failure = NO_FAILURE;                \
        if (!setjmp(hosted.catcher)) call;          \
        assert_int_equal(hosted.failure, expected); \
    } while (0)
