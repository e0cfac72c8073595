#include "tests/backend/small-executable.h"

#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cmocka.h>

#include "abi/pointer-chain.h"
#include "backend/link/runtime-object.h"

static char folder[] = "/tmp/pencil-test-XXXXXX";
static Arena group_arena;
static const Runtime *group_runtime;

static Buffer output_of(Arena *arena, const char *command, int expected_exit_code) {
    FILE *stream = popen(command, "r");
    assert_non_null(stream);
    Buffer output = {.arena = arena};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, stream)) > 0;) buffer_append(&output, block, size);
    int status = pclose(stream);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), expected_exit_code);
    return output;
}

static const Runtime *build_runtime(Arena *arena, const char *flags) {
    output_of(arena, arena_format(arena, "tests/backend/small-runtime/build %s %s", folder, flags), 0);
    Buffer object = output_of(arena, arena_format(arena, "cat %s/runtime.o", folder), 0);
    Buffer imports = output_of(arena, arena_format(arena, "cat %s/imports.txt", folder), 0);
    return runtime_parse(arena, object.bytes, buffer_text(&imports));
}

int small_group_setup(void **state) {
    (void)state;
    assert_non_null(mkdtemp(folder));
    group_runtime = build_runtime(&group_arena, "-fno-plt");
    return 0;
}

int small_group_teardown(void **state) {
    (void)state;
    output_of(&group_arena, arena_format(&group_arena, "rm -r %s", folder), 0);
    arena_free(&group_arena);
    return 0;
}

int small_test_setup(void **state) {
    SmallExecutable *executable = NEW(&group_arena, SmallExecutable);
    small_program_start(&executable->program);
    executable->runtime = group_runtime;
    executable->options.thread_count = 1;
    executable->file.arena = &executable->program.arena;
    *state = executable;
    return 0;
}

int small_test_teardown(void **state) {
    program_free(&((SmallExecutable *)*state)->program);
    return 0;
}

void small_use_runtime_flags(SmallExecutable *executable, const char *flags) {
    executable->runtime = build_runtime(&executable->program.arena, flags);
}

static void map_segments(SmallExecutable *executable) {
    const uint8_t *file = executable->file.bytes;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(file + header->e_phoff);
    size_t end = 0;
    for (uint32_t i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD) end = segments[i].p_vaddr + segments[i].p_memsz;
    executable->memory = arena_allocate(&executable->program.arena, end);
    for (uint32_t i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD)
            memcpy(executable->memory + segments[i].p_vaddr, file + segments[i].p_offset, segments[i].p_filesz);
}

void small_link(SmallExecutable *executable) {
    executable->file = (Buffer){.arena = &executable->program.arena};
    const char *error =
        write_executable(&executable->program, executable->runtime, &executable->options, &executable->file);
    if (error) fail_msg("%s", error);
    map_segments(executable);
}

Buffer small_run(SmallExecutable *executable, const char *tool, int expected_exit_code) {
    Arena *arena = &executable->program.arena;
    const char *path = arena_format(arena, "%s/program", folder);
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(executable->file.bytes, executable->file.size, 1, stream), 1);
    assert_int_equal(fclose(stream), 0);
    assert_int_equal(chmod(path, S_IRWXU), 0);
    return output_of(arena, arena_format(arena, "LC_ALL=C %s %s 2>&1", tool, path), expected_exit_code);
}

const void *small_symbol(const SmallExecutable *executable, const char *name) {
    const uint8_t *file = executable->file.bytes;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    for (uint32_t i = 0; i < header->e_shnum; i++) {
        if (sections[i].sh_type != SHT_SYMTAB) continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(file + sections[i].sh_offset);
        const char *names = (const char *)file + sections[sections[i].sh_link].sh_offset;
        for (size_t j = 0; j < sections[i].sh_size / sizeof *symbols; j++)
            if (strcmp(names + symbols[j].st_name, name) == 0) return executable->memory + symbols[j].st_value;
    }
    return NULL;
}

const void *small_follow(const void *place) {
    ChainedPointer link;
    memcpy(&link, place, sizeof link);
    return (const char *)place + link.target;
}
