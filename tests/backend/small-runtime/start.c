// A runtime for the tests of the image, which refers to symbols in each way that the real one may.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/linux/process.h"

int32_t test_main(void);
void nowhere_defined(void);
void optional_hook(void) __attribute__((weak));

static int call_count;
static const char *volatile greetings[] = {"hello", "again"};
static int (*volatile print_line)(const char *) = puts;

__attribute__((force_align_arg_pointer)) void pencil_start(void) {
    relocate_image();
    exit(test_main());
}

void test_greet(void) { print_line(greetings[call_count++]); }
void test_print_cube_root(int32_t value) { printf("%g\n", cbrt(value)); }
int32_t test_has_hook(void) { return optional_hook != NULL; }
void test_call_undefined(void) { nowhere_defined(); }

// Writes the address, then the bytes.
void test_dump(const void *bytes, int32_t size) {
    fwrite((const void *)&bytes, sizeof bytes, 1, stdout);
    fwrite(bytes, 1, (size_t)size, stdout);
}
