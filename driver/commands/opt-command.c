// pencil opt. It reads IR text, runs the passes that are named, and shows the result.
#include <string.h>

#include "base/unicode.h"
#include "driver/commands/commands.h"
#include "driver/support/files.h"
#include "driver/views/views.h"
#include "ir/text/parse.h"
#include "ir/verify.h"

enum { LARGEST_TEXT = 128 << 20 };

static ModuleForm read_module(Program *program, const char *path, Arena *scratch, Diagnostics *diagnostics) {
    Buffer text = {.arena = scratch};
    if (!read_file_within(path, LARGEST_TEXT, &text, diagnostics)) return MODULE_BROKEN;
    decode_saved_text(&text);
    if (strlen(buffer_text(&text)) == text.size)
        return parse_and_verify(program, path, buffer_text(&text), diagnostics);
    report_error(diagnostics, "%s: it is not IR text", path);
    return MODULE_BROKEN;
}

static void run_passes(Recorder *recorder, Program *program, Arena *scratch) {
    const Options *options = recorder->options;
    PipelineOptions pipeline = {.level = options->level,
                                .thread_count = 1,
                                .verify = verify_or_abort,
                                .observe = record_pass,
                                .observer_context = recorder};
    FOR_EACH (method, &program->methods)
        if (method->body && history_of(recorder, method)) record_pass(recorder, method->body, "parsing");
    FOR_EACH (pass, &options->passes) pipeline_run_pass_on_program(&pipeline, pass, program, scratch);
}

void run_opt_command(const Options *options, Diagnostics *diagnostics) {
    Arena scratch = {0};
    Program program = {0};
    Recorder recorder = {.options = options, .wants_every_method = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    ModuleForm form = read_module(&program, options->input, &scratch, diagnostics);
    if (form) run_passes(&recorder, &program, &scratch);
    Buffer text = {.arena = &scratch};
    if (form && !shows_plain_ir(options)) {
        show_histories(&recorder.histories, options, diagnostics);
    } else if (form) {
        if (form == MODULE_EXCERPT)
            view_plain_ir(&text, &recorder.histories, options, true);
        else
            print_module(&text, &program, &scratch);
        write_whole_file(options->output, &text, diagnostics);
    }
    recorder_free(&recorder);
    program_free(&program);
    arena_free(&scratch);
}
