// What a front end reads from a cargo must be what it would read from the files.
#include "frontend/cargo/pack.h"

#include "frontend/bodies.h"
#include "frontend/cargo/deflate-file.h"
#include "frontend/read/assembly-files.h"
#include "frontend/read/cargo.h"
#include "frontend/read/cil.h"
#include "tests/support/unit.h"

typedef struct Run {
    Program program;
    Diagnostics diagnostics;
    Frontend *frontend;
} Run;

static Run built, carried;
static const Data *cargo;

static void start(Run *run, FrontendOptions options) {
    run->diagnostics.arena = &run->program.arena;
    run->frontend = open_on_demand(&run->program, &options, &run->diagnostics);
    if (!run->frontend) fail_msg("%s", run->diagnostics.error);
}

static int pack(__attribute__((unused)) void **state) {
    static Switch switches[] = {{"A.Switch", "true"}, {"Empty", ""}};
    static const char *names[] = {"system.text.regularexpressions"};
    built.program.cpu_level = CPU_X86_64_V3;
    start(&built, (FrontendOptions){.source = &assembly_files,
                                    .input = "build/examples/primes.dll",
                                    .carried = {names, 1, 1},
                                    .switches = {switches, 2, 2},
                                    .findings = {{names, 1, 1}, .has_missing_targets = true}});
    cargo = pack_cargo(built.frontend, 2);
    start(&carried, (FrontendOptions){.cargo = cargo->bytes});
    return 0;
}

static int finish(__attribute__((unused)) void **state) {
    close_on_demand(carried.frontend);
    close_on_demand(built.frontend);
    program_free(&carried.program);
    program_free(&built.program);
    return 0;
}

static void assert_same(Cursor a, Cursor b) {
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.bytes, b.bytes, a.size);
}

TEST(any_part_of_any_file_unpacks_alone) {
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        Arena arena = {0};
        size_t size = (size_t)(1 + random_below(&seed, 4)) * CHUNK_SIZE + random_below(&seed, 3) - 1;
        uint8_t *bytes = arena_allocate(&arena, size);
        uint32_t variety = 1U << random_below(&seed, 9);
        for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)random_below(&seed, variety);
        uint32_t row_size = 1 + random_below(&seed, WIDEST_ROW + 2);
        for (size_t i = row_size; i < size; i += row_size) bytes[i] = bytes[i - row_size] + 3;
        TableLayout tables[TABLE_COUNT] = {
            {.rows = bytes, .row_count = random_below(&seed, size / row_size), .row_size = row_size}};
        Buffer packed = deflate_file((Cursor){.bytes = bytes, .size = size}, tables, 1 + round % 2, &arena);
        PackedFile *file = open_packed_file(&arena, packed.bytes);
        assert_int_equal(file->size, size);
        size_t start = random_below(&seed, size);
        size_t length = 1 + random_below(&seed, size - start);
        unpack(file, file->bytes + start, length);
        assert_memory_equal(file->bytes + start, bytes + start, length);
        for (size_t i = 0; i < chunk_count(size); i++)
            assert_int_equal(file->is_inflated[i], i >= start / CHUNK_SIZE && i <= (start + length - 1) / CHUNK_SIZE);
        close_packed_file(file);
        arena_free(&arena);
    }
}

TEST(starting_inflates_little_of_the_core_library) {
    const PackedFile *core = carried.frontend->core->pe.packed;
    size_t inflated = 0;
    for (size_t i = 0; i < chunk_count(core->size); i++) inflated += core->is_inflated[i];
    assert_in_range(inflated, 1, chunk_count(core->size) / 10);
}

TEST(the_settings_come_along_but_no_path) {
    const FrontendOptions *options = &carried.frontend->options;
    assert_int_equal(carried.program.cpu_level, CPU_X86_64_V3);
    assert_string_equal(options->input, "primes.dll");
    assert_int_equal(options->switches.count, 2);
    assert_string_equal(options->switches.items[0].value, "true");
    assert_string_equal(options->switches.items[1].name, "Empty");
    assert_int_equal(options->findings.written_statics.count, 1);
    assert_true(options->findings.has_missing_targets && !options->findings.has_dynamic_casts);
    const char *framework = built.frontend->assemblies->framework;
    assert_null(memmem(cargo->bytes, cargo->size, framework, strlen(framework)));
}

TEST(only_what_is_needed_or_asked_for_is_carried) {
    assert_non_null(assembly_find(carried.frontend, "system.console"));
    assert_non_null(assembly_find(carried.frontend, "System.Text.RegularExpressions"));
    assert_null(assembly_find(carried.frontend, "System.Net.Http"));
    assert_null(assembly_find(carried.frontend, "System.Private.Xml"));
    // The C# compiler makes some collection expressions call this. In the stubs, one would cost every open program.
    const Metadata *stubs = &built.frontend->stubs->metadata;
    for (uint32_t row = 1; row <= metadata_row_count(stubs, TABLE_ASSEMBLY_REF); row++)
        assert_string_not_equal(metadata_text(stubs, token_new(TABLE_ASSEMBLY_REF, row), ASSEMBLY_REF_NAME),
                                "System.Linq");
}

static void compare_row(const Assembly *old, const Assembly *new, Token row) {
    const Metadata *a = &old->metadata;
    const Metadata *b = &new->metadata;
    Table table = token_table(row);
    for (int column = 0; column < MOST_COLUMNS && a->tables[table].offsets[column + 1]; column++) {
        if (is_text_column(table, column))
            assert_string_equal(metadata_text(a, row, column), metadata_text(b, row, column));
        else
            assert_int_equal(metadata_cell(a, row, column), metadata_cell(b, row, column));
    }
    uint32_t first = metadata_cell(a, row, 0);
    if (table == TABLE_MEMBER_REF)
        assert_same(metadata_blob(a, row, MEMBER_REF_SIGNATURE), metadata_blob(b, row, MEMBER_REF_SIGNATURE));
    if (table == TABLE_CUSTOM_ATTRIBUTE)
        assert_same(metadata_blob(a, row, ATTRIBUTE_VALUE), metadata_blob(b, row, ATTRIBUTE_VALUE));
    if (table == TABLE_METHOD_DEF && first) assert_same(method_body_bytes(old, row), method_body_bytes(new, row));
    if (table == TABLE_RESOURCE) assert_same(pe_resource(&old->pe, first), pe_resource(&new->pe, first));
    if (table == TABLE_FIELD_RVA) assert_same(pe_bytes_at(&old->pe, first, 1), pe_bytes_at(&new->pe, first, 1));
}

// Before each row, all that was inflated is wiped, so a read that forgot to unpack finds nonsense.
TEST(random_rows_read_as_in_the_files) {
    uint64_t seed = 2;
    FOR_EACH (old, &built.frontend->assemblies->open) {
        if (!old->cargo_number) continue;
        const Assembly *new = carried_assembly(carried.frontend, old->cargo_number);
        assert_string_equal(old->display_name, new->display_name);
        assert_int_equal(old->is_framework, new->is_framework);
        PackedFile *file = new->pe.packed;
        for (Table table = 0; table < TABLE_COUNT; table++) {
            for (int i = 0; i < 8 && metadata_row_count(&old->metadata, table); i++) {
                for (size_t chunk = 1; chunk + 1 < chunk_count(file->size); chunk++) {
                    if (file->is_inflated[chunk]) memset(file->bytes + chunk * CHUNK_SIZE, 0xa5, CHUNK_SIZE);
                    file->is_inflated[chunk] = false;
                }
                compare_row(old, new,
                            token_new(table, 1 + random_below(&seed, metadata_row_count(&old->metadata, table))));
            }
        }
    }
    assert_null(carried.diagnostics.error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_part_of_any_file_unpacks_alone),
        cmocka_unit_test(starting_inflates_little_of_the_core_library),
        cmocka_unit_test(the_settings_come_along_but_no_path),
        cmocka_unit_test(only_what_is_needed_or_asked_for_is_carried),
        cmocka_unit_test(random_rows_read_as_in_the_files),
    };
    return cmocka_run_group_tests(tests, pack, finish);
}
