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
    const char *examples; // Lines, each with its newline.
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
    FLAG_MODULE,
    FLAG_DISK,
    FLAG_CORES,
    FLAG_FORWARD,
    FLAG_KEEP,
    FLAG_RUNTIME,
    FLAG_CARRY,
    FLAG_MSBUILD,
    FLAG_INVARIANT,
    FLAG_OPEN,
    FLAG_CLOSED,
    FLAG_LATE,
    FLAG_COMPILE_LATE,
    FLAG_INSTRUMENT,
    FLAG_PROFILE,
    FLAG_WEIGHTS,
    FLAG_LINK,
    FLAG_BIND,
    FLAG_STATIC,
    FLAG_AGAINST,
} Flag;

typedef struct FlagInfo {
    int code;
    uint32_t commands; // A bit for each Command that takes the flag.
    const char *name;  // With its dashes.
    const char *value; // Null if it takes none. See flag_value.
    const char *summary;
} FlagInfo;

extern const CommandInfo command_table[COMMAND_COUNT];
extern const FlagInfo flag_table[]; // It ends with a zeroed one. A flag has an entry for each of its meanings.

static inline bool command_takes(Command command, const FlagInfo *flag) { return flag->commands >> command & 1; }
// Whether the command's first operand is a program.
static inline bool command_compiles(Command command) { return command < COMMAND_OPT; }

// As the help shows it, or empty. A value with bars lists all that is allowed, in the order of its enum.
const char *flag_value(const FlagInfo *flag, Arena *arena);
// The names of all targets, as in "a, b or c" for the separators ", " and " or ".
const char *list_targets(Arena *arena, const char *separator, const char *last_separator);

// The help for COMMAND_HELP lists the commands.
void print_help(Command command);
