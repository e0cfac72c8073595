// Moves and fills blocks of memory. See abi/helpers.h. A null block that is not empty throws.
#pragma once

#include <stddef.h>
#include <stdint.h>

void pencil_copy_bytes(void *to, const void *from, size_t size);
void pencil_copy_references(void *to, const void *from, size_t size);
void pencil_clear_bytes(void *to, size_t size);
void pencil_fill_bytes(void *to, int32_t value, size_t size);
// The write barrier for a whole block.
void pencil_mark_cards(void *start, size_t size);
