// pencil opt
#include <stdio.h>
#include <string.h>

#include "driver/commands.h"
#include "driver/files.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "ir/verify.h"

static bool read_module(Program *program, const char *path, Arena *scratch, Diagnostics *diagnostics) {
    Buffer text = {.arena = scratch};
    if (!read_whole_file(path, &text, diagnostics)) return false;
    if (strlen(buffer_text(&text)) != text.size) {
        report_error(diagnostics, "%s: it is not IR text", path);
        return false;
    }
    if (!parse_module(program, path, buffer_text(&text), diagnostics)) return false;
    FOR_EACH (method, &program->methods) {
        const char *fault = method->body ? verify_function(method->body, scratch) : NULL;
        if (fault) report_error(diagnostics, "%s: function %s: %s", path, method->name, fault);
        arena_reset(scratch);
    }
    return !diagnostics->error;
}

static void run_passes(const Options *options, Program *program, Arena *scratch) {
    PipelineOptions pipeline = {.level = options->level, .thread_count = 1, .verify = true};
    FOR_EACH (pass, &options->passes) pipeline_run_pass_on_program(&pipeline, pass, program, scratch);
}

void run_opt_command(const Options *options, Diagnostics *diagnostics) {
    Arena scratch = {0};
    Program program = {0};
    if (read_module(&program, options->input, &scratch, diagnostics)) {
        run_passes(options, &program, &scratch);
        Buffer text = {.arena = &scratch};
        print_module(&text, &program, &scratch);
        fputs(buffer_text(&text), stdout);
    }
    program_free(&program);
    arena_free(&scratch);
}
