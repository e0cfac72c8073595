#include "driver/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

#include "driver/support/files.h"
#include "driver/support/nearest.h"
#include "driver/support/progress.h"
#include "frontend/culture-switches.h"

enum { MOST_THREADS = 1024, MOST_CORES = 64 };

// The entry for the command, or else one for another command.
static const FlagInfo *find_flag(Command command, int code) {
    const FlagInfo *found = NULL;
    for (const FlagInfo *flag = flag_table; flag->code; flag++)
        if (flag->code == code && (!found || command_takes(command, flag))) found = flag;
    return found;
}

// Returns the index of the value among the flag's choices.
static uint32_t choose(const FlagInfo *flag, const char *value, Diagnostics *diagnostics) {
    const char *choices = flag_value(flag, diagnostics->arena);
    uint32_t index = 0;
    for (const char *choice = choices; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (strlen(value) == length && strncasecmp(choice, value, length) == 0) return index;
        choice += length + (choice[length] == '|');
    }
    report_error(diagnostics, "%s takes %s, not '%s'", flag->name, choices, value);
    return 0;
}

// `known` has the names besides those of passes that an error may suggest.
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

static uint32_t parse_count(const FlagInfo *flag, const char *value, int most, Diagnostics *diagnostics) {
    char *end;
    long count = strtol(value, &end, 10);
    if (*end || count < 1 || count > most)
        report_error(diagnostics, "%s takes a number from 1 to %d, not '%s'", flag->name, most, value);
    return (uint32_t)count;
}

static void apply_kernel_flag(Options *options, const FlagInfo *flag, const char *value, Diagnostics *diagnostics) {
    options->kernel_flag = flag->name;
    if (flag->code == FLAG_MODULE) PUSH(diagnostics->arena, &options->modules, value);
    if (flag->code == FLAG_DISK) PUSH(diagnostics->arena, &options->disks, value);
    if (flag->code == FLAG_CORES) options->core_count = parse_count(flag, value, MOST_CORES, diagnostics);
    if (flag->code != FLAG_FORWARD) return;
    if (options->host_port) report_error(diagnostics, "%s can be given only once", flag->name);
    char *second = arena_format(diagnostics->arena, "%s", value);
    options->host_port = parse_count(flag, strsep(&second, ":"), UINT16_MAX, diagnostics);
    options->kernel_port = second ? parse_count(flag, second, UINT16_MAX, diagnostics) : options->host_port;
}

static uint64_t parse_step_limit(const char *value, Diagnostics *diagnostics) {
    char *end;
    errno = 0;
    uint64_t limit = strtoull(value, &end, 10);
    if (*end || errno || !isdigit((unsigned char)*value))
        report_error(diagnostics, "--bisect takes a number of steps, not '%s'", value);
    return limit;
}

// No processor has these without the rest of x86-64-v3.
CpuLevel native_cpu_level(void) {
    bool has_v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
    return has_v3 ? CPU_X86_64_V3 : CPU_BASELINE;
}

// Both builds show the same methods in the same way, and a project has only one place for its output.
static void check_flag_of_other_build(const FlagInfo *flag, Diagnostics *diagnostics) {
    if (flag->code == 'p')
        report_error(diagnostics, "-p cannot differ between the builds, since MSBuild would write one over the other");
    if (flag->code == 'h' || !command_takes(COMMAND_WHY, flag))
        report_error(diagnostics, "%s does not change how a program is compiled", flag->name);
}

// One ends with a processor, as win-x64 and ubuntu.22.04-arm64 do. A path of that form can start with `./`.
static bool is_runtime_identifier(const char *word) {
    static const char *const processors[] = {"x64",   "x86",     "arm",     "arm64",       "armel",  "armv6",
                                             "s390x", "ppc64le", "riscv64", "loongarch64", "mips64", "wasm"};
    const char *hyphen = strrchr(word, '-');
    for (size_t i = 0; hyphen && !strchr(word, '/') && i < COUNT_OF(processors); i++)
        if (strcasecmp(hyphen + 1, processors[i]) == 0) return true;
    return false;
}

void take_runtime_identifier(Options *options, const char *name, const char *place, Diagnostics *diagnostics) {
    bool is_musl = strcasecmp(name, "linux-musl-x64") == 0;
    if (!is_musl && strcasecmp(name, "linux-x64") != 0)
        report_error(diagnostics, "%spencil cannot compile for the runtime '%s', only for linux-x64 and linux-musl-x64",
                     place, name);
    options->runtime_identifier = is_musl ? "linux-musl-x64" : "linux-x64";
    options->is_static |= is_musl;
}

static void apply_flag(Options *options, const FlagInfo *flag, const char *value, Diagnostics *diagnostics) {
    if (options->is_other_build) check_flag_of_other_build(flag, diagnostics);
    if (!command_takes(options->command, flag))
        report_error(diagnostics, "'pencil %s' does not take %s", command_table[options->command].name, flag->name);
    if (value && !*value && flag->code != FLAG_PASSES) report_error(diagnostics, "%s needs a value", flag->name);
    if (!value) value = "";
    switch (flag->code) {
    case 'h':
        options->topic = options->command;
        options->command = COMMAND_HELP;
        break;
    case 'o': options->output = value; break;
    case 'O':
        options->has_level = true;
        options->level = choose(flag, value, diagnostics);
        break;
    case 'c': options->configuration = value; break;
    case 'p':
        if (!strchr(value, '=')) report_error(diagnostics, "-p takes NAME=VALUE, not '%s'", value);
        PUSH(diagnostics->arena, &options->properties, value + (*value == ':'));
        break;
    case FLAG_KEEP: PUSH(diagnostics->arena, &options->descriptors, value); break;
    case FLAG_CARRY: PUSH(diagnostics->arena, &options->carried, value); break;
    case FLAG_PROFILE: PUSH(diagnostics->arena, &options->profile_files, value); break;
    case FLAG_LINK: PUSH(diagnostics->arena, &options->linked_files, value); break;
    case FLAG_BIND: PUSH(diagnostics->arena, &options->bound_libraries, value); break;
    case FLAG_STATIC: options->is_static = true; break;
    case FLAG_INSTRUMENT: options->instruments = true; break;
    case FLAG_AGAINST: options->against = value; break;
    case FLAG_WEIGHTS: options->shows_weights = true; break;
    case FLAG_MSBUILD: options->msbuild_notes = value; break;
    case 'g': options->writes_debug_info = true; break;
    case 'j': options->thread_count = parse_count(flag, value, MOST_THREADS, diagnostics); break;
    case 'r':
        if (is_runtime_identifier(value))
            take_runtime_identifier(options, value, "", diagnostics);
        else
            PUSH(diagnostics->arena, &options->references, value);
        break;
    case FLAG_RUNTIME: take_runtime_identifier(options, value, "", diagnostics); break;
    case FLAG_CPU:
        options->has_cpu_level = true;
        options->cpu_level = choose(flag, value, diagnostics);
        if (options->cpu_level > CPU_X86_64_V3) options->cpu_level = native_cpu_level();
        break;
    case FLAG_GDB: options->uses_debugger = true; break;
    case FLAG_MODULE:
    case FLAG_DISK:
    case FLAG_CORES:
    case FLAG_FORWARD: apply_kernel_flag(options, flag, value, diagnostics); break;
    case FLAG_STRIP: options->strip = true; break;
    case FLAG_STRICT: options->is_strict = true; break;
    case FLAG_INVARIANT:
        PUSH(diagnostics->arena, &options->switches, (Switch){INVARIANT_SWITCH, "true"});
        PUSH(diagnostics->arena, &options->switches, (Switch){FINAL_INVARIANT_SWITCH, "true"});
        break;
    case FLAG_FRAMEWORK: options->framework = value; break;
    case FLAG_DEPFILE: options->depfile = value; break;
    case FLAG_DISABLE: add_passes(&options->disabled, value, true, diagnostics); break;
    case FLAG_VERIFY: options->verify = true; break;
    case FLAG_VERIFY_TEXT: options->verifies_text = true; break;
    case FLAG_STATS: options->shows_statistics = true; break;
    case FLAG_TARGET:
        options->has_platform = true;
        options->platform = choose(flag, value, diagnostics);
        break;
    case FLAG_OPEN: options->is_open = true; break;
    case FLAG_CLOSED: options->is_closed = true; break;
    case FLAG_LATE: options->explains_opening = true; break;
    case FLAG_COMPILE_LATE:
        options->late_share = HALF_LATE + choose(flag, value, diagnostics);
        options->is_open = true;
        break;
    case FLAG_EMIT: options->output_kind = choose(flag, value, diagnostics); break;
    case FLAG_FORMAT:
        options->format = choose(flag, value, diagnostics);
        // The second choice of `pencil size` is json, where the other commands have dot.
        if (options->command == COMMAND_SIZE && options->format == VIEW_DOT) options->format = VIEW_JSON;
        break;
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
    }
}

static void report_unknown_flag(Command command, const char *typed, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    StringList names = {0};
    for (const FlagInfo *flag = flag_table; flag->code; flag++)
        if (command_takes(command, flag)) PUSH(arena, &names, flag->name);
    const char *name = arena_format(arena, "%.*s", (int)strcspn(typed, "="), typed);
    const char *hint = suggest_near_names(arena, name, &names);
    if (!*hint && command == COMMAND_RUN) hint = ". Put the program's own flags after --";
    if (!*hint) hint = arena_format(arena, "; see 'pencil help %s'", command_table[command].name);
    report_error(diagnostics, "unknown flag %s%s", name, hint);
}

typedef struct GetoptTables {
    Buffer letters;
    VECTOR(struct option) words;
} GetoptTables;

// Operands come back in order as code 1, and a missing value as a colon.
static GetoptTables getopt_tables(Arena *arena) {
    GetoptTables tables = {.letters = {.arena = arena}};
    buffer_print(&tables.letters, "-:");
    for (const FlagInfo *flag = flag_table; flag->code; flag++) {
        if (flag->code < FLAG_CPU) buffer_format(&tables.letters, "%c%s", flag->code, flag->value ? ":" : "");
        if (flag->name[1] == '-')
            PUSH(arena, &tables.words, (struct option){flag->name + 2, flag->value != NULL, NULL, flag->code});
    }
    PUSH(arena, &tables.words, (struct option){0});
    return tables;
}

// The first argument is the command. Returns the operands.
static StringList parse_flags(int count, char **arguments, Options *options, Diagnostics *diagnostics) {
    GetoptTables tables = getopt_tables(diagnostics->arena);
    StringList operands = {0};
    optind = 0; // Starts afresh.
    while (!diagnostics->error) {
        const char *typed = arguments[optind ? optind : 1];
        int code = getopt_long(count, arguments, buffer_text(&tables.letters), tables.words.items, NULL);
        if (code == -1) break;
        const FlagInfo *flag = find_flag(options->command, code == ':' || code == '?' ? optopt : code);
        if (code == 1)
            PUSH(diagnostics->arena, &operands, optarg);
        else if (!flag)
            report_unknown_flag(options->command, typed, diagnostics);
        else if (code == ':' || code == '?')
            report_error(diagnostics, code == ':' ? "%s needs a value" : "%s takes no value", flag->name);
        else
            apply_flag(options, flag, optarg, diagnostics);
        if (code == 'h') return (StringList){0};
    }
    StringList *rest = options->command == COMMAND_RUN ? &options->arguments : &operands;
    for (int i = optind; i > 0 && i < count; i++) PUSH(diagnostics->arena, rest, arguments[i]);
    return operands;
}

static Command parse_command(const char *name, Diagnostics *diagnostics) {
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) return COMMAND_HELP;
    if (strcmp(name, "--version") == 0) return COMMAND_VERSION;
    StringList names = {0};
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        if (strcmp(name, command_table[command].name) == 0) return command;
        PUSH(diagnostics->arena, &names, command_table[command].name);
    }
    const char *hint = strpbrk(name, "./") ? arena_format(diagnostics->arena, ". Did you mean 'pencil run %s'?", name)
                                           : suggest_near_names(diagnostics->arena, name + strspn(name, "-"), &names);
    report_error(diagnostics, "unknown command '%s'%s", name, *hint ? hint : "; see 'pencil --help'");
    return COMMAND_HELP;
}

static const char *take_operand(Command command, StringList *operands, const char *what, Diagnostics *diagnostics) {
    const char *name = command_table[command].name;
    if (!operands->count || !*operands->items[0]) {
        report_error(diagnostics, "'pencil %s' needs %s; see 'pencil help %s'", name, what, name);
        return "";
    }
    operands->count--;
    return *operands->items++;
}

// The one operand of `pencil why` is its pattern, unless it is plainly a file.
static bool lacks_input(bool takes_pattern, const StringList *operands) {
    if (!takes_pattern || operands->count != 1) return !operands->count;
    const char *word = operands->items[0];
    return !strchr(word, '/') && !has_extension(word, ".dll") && !has_extension(word, ".cs");
}

static void apply_operands(Options *options, StringList operands, Diagnostics *diagnostics) {
    Command command = options->command;
    bool takes_pattern = command == COMMAND_WHY && !options->explains_opening;
    if (command_compiles(command) && lacks_input(takes_pattern, &operands))
        options->input = ".";
    else if (command_compiles(command))
        options->input = take_operand(command, &operands, "a program", diagnostics);
    if (command == COMMAND_OPT) options->input = take_operand(command, &operands, "a file of IR text", diagnostics);
    if (takes_pattern)
        options->pattern = take_operand(command, &operands, "a part of the name of a method or type", diagnostics);
    if (command == COMMAND_HELP && operands.count)
        options->topic = parse_command(take_operand(command, &operands, "a command", diagnostics), diagnostics);
    if (command == COMMAND_RUN) { // As with `dotnet run`, words that are no flags need no -- before them.
        StringList arguments = {0};
        FOR_EACH (word, &operands) PUSH(diagnostics->arena, &arguments, word);
        FOR_EACH (word, &options->arguments) PUSH(diagnostics->arena, &arguments, word);
        options->arguments = arguments;
    } else if (operands.count) {
        report_error(diagnostics, "'pencil %s' does not expect '%s'", command_table[command].name, operands.items[0]);
    }
}

static uint32_t processor_count(void) {
    cpu_set_t processors;
    return sched_getaffinity(0, sizeof processors, &processors) == 0 ? (uint32_t)CPU_COUNT(&processors) : 1;
}

static void parse_command_line(int count, char **arguments, Options *options, Diagnostics *diagnostics) {
    *options = (Options){.topic = COMMAND_HELP, .level = OPTIMIZE_SPEED, .thread_count = processor_count()};
    if (count < 2) {
        report_error(diagnostics, "a command is needed, as in 'pencil run hello.cs'; see 'pencil --help'");
        return;
    }
    options->command = parse_command(arguments[1], diagnostics);
    apply_operands(options, parse_flags(count - 1, arguments + 1, options, diagnostics), diagnostics);
    options->start_time = now_in_seconds();
}

static void check_combinations(const Options *options, Diagnostics *diagnostics) {
    if (options->against && options->format == VIEW_DOT)
        report_error(diagnostics, "a graph cannot show --against; --format html has both");
    if (options->shows_diff && options->format == VIEW_DOT)
        report_error(diagnostics, "a graph cannot show --diff; --format html has both");
    if (options->is_open && options->is_closed)
        report_error(diagnostics, "--closed cannot go with %s", options->late_share ? "--compile-late" : "--open");
    check_output_kind(options, diagnostics);
}

// The words are split and quoted as in a shell. The first stands for the command.
static StringList split_flags(const char *flags, Diagnostics *diagnostics) {
    StringList words = {0};
    PUSH(diagnostics->arena, &words, "ir");
    wordexp_t split;
    if (wordexp(flags, &split, WRDE_NOCMD) != 0) {
        report_error(diagnostics, "a quote is not closed, or a character such as ; or ( needs quotes");
        return words;
    }
    for (size_t i = 0; i < split.we_wordc; i++)
        PUSH(diagnostics->arena, &words, arena_format(diagnostics->arena, "%s", split.we_wordv[i]));
    wordfree(&split);
    return words;
}

static void parse_other_build(int count, char **arguments, Options *options, Diagnostics *diagnostics) {
    Options *other = options->other_build = NEW(diagnostics->arena, Options);
    parse_command_line(count, arguments, other, diagnostics);
    other->is_other_build = true;
    StringList words = split_flags(options->against, diagnostics);
    PUSH(diagnostics->arena, &words, NULL);
    StringList operands = parse_flags((int)words.count - 1, (char **)words.items, other, diagnostics);
    if (operands.count || words.count == 2) report_error(diagnostics, "it takes flags, such as '-Os --cpu baseline'");
    check_combinations(other, diagnostics);
    if (diagnostics->error) diagnostics->error = arena_format(diagnostics->arena, "--against: %s", diagnostics->error);
}

bool parse_options(int count, char **arguments, Options *options, Diagnostics *diagnostics) {
    parse_command_line(count, arguments, options, diagnostics);
    check_combinations(options, diagnostics);
    if (options->command == COMMAND_IR && options->against && !diagnostics->error)
        parse_other_build(count, arguments, options, diagnostics);
    return !diagnostics->error;
}

void check_output_kind(const Options *options, Diagnostics *diagnostics) {
    if (options->output_kind != OUTPUT_EXECUTABLE &&
        !target_facts(options->platform, options->cpu_level).has_dynamic_loader)
        report_error(diagnostics, "--emit makes libraries for Linux only, not for a kernel");
    if (options->is_static && !target_facts(options->platform, options->cpu_level).has_dynamic_loader)
        report_error(diagnostics, "--static is for Linux. A kernel needs no library as it is");
    if (options->is_static && options->output_kind != OUTPUT_EXECUTABLE)
        report_error(diagnostics, "--static cannot go with --emit, since a library uses its host's C library");
}

const char *configuration_of(const Options *options) {
    if (options->configuration) return options->configuration;
    return options->writes_debug_info && options->level == OPTIMIZE_NONE ? "Debug" : "Release";
}
