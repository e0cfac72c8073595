// The command line.
#pragma once

#include "backend/backend.h"
#include "frontend/frontend.h"
#include "opt/pipeline.h"

typedef enum Command { COMMAND_BUILD, COMMAND_IR, COMMAND_WHY, COMMAND_OPT, COMMAND_PASSES, COMMAND_HELP } Command;

// What `--after` takes besides the name of a pass.
#define AFTER_CIL "cil"
#define AFTER_IMPORT "import"
#define AFTER_REGALLOC "regalloc"
#define AFTER_ASM "asm"
#define AFTER_ALL "all"

typedef enum ViewFormat { VIEW_TEXT, VIEW_DOT, VIEW_HTML } ViewFormat;

typedef struct Options {
    Command command;
    const char *input;
    const char *output, *depfile; // Either may be null, but `pencil build` always has an output.
    const char *framework;        // Or null.
    const char *pattern, *after;  // Either may be null.
    StringList references, disabled, passes;
    OptimizationLevel level;
    CpuLevel cpu_level;
    Platform platform;
    ViewFormat format;
    uint32_t thread_count;
    bool has_cpu_level, has_step_limit;
    uint64_t step_limit; // Of --bisect.
    bool strip, is_strict, verify, verifies_text, shows_statistics, shows_remarks, shows_diff;
} Options;

// Returns false after a usage error. The options point into the arguments and the diagnostics' arena.
bool parse_options(int count, char **arguments, Options *options, Diagnostics *diagnostics);
const char *help_text(void);
