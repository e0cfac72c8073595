// The commands and their flags: the tables that both the parser and the help read.
#pragma once

#include "base/buffer.h"

typedef enum Command {
    COMMAND_BUILD,
    COMMAND_RUN,
    COMMAND_IR,
    COMMAND_WHY,
    COMMAND_SIZE,
    COMMAND_OPT,
    COMMAND_PASSES,
    COMMAND_HELP,
    COMMAND_VERSION,
    COMMAND_COUNT
} Command;

typedef struct CommandInfo {
    const char *name, *operands, *summary;
    const char *examples; // Lines.
} CommandInfo;

// A flag with one letter has that letter as its code.
typedef enum Flag {
    FLAG_CPU = 256,
    FLAG_STRIP,
    FLAG_STRICT,
    FLAG_FRAMEWORK,
    FLAG_DEPFILE,
    FLAG_DISABLE,
    FLAG_VERIFY,
    FLAG_STATS,
    FLAG_TARGET,
    FLAG_EMIT,
    FLAG_METHOD,
    FLAG_AFTER,
    FLAG_FORMAT,
    FLAG_PASSES,
    FLAG_BISECT,
    FLAG_REMARKS,
    FLAG_DIFF,
    FLAG_VERIFY_TEXT,
    FLAG_GDB,
    FLAG_KEEP,
    FLAG_MSBUILD,
    FLAG_INVARIANT,
} Flag;

typedef struct FlagInfo {
    int code;
    uint32_t commands; // A bit for each that takes it.
    const char *name;  // With its dashes.
    const char *value; // As the help shows it, or null. One with bars lists all that is allowed, in its enum's order.
    const char *summary;
} FlagInfo;

extern const CommandInfo command_table[COMMAND_COUNT];
extern const FlagInfo flag_table[]; // It ends with a zeroed one. A flag has an entry for each of its meanings.

static inline bool command_takes(Command command, const FlagInfo *flag) { return flag->commands >> command & 1; }
// Whether its first operand is a program.
static inline bool command_compiles(Command command) { return command < COMMAND_OPT; }

// The help for COMMAND_HELP lists the commands.
void print_help(Command command);
