#include "driver/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "driver/nearest.h"

const char *help_text(void) {
    return "pencil compiles a .NET 10 assembly into a native x86-64 Linux executable.\n"
           "\n"
           "Usage:\n"
           "  pencil build INPUT [-o FILE] [flags]    Compile the assembly INPUT\n"
           "  pencil ir INPUT [flags]                 Print the IR of its methods\n"
           "  pencil why INPUT PATTERN [flags]        Print the shortest chain that keeps a method or type\n"
           "  pencil opt FILE.ir --passes PASS,...    Run passes on IR text\n"
           "  pencil passes                           List the passes\n"
           "\n"
           "Flags:\n"
           "  -o FILE                    Where to write (default: INPUT's name without its extension)\n"
           "  -O0, -O2, -Os              Do not optimise, optimise for speed (default), or for size\n"
           "  -r FILE|DIR                An assembly that INPUT needs, or a folder to search; may repeat\n"
           "  -j N                       The number of threads (default: one for each processor)\n"
           "  --cpu x86-64-v3|baseline   The least processor to run on (default: x86-64-v3)\n"
           "  --strip                    Leave out the symbol table\n"
           "  --strict                   Fail if the program reaches a member that pencil cannot support\n"
           "  --framework DIR            The folder of System.Private.CoreLib.dll\n"
           "  --depfile FILE             Write a Make rule that lists the assemblies that were read\n"
           "  --disable PASS             Skip an optional pass; may repeat\n"
           "  --bisect N                 Stop optimising after N steps, to find a wrong one\n"
           "  --remarks                  Say why calls, checks and allocations stayed, on standard error\n"
           "  --verify                   Check the IR after every pass\n"
           "  --verify-text              Check that the IR prints and parses back after every pass\n"
           "  --stats                    Report times, counts and sizes on standard error\n"
           "\n"
           "Flags of pencil ir:\n"
           "  --method PATTERN           Methods whose C# name contains PATTERN (default: INPUT's own)\n"
           "  --after STAGE|all          cil, import, a pass, regalloc or asm (default: the last pass)\n"
           "  --diff                     Show only what each pass changed\n"
           "  --format text|dot|html     Text (default), a graph for Graphviz, or a page with every stage\n"
           "\n"
           "pencil exits with 0 on success, 1 on bad input and 2 on bad usage.\n";
}

enum { MOST_THREADS = 1024 };

static const struct {
    const char *name;
    const char *operands[2];
} commands[] = {
    [COMMAND_BUILD] = {"build", {"an assembly"}},
    [COMMAND_IR] = {"ir", {"an assembly"}},
    [COMMAND_WHY] = {"why", {"an assembly", "a part of the name of a method or type"}},
    [COMMAND_OPT] = {"opt", {"a file of IR text"}},
    [COMMAND_PASSES] = {"passes", {NULL}},
    [COMMAND_HELP] = {"help", {NULL}},
};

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
} Flag;

// Operands come back in order as code 1, and a missing value as a colon.
static const char short_flags[] = "-:ho:O:r:j:g";
static const struct option long_flags[] = {
    {"help", no_argument, NULL, 'h'},
    {"cpu", required_argument, NULL, FLAG_CPU},
    {"strip", no_argument, NULL, FLAG_STRIP},
    {"strict", no_argument, NULL, FLAG_STRICT},
    {"framework", required_argument, NULL, FLAG_FRAMEWORK},
    {"depfile", required_argument, NULL, FLAG_DEPFILE},
    {"disable", required_argument, NULL, FLAG_DISABLE},
    {"verify", no_argument, NULL, FLAG_VERIFY},
    {"verify-text", no_argument, NULL, FLAG_VERIFY_TEXT},
    {"stats", no_argument, NULL, FLAG_STATS},
    {"target", required_argument, NULL, FLAG_TARGET},
    {"emit", required_argument, NULL, FLAG_EMIT},
    {"method", required_argument, NULL, FLAG_METHOD},
    {"after", required_argument, NULL, FLAG_AFTER},
    {"format", required_argument, NULL, FLAG_FORMAT},
    {"passes", required_argument, NULL, FLAG_PASSES},
    {"bisect", required_argument, NULL, FLAG_BISECT},
    {"remarks", no_argument, NULL, FLAG_REMARKS},
    {"diff", no_argument, NULL, FLAG_DIFF},
    {0},
};

static const char *flag_name(Arena *arena, int flag) {
    for (const struct option *known = long_flags; known->name; known++)
        if (known->val == flag) return arena_format(arena, "--%s", known->name);
    return arena_format(arena, "-%c", flag);
}

static bool command_takes(Command command, int flag) {
    switch (flag) {
    case 'h': return true;
    case 'o': return command == COMMAND_BUILD || command == COMMAND_IR || command == COMMAND_OPT;
    case FLAG_DEPFILE: return command == COMMAND_BUILD;
    case FLAG_METHOD:
    case FLAG_AFTER: return command == COMMAND_IR;
    case FLAG_FORMAT:
    case FLAG_DIFF: return command == COMMAND_IR || command == COMMAND_OPT;
    case FLAG_REMARKS: return command == COMMAND_BUILD || command == COMMAND_IR;
    case FLAG_PASSES: return command == COMMAND_OPT;
    case 'O':
    case FLAG_VERIFY: return command <= COMMAND_OPT;
    default: return command <= COMMAND_WHY;
    }
}

// `choices` is like "a|b|c". Those from `supported_count` on are refused. Returns the index of the value.
static uint32_t choose(const char *flag, const char *value, const char *choices, uint32_t supported_count,
                       Diagnostics *diagnostics) {
    uint32_t index = 0;
    for (const char *choice = choices; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (strlen(value) == length && strncmp(choice, value, length) == 0) {
            if (index >= supported_count) report_error(diagnostics, "%s %s is not supported yet", flag, value);
            return index;
        }
        choice += length + (choice[length] == '|');
    }
    report_error(diagnostics, "%s takes %s, not '%s'", flag, choices, value);
    return 0;
}

// `known` has what else may be suggested.
static const PassInfo *find_pass(const char *name, StringList known, Diagnostics *diagnostics) {
    for (uint32_t i = 0; pipeline_pass(i); i++) {
        if (strcmp(pipeline_pass(i)->name, name) == 0) return pipeline_pass(i);
        PUSH(diagnostics->arena, &known, pipeline_pass(i)->name);
    }
    report_error(diagnostics, "there is no pass named '%s'%s 'pencil passes' lists them all", name,
                 suggest_names(diagnostics->arena, name, &known, 0));
    return NULL;
}

static void check_stage(const char *name, Diagnostics *diagnostics) {
    const char *stages[] = {AFTER_CIL, AFTER_IMPORT, AFTER_REGALLOC, AFTER_ASM, AFTER_ALL};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (strcmp(name, stages[i]) == 0) return;
    find_pass(name, (StringList){stages, COUNT_OF(stages), COUNT_OF(stages)}, diagnostics);
}

static void add_passes(StringList *passes, const char *names, bool must_be_optional, Diagnostics *diagnostics) {
    while (*names) {
        size_t length = strcspn(names, ",");
        const char *name = arena_format(diagnostics->arena, "%.*s", (int)length, names);
        const PassInfo *pass = find_pass(name, (StringList){0}, diagnostics);
        if (!pass) return;
        if (must_be_optional && !pass->is_optional)
            report_error(diagnostics, "the pass '%s' cannot be disabled", pass->name);
        PUSH(diagnostics->arena, passes, pass->name);
        names += length + (names[length] == ',');
    }
}

static uint32_t parse_thread_count(const char *value, Diagnostics *diagnostics) {
    char *end;
    long count = strtol(value, &end, 10);
    if (*end || count < 1 || count > MOST_THREADS)
        report_error(diagnostics, "-j takes a number from 1 to %d, not '%s'", MOST_THREADS, value);
    return (uint32_t)count;
}

static uint64_t parse_step_limit(const char *value, Diagnostics *diagnostics) {
    char *end;
    errno = 0;
    uint64_t limit = strtoull(value, &end, 10);
    if (*end || errno || !isdigit((unsigned char)*value))
        report_error(diagnostics, "--bisect takes a number of steps, not '%s'", value);
    return limit;
}

static void apply_flag(Options *options, int flag, const char *value, Diagnostics *diagnostics) {
    const char *name = flag_name(diagnostics->arena, flag);
    if (!command_takes(options->command, flag))
        report_error(diagnostics, "'pencil %s' does not take %s", commands[options->command].name, name);
    if (value && !*value && flag != FLAG_PASSES) report_error(diagnostics, "%s needs a value", name);
    if (!value) value = "";
    switch (flag) {
    case 'h': options->command = COMMAND_HELP; break;
    case 'o': options->output = value; break;
    case 'O': options->level = choose(name, value, "0|2|s", 3, diagnostics); break;
    case 'r': PUSH(diagnostics->arena, &options->references, value); break;
    case 'j': options->thread_count = parse_thread_count(value, diagnostics); break;
    case FLAG_CPU:
        options->has_cpu_level = true;
        options->cpu_level = choose(name, value, "baseline|x86-64-v3", 2, diagnostics);
        break;
    case FLAG_STRIP: options->strip = true; break;
    case FLAG_STRICT: options->is_strict = true; break;
    case FLAG_FRAMEWORK: options->framework = value; break;
    case FLAG_DEPFILE: options->depfile = value; break;
    case FLAG_DISABLE: add_passes(&options->disabled, value, true, diagnostics); break;
    case FLAG_VERIFY: options->verify = true; break;
    case FLAG_VERIFY_TEXT: options->verifies_text = true; break;
    case FLAG_STATS: options->shows_statistics = true; break;
    case FLAG_TARGET: options->platform = choose(name, value, "linux|multiboot|uefi", 3, diagnostics); break;
    case FLAG_EMIT: choose(name, value, "exe|obj|shared", 1, diagnostics); break;
    case FLAG_FORMAT: options->format = choose(name, value, "text|dot|html", 3, diagnostics); break;
    case FLAG_DIFF: options->shows_diff = true; break;
    case FLAG_REMARKS: options->shows_remarks = true; break;
    case FLAG_BISECT:
        options->has_step_limit = true;
        options->step_limit = parse_step_limit(value, diagnostics);
        break;
    case FLAG_METHOD: options->pattern = value; break;
    case FLAG_PASSES: add_passes(&options->passes, value, false, diagnostics); break;
    case FLAG_AFTER:
        check_stage(value, diagnostics);
        options->after = value;
        break;
    default: report_error(diagnostics, "%s is not supported yet", name); break;
    }
}

// The first argument is the command. Returns the operands.
static StringList parse_flags(int count, char **arguments, Options *options, Diagnostics *diagnostics) {
    StringList operands = {0};
    optind = 0; // Starts afresh.
    while (options->command != COMMAND_HELP) {
        int flag = getopt_long(count, arguments, short_flags, long_flags, NULL);
        if (flag == -1) break;
        if (flag == 1) {
            PUSH(diagnostics->arena, &operands, optarg);
        } else if (flag == ':') {
            report_error(diagnostics, "%s needs a value", flag_name(diagnostics->arena, optopt));
        } else if (flag == '?' && optopt >= FLAG_CPU) {
            report_error(diagnostics, "%s takes no value", flag_name(diagnostics->arena, optopt));
        } else if (flag == '?') {
            const char *name = optopt ? flag_name(diagnostics->arena, optopt) : arguments[optind - 1];
            report_error(diagnostics, "unknown flag %s; see 'pencil --help'", name);
        } else {
            apply_flag(options, flag, optarg, diagnostics);
        }
    }
    for (int i = optind; i > 0 && i < count; i++) PUSH(diagnostics->arena, &operands, arguments[i]);
    return operands;
}

static void apply_operands(Options *options, const StringList *operands, Diagnostics *diagnostics) {
    const char *command = commands[options->command].name;
    const char *const *wanted = commands[options->command].operands;
    uint32_t wanted_count = (wanted[0] != NULL) + (wanted[1] != NULL);
    for (uint32_t i = 0; i < wanted_count; i++) {
        if (i >= operands->count || !*operands->items[i])
            report_error(diagnostics, "'pencil %s' needs %s; see 'pencil --help'", command, wanted[i]);
        else
            *(i ? &options->pattern : &options->input) = operands->items[i];
    }
    if (operands->count > wanted_count)
        report_error(diagnostics, "'pencil %s' does not expect '%s'", command, operands->items[wanted_count]);
}

static Command parse_command(const char *name, Diagnostics *diagnostics) {
    for (Command command = 0; command < COUNT_OF(commands); command++)
        if (strcmp(name, commands[command].name) == 0) return command;
    if (strcmp(name, "run") == 0 || strcmp(name, "size") == 0)
        report_error(diagnostics, "'pencil %s' is not supported yet", name);
    else if (strcmp(name, "--help") != 0 && strcmp(name, "-h") != 0)
        report_error(diagnostics, "unknown command '%s'; see 'pencil --help'", name);
    return COMMAND_HELP;
}

static uint32_t processor_count(void) {
    cpu_set_t processors;
    return sched_getaffinity(0, sizeof processors, &processors) == 0 ? (uint32_t)CPU_COUNT(&processors) : 1;
}

static const char *default_output(Arena *arena, const char *input) {
    const char *name = basename(input);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? arena_format(arena, "%.*s", (int)(dot - name), name) : name;
}

bool parse_options(int count, char **arguments, Options *options, Diagnostics *diagnostics) {
    *options = (Options){.level = OPTIMIZE_SPEED, .cpu_level = CPU_X86_64_V3, .thread_count = processor_count()};
    if (count < 2) {
        report_error(diagnostics, "a command is needed, as in 'pencil build app.dll'; see 'pencil --help'");
        return false;
    }
    options->command = parse_command(arguments[1], diagnostics);
    StringList operands = parse_flags(count - 1, arguments + 1, options, diagnostics);
    if (options->command != COMMAND_HELP) apply_operands(options, &operands, diagnostics);
    if (!options->has_cpu_level && options->platform != PLATFORM_LINUX) options->cpu_level = CPU_BASELINE;
    if (options->shows_diff && options->format == VIEW_DOT)
        report_error(diagnostics, "a graph cannot show --diff; --format html has both");
    if (options->input && !options->output && options->command == COMMAND_BUILD)
        options->output = default_output(diagnostics->arena, options->input);
    return !diagnostics->error;
}
