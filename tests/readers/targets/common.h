// What the fuzzers of pencil's readers share. Each is a libFuzzer target, and runs in a folder of its own.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/diagnostics.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose the names.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t largest_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t largest_size);
// NOLINTEND(readability-identifier-naming)

// A mutator for formats that are full of offsets, all of which a byte more or less would spoil.
size_t mutate_in_place(uint8_t *bytes, size_t size, size_t largest_size, unsigned seed);
void write_input(const char *path, const uint8_t *bytes, size_t size);
// Makes it a finding if `fault` is not null.
void require_no_fault(const char *what, const char *fault);
