#include "driver/commands/up-to-date.h"

#include "driver/support/files.h"

const char *describe_settings(const Options *options, Arena *arena) {
    Buffer text = {.arena = arena};
    buffer_format(&text, "%d %d %d %d %d %d %d %d %d %d %d %lu\n", options->output_kind, options->level,
                  options->cpu_level, options->platform, options->writes_debug_info, options->strip, options->is_strict,
                  options->is_open, options->is_closed, options->late_share, options->has_step_limit,
                  options->step_limit);
    buffer_format(&text, "%s\n", absolute_path(arena, options->assembly));
    buffer_format(&text, "%s\n", options->framework ? absolute_path(arena, options->framework) : "");
    FOR_EACH (folder, &options->upper_frameworks) buffer_format(&text, "%s\n", absolute_path(arena, folder));
    FOR_EACH (path, &options->references) buffer_format(&text, "-r %s\n", absolute_path(arena, path));
    FOR_EACH (name, &options->kept)
        buffer_format(&text, "--keep %s %s\n", name.assembly ? name.assembly : "", name.type ? name.type : "");
    if (options->instruments) buffer_print(&text, "--instrument\n");
    FOR_EACH (path, &options->profile_files) buffer_format(&text, "--profile %s\n", absolute_path(arena, path));
    if (options->is_static) buffer_print(&text, "--static\n");
    FOR_EACH (path, &options->linked_files) buffer_format(&text, "--link %s\n", absolute_path(arena, path));
    FOR_EACH (name, &options->bound_libraries) buffer_format(&text, "--bind %s\n", name);
    FOR_EACH (name, &options->carried) buffer_format(&text, "--carry %s\n", name);
    FOR_EACH (setting, &options->switches) buffer_format(&text, "%s=%s\n", setting.name, setting.value);
    FOR_EACH (path, &options->native_libraries) buffer_format(&text, "%s\n", absolute_path(arena, path));
    FOR_EACH (pass, &options->disabled) buffer_format(&text, "--disable %s\n", pass);
    return buffer_text(&text);
}

bool is_up_to_date(const Options *options, Stamp *stamp) {
    bool must_compile = options->verify || options->verifies_text || options->shows_statistics ||
                        options->shows_remarks || options->has_step_limit;
    return !must_compile && stamp_check(stamp) == STAMP_HOLDS;
}

void start_record(const Options *options, Stamp *stamp) {
    Arena *arena = stamp->arena;
    stamp_start(stamp);
    if (!options->framework) stamp_add(stamp, ON_FRAMEWORK, "");
    FOR_EACH (path, &options->references) // A PDB or a satellite may come to lie beside a file.
        stamp_add(stamp, ON_ASSEMBLIES, absolute_path(arena, is_folder(path) ? path : folder_of(arena, path)));
    stamp_add(stamp, ON_ASSEMBLIES, absolute_path(arena, folder_of(arena, options->assembly)));
}

void record_compilation(Compilation *compilation, Stamp *stamp) {
    Arena *arena = stamp->arena;
    StringList inputs = files_read(compilation);
    FOR_EACH (path, &inputs) stamp_add(stamp, ON_FILE, absolute_path(arena, path));
    stamp_write(stamp, compilation->diagnostics);
}
