// The commands. Each prints its result on standard output, and leaves errors and warnings in the diagnostics.
#pragma once

#include "driver/options.h"

void run_build_command(const Options *options, Diagnostics *diagnostics);
// Becomes the program, on Linux. Otherwise it returns the kernel's exit code.
int run_run_command(const Options *options, Diagnostics *diagnostics);
void run_ir_command(const Options *options, Diagnostics *diagnostics);
void run_why_command(const Options *options, Diagnostics *diagnostics);
void run_size_command(const Options *options, Diagnostics *diagnostics);
void run_opt_command(const Options *options, Diagnostics *diagnostics);
void run_passes_command(void);
