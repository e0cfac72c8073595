// The report of --stats.
#pragma once

#include "driver/compilation.h"

// Prints it on standard error, for the phases that have run.
void print_statistics(const Compilation *compilation);
