// Objects and archives: links each into an output whose entry is its first function, for Linux and for a kernel.
#include "backend/backend.h"
#include "backend/native/linked-state.h"
#include "tests/readers/targets/common.h"

// The members of a thin archive are empty.
static Cursor read_input(void *context, const char *path) {
    return strcmp(path, "input") == 0 ? *(const Cursor *)context : (Cursor){.bytes = (const uint8_t *)""};
}

// Null if it has none.
static const char *first_function(Arena *arena, const LinkedCode *linked) {
    FOR_EACH (object, &linked->objects) {
        for (uint32_t i = 0; object->rank == RANK_USER && i < object->symbol_count; i++) {
            const char *symbol = arena_format(arena, "input%c%s", LINKED_SYMBOL_MARK, object->symbols[i].base.name);
            if (linked_code_defines(linked, symbol)) return symbol;
        }
    }
    return NULL;
}

static void link_into(Program *program, LinkedCode *linked, const Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    const char *function = first_function(arena, linked);
    if (!function) return;
    Runtime *runtime = runtime_load(arena, program->platform, false);
    linked_code_meet(linked, runtime);
    PUSH(arena, &program->linked_symbols, function);
    linked_code_join(linked, runtime, program);
    if (diagnostics->error) return;
    string_map_put(arena, &runtime->globals, EXECUTABLE_ENTRY_SYMBOL, (void *)runtime_find(runtime, function));
    write_executable(program, runtime, &(BackendOptions){.thread_count = 1}, &(Buffer){.arena = arena});
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t largest_size, unsigned seed) {
    return mutate_in_place(bytes, size, largest_size, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Program program = {.platform = size / 8 % 2 ? PLATFORM_LINUX : PLATFORM_MULTIBOOT, .has_linked_code = true};
    LinkOptions options = {.reader = {read_input, &(Cursor){.bytes = bytes, .size = size}},
                           .target = program_target(&program)};
    PUSH(&arena, &options.paths, "input");
    LinkedCode *linked = linked_code_load(&arena, options, &diagnostics);
    if (linked) link_into(&program, linked, &diagnostics);
    program_free(&program);
    arena_free(&arena);
    return 0;
}
