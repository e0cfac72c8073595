// How passes word and report their remarks.
#pragma once

#include "opt/analysis/values.h"
#include "opt/passes.h"

void remark_at(const PassContext *context, const Function *function, const Instruction *instruction, const char *format,
               ...) __attribute__((format(printf, 4, 5)));
// Whether it came in with the body of a library method, so that the user did not write it.
bool is_inlined_from_library(const Instruction *instruction);
// An operand as C# would spell it, such as `items.Length` or `i + 1`. Null if part of it has no name.
const char *spell_operand(const Values *values, const Location *operand);
