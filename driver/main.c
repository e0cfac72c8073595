#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "driver/commands.h"

enum { EXIT_OK, EXIT_BAD_INPUT, EXIT_BAD_USAGE };

static void run_command(const Options *options, Diagnostics *diagnostics) {
    switch (options->command) {
    case COMMAND_BUILD: run_build_command(options, diagnostics); break;
    case COMMAND_IR: run_ir_command(options, diagnostics); break;
    case COMMAND_WHY: run_why_command(options, diagnostics); break;
    case COMMAND_OPT: run_opt_command(options, diagnostics); break;
    case COMMAND_PASSES: run_passes_command(); break;
    case COMMAND_HELP: fputs(help_text(), stdout); break;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) report_error(diagnostics, "standard output: %s", strerror(errno));
}

int main(int count, char **arguments) {
    signal(SIGXFSZ, SIG_IGN); // A write past the limit on file size then fails, and its file can be removed.
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Options options;
    int status = EXIT_BAD_USAGE;
    if (parse_options(count, arguments, &options, &diagnostics)) {
        run_command(&options, &diagnostics);
        status = diagnostics.error ? EXIT_BAD_INPUT : EXIT_OK;
    }
    // An error stands alone, unless the warnings are its cause.
    if (!diagnostics.error || options.is_strict)
        FOR_EACH (warning, &diagnostics.warnings) fprintf(stderr, "pencil: warning: %s\n", warning);
    if (diagnostics.error) fprintf(stderr, "pencil: error: %s\n", diagnostics.error);
    arena_free(&arena);
    return status;
}
