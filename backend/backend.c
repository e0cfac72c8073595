#include "backend/backend.h"

#include "backend/elf-executable.h"
#include "backend/image.h"

const char *write_executable(Program *program, const Runtime *runtime, const BackendOptions *options, Buffer *output) {
    if (program->platform != PLATFORM_LINUX) return "only --target linux is supported yet";
    Arena arena = {0};
    Layout layout = {.arena = &arena};
    const char *error = build_image(&layout, program, runtime, options);
    if (error)
        error = arena_format(&program->arena, "%s", error);
    else
        write_elf_executable(&layout, !options->strip, output);
    arena_free(&arena);
    return error;
}
