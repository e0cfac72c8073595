// --verify-text: checks that the text of the IR loses nothing.
#pragma once

#include <pthread.h>

#include "ir/function.h"

// It starts zeroed.
typedef struct TextCheck {
    pthread_mutex_t lock; // Guards all below.
    Arena arena;
    Map seen; // The hashes of the texts that have been checked.
} TextCheck;

// For PipelineOptions.observe, with a TextCheck as the context. It prints the function as an excerpt, parses and
// verifies that, and prints it again. It aborts unless the two are the same.
void check_text(void *context, const Function *function, const char *pass);
