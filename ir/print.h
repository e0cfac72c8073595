// Writes IR as text. docs/ir.md describes the form.
#pragma once

#include "ir/function.h"

// `scratch` may be the buffer's arena.
void print_function(Buffer *text, const Function *function, Arena *scratch);
