// What the start of a library shares with that of an executable.
#pragma once

#include <signal.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

// Sets the pointers in the image, and then protects those that never change.
void relocate_image(void);
// Gives the pages of those pointers another protection, as mprotect takes it.
void protect_relocated(int protection);
// What entry.S has the C library call: in a static file, and in any other.
int linux_main(int argument_count, char **arguments);
int linux_main_with_glibc(int argument_count, char **arguments);
// Turns a null reference into its exception. As on .NET, any other fault aborts the process if it is in managed code,
// and else kills it by the signal itself.
void handle_fault(int number, siginfo_t *details, void *context);
void catch_faults(void (*handler)(int, siginfo_t *, void *));
// Runs a handler that the process had before. Gives false if the action is not a function.
bool pass_signal_on(const struct sigaction *action, int number, siginfo_t *details, void *context);

#pragma GCC visibility pop
