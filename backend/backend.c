// This file and build-image.c join the parts of the back end, and alone name a processor.
#include "backend/backend.h"

#include "backend/build-image.h"
#include "backend/formats/elf-executable.h"
#include "backend/formats/elf-object.h"
#include "backend/formats/multiboot-image.h"
#include "backend/formats/uefi-application.h"
#include "backend/native/built-in-archives.h"
#include "backend/x86/privileged.h"
#include "backend/x86/x86.h"

extern const uint8_t embedded_runtime[], embedded_multiboot_runtime[], embedded_uefi_runtime[];
extern const uint8_t embedded_open_runtime[], embedded_open_multiboot_runtime[], embedded_open_uefi_runtime[];
extern const char embedded_imports[], embedded_open_imports[];

Runtime *runtime_load(Arena *arena, Platform platform, bool is_open) {
    static const struct {
        const uint8_t *closed, *open;
    } objects[] = {[PLATFORM_LINUX] = {embedded_runtime, embedded_open_runtime},
                   [PLATFORM_MULTIBOOT] = {embedded_multiboot_runtime, embedded_open_multiboot_runtime},
                   [PLATFORM_UEFI] = {embedded_uefi_runtime, embedded_open_uefi_runtime}};
    TargetFacts target = target_facts(platform, CPU_BASELINE);
    const uint8_t *object = is_open ? objects[platform].open : objects[platform].closed;
    const char *imports = is_open ? embedded_open_imports : embedded_imports;
    Runtime *runtime = runtime_parse(arena, object, target.has_dynamic_loader ? imports : "");
    runtime->is_privileged = target.is_privileged;
    return runtime;
}

bool runtime_defines(const Runtime *runtime, const char *symbol) {
    return runtime_find(runtime, symbol) || (runtime->is_privileged && is_privileged_instruction(symbol));
}

const char *runtime_lack(const Runtime *runtime, const char *symbol) {
    const RuntimeSymbol *found = runtime_find(runtime, symbol);
    return found ? found->section->lack : NULL;
}

LinkedCode *linked_code_load(Arena *arena, LinkOptions options, Diagnostics *diagnostics) {
    options.abi = &x86_abi;
    add_built_in_archives(arena, &options);
    return linked_code_open(arena, &options, diagnostics);
}

const char *write_executable(Program *program, const Runtime *runtime, const BackendOptions *options, Buffer *output) {
    static void (*const writers[])(Layout *, bool, Buffer *) = {[PLATFORM_LINUX] = write_elf_executable,
                                                                [PLATFORM_MULTIBOOT] = write_multiboot_image,
                                                                [PLATFORM_UEFI] = write_uefi_application};
    Arena arena = {0};
    Layout layout = {.arena = &arena, .abi = &x86_abi};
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
