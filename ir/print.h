// Writes IR as text. docs/ir.md describes the form. Broken IR prints too, with `?` for what is missing.
// In each call, `scratch` may be the buffer's arena.
#pragma once

#include "ir/function.h"
#include "ir/labels.h"

// For people: the function alone, without CIL offsets.
void print_function(Buffer *text, const Function *function, Arena *scratch);
// With all that the parser needs, and with labels that hold across a module.
void print_function_in_module(Buffer *text, const Function *function, Labels *labels);

// Names a block, and an instruction unless that is null, as print_function shows them: b3, `t5 = add t1, 1`.
const char *describe_place(const Function *function, const Block *block, const Instruction *instruction,
                           Arena *scratch);

// The whole program, such that parse_module gives it back.
void print_module(Buffer *text, const Program *program, Arena *scratch);
