// Links small programs, runs them, and has readelf look them over.
#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "tests/backend/small-executable.h"

static void return_zero(Method *method) { small_return(method, new_integer(method->body, STORAGE_I4, 0)); }

static bool prints(SmallExecutable *executable, const char *tool, const char *text) {
    Buffer output = small_run(executable, tool, 0);
    return strstr(buffer_text(&output), text) != NULL;
}

static void add_talking_main(Program *program) {
    Method *main = small_main(program);
    Method *greet = small_native(program, "test_greet");
    small_call(main, greet, 0, NULL);
    small_call(main, greet, 0, NULL);
    small_call(main, small_native(program, "test_print_cube_root"), 1,
               (Location *[]){new_integer(main->body, STORAGE_I4, 27)});
    Location *result = new_local(main->body, STORAGE_I4, NULL);
    small_append(main, OP_CALL, result, 0, NULL)->method = small_native(program, "test_has_hook");
    small_return(main, result);
}

static void runs_with_imports_and_runtime_data(void **state) {
    SmallExecutable *executable = *state;
    add_talking_main(&executable->program);
    small_link(executable);
    assert_string_equal(small_run(executable, "", 0).bytes, "hello\nagain\n3\n");
    assert_true(prints(executable, "readelf --dynamic", "[libm.so.6]"));
    assert_true(prints(executable, "readelf --wide --dyn-syms", "cbrt@GLIBC_"));
}

static void runs_with_a_runtime_that_calls_imports_directly(void **state) {
    SmallExecutable *executable = *state;
    small_use_runtime_flags(executable, "-fplt");
    add_talking_main(&executable->program);
    small_link(executable);
    assert_string_equal(small_run(executable, "", 0).bytes, "hello\nagain\n3\n");
}

static void leaves_out_what_is_not_reached(void **state) {
    SmallExecutable *executable = *state;
    Method *main = small_main(&executable->program);
    small_return(main, new_integer(main->body, STORAGE_I4, 42));
    small_constant_method(&executable->program, "Unused", 1);
    Method *helper = small_constant_method(&executable->program, "UncalledHelper", 2);
    helper->export_symbol = "pencil_throw_overflow";
    PUSH(&executable->program.arena, &executable->program.exports, helper);
    small_link(executable);
    small_run(executable, "", 42);
    assert_non_null(small_symbol(executable, "Object.Main()"));
    assert_non_null(small_symbol(executable, "pencil_relocate"));
    assert_null(small_symbol(executable, "Object.Unused()"));
    assert_null(small_symbol(executable, "Object.UncalledHelper()"));
    assert_null(small_symbol(executable, "test_greet"));
    assert_true(prints(executable, "readelf --dynamic", "[libc.so.6]"));
    assert_false(prints(executable, "readelf --dynamic", "libm"));
}

static void is_well_formed_and_protected(void **state) {
    SmallExecutable *executable = *state;
    add_talking_main(&executable->program);
    small_link(executable);
    assert_false(prints(executable, "readelf --all --enable-checks", "readelf:"));
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)executable->file.bytes;
    assert_int_equal(header->e_type, ET_DYN);
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(executable->file.bytes + header->e_phoff);
    uint64_t first_free_page = 0;
    uint32_t stack_flags = PF_X;
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++) {
        assert_int_not_equal(segment->p_flags & (PF_W | PF_X), PF_W | PF_X);
        if (segment->p_type == PT_GNU_STACK) stack_flags = segment->p_flags;
        if (segment->p_type != PT_LOAD) continue;
        assert_true(segment->p_vaddr >= first_free_page);
        first_free_page = align_up(segment->p_vaddr + segment->p_memsz, 4096);
    }
    assert_int_equal(stack_flags, PF_R | PF_W);
}

static void runs_stripped(void **state) {
    SmallExecutable *executable = *state;
    add_talking_main(&executable->program);
    executable->options.strip = true;
    small_link(executable);
    assert_null(small_symbol(executable, "Object.Main()"));
    assert_string_equal(small_run(executable, "", 0).bytes, "hello\nagain\n3\n");
    assert_false(prints(executable, "readelf --all --enable-checks", "readelf:"));
}

static const char *error_of(SmallExecutable *executable) {
    return write_executable(&executable->program, executable->runtime, &executable->options, &executable->file);
}

static void names_a_reached_symbol_that_is_missing(void **state) {
    SmallExecutable *executable = *state;
    Method *main = small_main(&executable->program);
    small_call(main, small_native(&executable->program, "test_call_undefined"), 0, NULL);
    return_zero(main);
    assert_string_equal(error_of(executable), "neither the runtime nor the stubs define nowhere_defined");
    assert_int_equal(executable->file.size, 0);
}

static void refuses_an_image_beyond_the_reach_of_a_displacement(void **state) {
    SmallExecutable *executable = *state;
    Method *main = small_main(&executable->program);
    small_return(main, new_data_address(main->body, program_add_data(&executable->program, "huge", 3U << 30, 8), 0));
    assert_string_equal(error_of(executable), "the program's code and static data exceed 2 GB");
}

static void lays_out_calls_depth_first_and_throwers_last(void **state) {
    SmallExecutable *executable = *state;
    Program *program = &executable->program;
    Method *second = small_constant_method(program, "Second", 0);
    Method *thrower = small_method(program, "Thrower");
    thrower->flags |= METHOD_NEVER_RETURNS;
    small_append(thrower, OP_UNREACHABLE, NULL, 0, NULL);
    Method *first = small_method(program, "First");
    small_call(first, small_constant_method(program, "Inner", 0), 0, NULL);
    small_call(first, thrower, 0, NULL);
    return_zero(first);
    Method *main = small_main(program);
    small_call(main, first, 0, NULL);
    small_call(main, second, 0, NULL);
    return_zero(main);
    small_link(executable);

    const char *const order[] = {"Main", "First", "Inner", "Second", "Thrower"};
    const Image *image = small_symbol(executable, "pencil_image");
    const FunctionEntry *functions = relative_target(&image->functions);
    assert_int_equal(image->function_count, COUNT_OF(order));
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const char *code = relative_target(&functions[i].code);
        assert_string_equal(relative_target(&functions[i].name.method), order[i]);
        assert_ptr_equal(code, small_symbol(executable, arena_format(&program->arena, "Object.%s()", order[i])));
        const Relative *end = i + 1 < COUNT_OF(order) ? &functions[i + 1].code : &image->code_end;
        assert_true(code < (const char *)relative_target(end));
    }
}

static Data *random_pointers_to_itself(Program *program, uint64_t *random) {
    Data *data = program_add_data(program, "pointers", 8 + small_random(random, 20000), 1);
    data->bytes = memset(arena_allocate(&program->arena, data->size), 0x5a, data->size);
    uint32_t widest_gap = 1 + small_random(random, 300);
    for (uint32_t offset = 0; offset + 8 <= data->size; offset += 8 + small_random(random, widest_gap)) {
        memset(data->bytes + offset, 0, 8);
        DataPointer pointer = {offset, (int32_t)small_random(random, data->size), .data = data};
        PUSH(&program->arena, &data->pointers, pointer);
        DataPointer *other = &data->pointers.items[small_random(random, data->pointers.count)];
        LAST(&data->pointers) = *other;
        *other = pointer;
    }
    return data;
}

static void relocates_pointers_in_any_order_and_at_any_alignment(void **state) {
    SmallExecutable *executable = *state;
    Program *program = &executable->program;
    Method *main = small_main(program);
    uint64_t random = 1;
    for (int i = 0; i < 40; i++) {
        Data *data = random_pointers_to_itself(program, &random);
        Location *arguments[] = {new_data_address(main->body, data, 0),
                                 new_integer(main->body, STORAGE_I4, data->size)};
        small_call(main, small_native(program, "test_dump"), 2, arguments);
    }
    return_zero(main);
    small_link(executable);

    Buffer dump = small_run(executable, "", 0);
    const uint8_t *cursor = dump.bytes;
    FOR_EACH (data, &program->data) {
        assert_true(cursor + 8 + data->size <= dump.bytes + dump.size);
        uint64_t base;
        memcpy(&base, cursor, 8);
        FOR_EACH (pointer, &data->pointers)
            memcpy(data->bytes + pointer.offset, &(uint64_t){base + (uint64_t)pointer.addend}, 8);
        assert_memory_equal(cursor + 8, data->bytes, data->size);
        cursor += 8 + data->size;
    }
}

static Buffer random_calls_on_threads(const Runtime *runtime, Arena *arena, uint32_t thread_count) {
    Program program;
    small_program_start(&program);
    uint64_t random = 7;
    small_constant_method(&program, "Leaf", 0);
    for (uint32_t count = 1; count <= 500; count++) {
        Method *method = count == 500 ? small_main(&program) : small_method(&program, "Node");
        small_call(method, program.methods.items[count - 1], 0, NULL);
        small_call(method, program.methods.items[small_random(&random, count)], 0, NULL);
        small_return(method, new_data_address(method->body, program_string(&program, &random, 4), 0));
    }
    Buffer file = {.arena = arena};
    assert_null(write_executable(&program, runtime, &(BackendOptions){.thread_count = thread_count}, &file));
    program_free(&program);
    return file;
}

static void gives_the_same_bytes_on_any_number_of_threads(void **state) {
    SmallExecutable *executable = *state;
    Buffer alone = random_calls_on_threads(executable->runtime, &executable->program.arena, 1);
    Buffer together = random_calls_on_threads(executable->runtime, &executable->program.arena, 5);
    assert_int_equal(alone.size, together.size);
    assert_memory_equal(alone.bytes, together.bytes, alone.size);
}

static void the_embedded_runtime_defines_its_own_symbols_only(void **state) {
    SmallExecutable *executable = *state;
    const Runtime *runtime = runtime_load(&executable->program.arena, PLATFORM_LINUX, false);
    assert_true(runtime_defines(runtime, "pencil_relocate"));
    assert_false(runtime_defines(runtime, "pencil_image"));
    assert_false(runtime_defines(runtime, "write"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SMALL_TEST(runs_with_imports_and_runtime_data),
        SMALL_TEST(runs_with_a_runtime_that_calls_imports_directly),
        SMALL_TEST(leaves_out_what_is_not_reached),
        SMALL_TEST(is_well_formed_and_protected),
        SMALL_TEST(runs_stripped),
        SMALL_TEST(names_a_reached_symbol_that_is_missing),
        SMALL_TEST(refuses_an_image_beyond_the_reach_of_a_displacement),
        SMALL_TEST(lays_out_calls_depth_first_and_throwers_last),
        SMALL_TEST(relocates_pointers_in_any_order_and_at_any_alignment),
        SMALL_TEST(gives_the_same_bytes_on_any_number_of_threads),
        SMALL_TEST(the_embedded_runtime_defines_its_own_symbols_only),
    };
    return cmocka_run_group_tests(tests, small_group_setup, small_group_teardown);
}
