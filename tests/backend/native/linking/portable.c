// What C compilers make of ordinary code, for Linux and for kernels alike. It is compiled with -fcommon.
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct Command {
    const char *name;
    int (*run)(int);
} Command;

int exported_square(int value);
int optional_hook(void) __attribute__((weak));
int from_archive(void);
int keep_r15_busy(int (*function)(int), int argument);
int nowhere(void);

int shared_counts[2];
// The runtime has variables of these names.
int heap = 7, threading = 8;
static char order[8];

__attribute__((weak)) const char *flavour(void) { return "weak"; }
__attribute__((constructor)) static void last(void) { order[strlen(order)] = (char)('0' + exported_square(3)); }
__attribute__((constructor(200))) static void second(void) { order[strlen(order)] = '2'; }
__attribute__((constructor(101))) static void first(void) { order[strlen(order)] = '1'; }

static int negate(int value) { return -value; }
static const Command negation __attribute__((section("commands"), used)) = {"negate", negate};
extern const Command first_command[] __asm__("__start_commands"), end_of_commands[] __asm__("__stop_commands");

const char *start_order(void) { return order; }
const char *chosen_flavour(void) { return flavour(); }
int has_hook(void) { return optional_hook ? optional_hook() : 0; }
int commons(void) { return from_archive() + shared_counts[1] + heap + threading; }
uint64_t divide(uint64_t high, uint64_t by) { return (uint64_t)(__extension__((unsigned __int128)high << 64) / by); }
int call_back(int (*function)(int), int argument) { return keep_r15_busy(function, argument); }
int never_called(void) { return nowhere(); }

int run_command(const char *name, int argument) {
    for (const Command *command = first_command; command < end_of_commands; command++)
        if (memcmp(command->name, name, strlen(name) + 1) == 0) return command->run(argument);
    return 0;
}

char *colour(int number) {
    static const char *const names[] = {"red", "green", "dark green"};
    char *copy = malloc(strlen(names[number]) + 1);
    return memcpy(copy, names[number], strlen(names[number]) + 1);
}
