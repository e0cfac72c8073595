// How passes report their remarks.
#pragma once

#include "opt/common/pass.h"

void remark_at(const PassContext *context, const Function *function, const Instruction *instruction, const char *format,
               ...) __attribute__((format(printf, 4, 5)));
// Whether the instruction came in with the body of a library method, so that the user did not write it.
bool is_inlined_from_library(const Instruction *instruction);
