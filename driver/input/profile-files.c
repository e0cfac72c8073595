#include "driver/input/profile-files.h"

#include <string.h>

#include "base/unicode.h"
#include "driver/support/files.h"

enum { LARGEST_PROFILE = 1 << 30 };

static void read_profile_file(Profile *profile, const char *path, Diagnostics *diagnostics) {
    Arena scratch = {0};
    Buffer text = {.arena = &scratch};
    if (check_regular_file(path, LARGEST_PROFILE, diagnostics) && read_whole_file(path, &text, diagnostics)) {
        decode_saved_text(&text);
        if (strlen(buffer_text(&text)) != text.size)
            report_error(diagnostics, "%s: it is not a profile, which is text", path);
        else
            read_profile(profile, path, arena_copy(&scratch, buffer_text(&text), text.size + 1), diagnostics);
    }
    arena_free(&scratch);
}

void read_profiles(Options *options, Diagnostics *diagnostics) {
    bool has_files = target_facts(options->platform, options->cpu_level).has_dynamic_loader;
    if (options->instruments && (!has_files || options->output_kind != OUTPUT_EXECUTABLE))
        report_error(diagnostics,
                     "--instrument is for Linux executables. A kernel or a library can use their profiles");
    if (!options->profile_files.count) return;
    Profile *profile = NEW(diagnostics->arena, Profile);
    profile->arena = diagnostics->arena;
    FOR_EACH (path, &options->profile_files) {
        if (!diagnostics->error) read_profile_file(profile, path, diagnostics);
        PUSH(diagnostics->arena, &options->sources, path);
    }
    options->profile = profile;
}
