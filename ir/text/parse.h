// Reads IR text, as print_module writes it or shorter. docs/ir.md describes the form.
#pragma once

#include "base/diagnostics.h"
#include "ir/function.h"

// Fills a zeroed program, which does not point into `text`. It does not verify the functions.
// Returns false after an error, "PATH:LINE:COLUMN: cause". Either way, the caller frees the program.
bool parse_module(Program *program, const char *path, const char *text, Diagnostics *diagnostics);

typedef enum ModuleForm { MODULE_BROKEN, MODULE_WHOLE, MODULE_EXCERPT } ModuleForm;

// As parse_module, but a function that breaks a rule of the IR is an error too, at the place that breaks it.
ModuleForm parse_and_verify(Program *program, const char *path, const char *text, Diagnostics *diagnostics);

// The method with this name, or null. In text that is written by hand, a method's name is its whole label.
Method *find_method_named(const Program *program, const char *name);
