// What the late compiler asks of the machine, beyond runtime/platform.h and the C library.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Address space, all within a Relative's reach of the image, for platform_commit. It is called once, at start-up.
// Sets the size, which is zero if there is none.
uint8_t *late_platform_reserve(size_t *size);
// Makes a part of that executable, and gives the same memory at an address where it is writable. Null on failure.
// It may make the size smaller. If it gives `start` itself, the part still needs platform_commit.
uint8_t *late_platform_map_code(uint8_t *start, size_t *size);
// The top of a stack for the compiler, or null.
void *late_platform_new_stack(void);

// The thread is away from managed code while it holds the lock, or waits for it. Together they leave errno as it was.
void late_platform_lock(void);
void late_platform_unlock(void);

// Whether the user wants to know what is compiled. If so, the second gets each method.
bool late_platform_logs(void);
void late_platform_log(const char *name, const void *code, size_t size, uint64_t nanoseconds);

// For debuggers and profilers: a function's code has got its address, and the code at an address is to be freed.
struct Arena;
struct Piece;
void late_platform_announce(struct Arena *scratch, const struct Piece *code);
void late_platform_retract(const void *code);
