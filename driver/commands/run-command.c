// pencil run. The executable stays in the cache, and is made again only when something that it was made from changes.
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "driver/commands/commands.h"
#include "driver/commands/launch-settings.h"
#include "driver/commands/qemu.h"
#include "driver/commands/up-to-date.h"
#include "driver/input/cache.h"
#include "driver/input/input.h"
#include "driver/input/run-sdk.h"
#include "driver/support/files.h"
#include "driver/support/terminal.h"

static void compile(const Options *options, const char *executable, Stamp *stamp, Diagnostics *diagnostics) {
    start_record(options, stamp);
    Compilation compilation = {.options = options, .diagnostics = diagnostics};
    if (compile_through(&compilation, PHASE_GENERATE)) {
        StagedFile file = stage_file(executable, &compilation.executable, 0777, diagnostics);
        commit_file(&file, diagnostics);
        stamp_add(stamp, ON_RESULT, executable);
        record_compilation(&compilation, stamp);
    }
    compilation_finish(&compilation);
}

// A program looks beside itself for its settings, data and native libraries. A link that is right stays, since an
// earlier run may still be using it. A file that the program has written gives way only to one of the application's.
static void link_app_files(const Options *options, const char *folder, Arena *arena) {
    StringList files = options->native_libraries;
    const char *home = folder_of(arena, options->assembly);
    StringList names = list_whole_folder(arena, home);
    FOR_EACH (name, &names) PUSH(arena, &files, arena_format(arena, "%s%s", home, name));
    BytesMap taken = {0};
    string_map_put(arena, &taken, options->name, &taken);
    FOR_EACH (path, &files) {
        if (string_map_get(&taken, basename(path))) continue;
        string_map_put(arena, &taken, basename(path), &taken);
        const char *link = arena_format(arena, "%s/%s", folder, basename(path));
        if (is_same_file(link, path, arena)) continue;
        unlink(link);
        if (symlink(absolute_path(arena, path), link) != 0 && errno != EEXIST) return;
    }
    StringList present = list_whole_folder(arena, folder);
    FOR_EACH (name, &present) {
        const char *path = arena_format(arena, "%s/%s", folder, name);
        struct stat file;
        if (!string_map_get(&taken, name) && lstat(path, &file) == 0 && S_ISLNK(file.st_mode)) unlink(path);
    }
}

// Returns null after an error.
static const char *update_executable(const Options *options, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    const char *settings = describe_settings(options, arena);
    const char *folder = arena_format(arena, "%s/run-%lx", options->cache, hash_bytes(settings, strlen(settings)));
    const char *executable = arena_format(arena, "%s/%s", folder, options->name);
    Stamp stamp = stamp_new(arena, arena_format(arena, "%s.stamp", folder), settings);
    if (!is_up_to_date(options, &stamp) && make_folder(folder, diagnostics))
        compile(options, executable, &stamp, diagnostics);
    if (diagnostics->error) return NULL;
    if (options->has_app_folder) link_app_files(options, folder, arena);
    return executable;
}

static void become_program(const Options *options, const char *executable, const StringList *arguments,
                           Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    StringList command = {0};
    if (options->uses_debugger) add_arguments(arena, &command, "gdb", "--quiet", "--args", NULL);
    PUSH(arena, &command, executable);
    FOR_EACH (argument, arguments) PUSH(arena, &command, argument);
    PUSH(arena, &command, NULL);
    signal(SIGXFSZ, SIG_DFL);
    execvp(command.items[0], (char *const *)command.items);
    report_error(diagnostics, "%s: it cannot be run: %s", command.items[0], strerror(errno));
}

int run_run_command(const Options *options, Diagnostics *diagnostics) {
    if (options->kernel_flag && !target_facts(options->platform, options->cpu_level).is_privileged) {
        report_error(diagnostics, "%s is for a kernel, and needs --target multiboot or uefi", options->kernel_flag);
        return 1;
    }
    const char *executable = update_executable(options, diagnostics);
    if (!executable) return 1;
    StringList arguments = !target_facts(options->platform, options->cpu_level).is_privileged
                               ? apply_launch_settings(options, diagnostics)
                               : options->arguments;
    if (diagnostics->error) return 1;
    name_input_in_messages(options, diagnostics);
    print_warnings(diagnostics, options->is_strict);
    if (!target_facts(options->platform, options->cpu_level).is_privileged) {
        become_program(options, executable, &arguments, diagnostics);
        return 1;
    }
    unlock_cache(options);
    BootRequest request = {.image = executable,
                           .platform = options->platform,
                           .cpu_level = options->cpu_level,
                           .arguments = arguments,
                           .modules = options->modules,
                           .disks = options->disks,
                           .core_count = options->core_count,
                           .host_port = options->host_port,
                           .kernel_port = options->kernel_port,
                           .waits_for_debugger = options->uses_debugger};
    return boot_in_qemu(&request, diagnostics);
}
