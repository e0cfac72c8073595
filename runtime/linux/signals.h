// The signals that a program asks about, and those that must not end it before its terminal is as it was.
#pragma once

#include <stdbool.h>

#pragma GCC visibility push(hidden)

// Null until the program changes the terminal's mode. Safe in a signal handler.
extern void (*restore_terminal)(void);

// Until the program registers for it, a caught signal restores the terminal and then does what it did before.
// One that the parent process left ignored stays so.
bool catch_signal(int number);

#pragma GCC visibility pop
