// Programs from text, for tests. Each call fails the test if the text is not valid.
#pragma once

#include "ir/text/parse.h"

Program *module_from_text(const char *text);
void module_free(Program *program);
// These two return text in the program's arena.
const char *module_text(Program *program);
const char *function_text(const Function *function);
Type *module_type(const Program *program, const char *name);
