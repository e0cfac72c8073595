// Links small programs against the small runtime, then reads and runs the result. Paths count from the project's top.
#pragma once

#include "backend/backend.h"
#include "tests/backend/small-program.h"

// The cmocka state of a test that links.
typedef struct SmallExecutable {
    Program program;
    const Runtime *runtime;
    BackendOptions options;
    Buffer file;
    uint8_t *memory; // The segments, as a loader would map them. Pointers are still chained.
} SmallExecutable;

// cmocka fixtures. The group's build the runtime in a temporary folder, and each test's give it a SmallExecutable.
int small_group_setup(void **state);
int small_group_teardown(void **state);
int small_test_setup(void **state);
int small_test_teardown(void **state);
#define SMALL_TEST(test) cmocka_unit_test_setup_teardown(test, small_test_setup, small_test_teardown)

// Compiles the runtime again with other flags, for this test alone.
void small_use_runtime_flags(SmallExecutable *executable, const char *flags);
// Writes the file and fills `memory`, or fails the test.
void small_link(SmallExecutable *executable);
// Runs the file, after the words of `tool` if there are any. Returns both its output streams, as one.
Buffer small_run(SmallExecutable *executable, const char *tool, int expected_exit_code);
// Where a symbol is in `memory`, or null.
const void *small_symbol(const SmallExecutable *executable, const char *name);
// Where the ChainedPointer at `place` points.
const void *small_follow(const void *place);
