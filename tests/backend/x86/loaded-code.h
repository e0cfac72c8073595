// Generates the code of a program and runs it in this process, with just enough of a runtime around it.
// As in tests/opt/interpreter.h, every handler takes every exception, and an exception is the opcode that threw it.
// A native method hashes its first argument, an I4, into the log, and destroys every caller-saved register.
#pragma once

#include "backend/codegen/code.h"

enum { RUN_ARGUMENT_COUNT = 5 };

typedef struct Outcome {
    int64_t result, exception;
    uint64_t log;
    bool is_card_marked; // That of the first argument.
} Outcome;

// One program is loaded at a time. Its statics start as zeros, and keep their values between runs.
void load_code(Program *program, bool prefers_size, Arena *arena);
const Code *loaded_code_of(const Method *method);
// Fails the test if the code changes a callee-saved register, or calls with a misaligned stack.
Outcome run_code(const Method *method, const int64_t arguments[RUN_ARGUMENT_COUNT]);
