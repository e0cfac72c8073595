// The signals that a program asks about, and those that must not end it before its terminal is as it was.
#pragma once

#include <stdbool.h>

#pragma GCC visibility push(hidden)

// For a process that is suspended or ends, and for one that is continued. Both are null until the program asks about
// keys, and are safe in a signal handler.
extern void (*restore_terminal)(void);
extern void (*resume_terminal)(void);

// Until the program registers for it, a caught signal restores the terminal and then does what it did before.
// One that the parent process left ignored stays so.
bool catch_signal(int number);

#pragma GCC visibility pop
