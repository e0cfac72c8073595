#include "backend/backend.h"

#include "backend/build-image.h"
#include "backend/formats/elf-executable.h"
#include "backend/formats/elf-object.h"
#include "backend/formats/multiboot-image.h"
#include "backend/formats/uefi-application.h"

const char *write_executable(Program *program, const Runtime *runtime, const BackendOptions *options, Buffer *output) {
    static void (*const writers[])(Layout *, bool, Buffer *) = {[PLATFORM_LINUX] = write_elf_executable,
                                                                [PLATFORM_MULTIBOOT] = write_multiboot_image,
                                                                [PLATFORM_UEFI] = write_uefi_application};
    Arena arena = {0};
    Layout layout = {.arena = &arena};
    const char *error = build_image(&layout, program, runtime, options);
    if (error)
        error = arena_format(&program->arena, "%s", error);
    else if (layout.kind == OUTPUT_OBJECT)
        write_elf_object(&layout, !options->strip, output);
    else
        writers[program->platform](&layout, !options->strip, output);
    if (!error && options->observe_layout) options->observe_layout(options->layout_context, &layout);
    arena_free(&arena);
    return error;
}
