// How an executable holds the pointers in its data until it knows where it has been loaded.
//
// Two 32-bit distances fit where a pointer will be, so the pointers form a list that takes no room of its own.
// Image.relocations is its head.
#pragma once

#include <stdint.h>

// It may lie at any alignment. Both distances count from its first byte.
typedef struct ChainedPointer {
    int32_t target;
    uint32_t next; // Zero in the last.
} ChainedPointer;

// Turns each link of the list into its pointer. Start-up calls it once, before anything reads a pointer from data.
__attribute__((visibility("hidden"))) void pencil_relocate(void);
