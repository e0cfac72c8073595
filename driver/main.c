// Where pencil starts: it parses the command line, prepares the input, runs the command and prints what went wrong.
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "driver/commands/commands.h"
#include "driver/crash.h"
#include "driver/input/input.h"
#include "driver/support/terminal.h"
#include "driver/version.h"

enum { EXIT_OK, EXIT_BAD_INPUT, EXIT_BAD_USAGE };

static int run_command(Options *options, Diagnostics *diagnostics) {
    if (command_compiles(options->command) && !prepare_input(options, diagnostics)) return EXIT_BAD_INPUT;
    int status = EXIT_OK;
    switch (options->command) {
    case COMMAND_BUILD: run_build_command(options, diagnostics); break;
    case COMMAND_RUN: status = run_run_command(options, diagnostics); break;
    case COMMAND_IR: run_ir_command(options, diagnostics); break;
    case COMMAND_WHY: run_why_command(options, diagnostics); break;
    case COMMAND_SIZE: run_size_command(options, diagnostics); break;
    case COMMAND_OPT: run_opt_command(options, diagnostics); break;
    case COMMAND_PASSES: run_passes_command(); break;
    case COMMAND_VERSION: puts("pencil " PENCIL_VERSION); break;
    default: print_help(options->topic); break;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) report_error(diagnostics, "standard output: %s", strerror(errno));
    return diagnostics->error ? EXIT_BAD_INPUT : status;
}

// An error stands alone, unless the warnings are its cause.
static void print_diagnostics(const Options *options, Diagnostics *diagnostics) {
    name_input_in_messages(options, diagnostics);
    if (diagnostics->error && !options->is_strict) diagnostics->warnings.count = 0;
    if (options->project) {
        print_for_msbuild(options->project, diagnostics);
        return;
    }
    print_warnings(diagnostics, options->is_strict);
    if (diagnostics->error) show_error(diagnostics->error);
}

int main(int count, char **arguments) {
    signal(SIGXFSZ, SIG_IGN); // A write past the limit on file size then fails, and its file can be removed.
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Options options;
    bool is_parsed = parse_options(count, arguments, &options, &diagnostics);
    report_crashes(&options);
    int status = is_parsed ? run_command(&options, &diagnostics) : EXIT_BAD_USAGE;
    print_diagnostics(&options, &diagnostics);
    arena_free(&arena);
    return status;
}
