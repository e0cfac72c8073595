#include "frontend/reach/rare-members.h"

#include "frontend/frontend.h"
#include "frontend/load/methods.h"
#include "frontend/load/type-names.h"
#include "tests/support/unit.h"

static bool defines_everything(void *context, const char *symbol) {
    (void)context, (void)symbol;
    return true;
}

// A row that has gone stale would show nowhere else, but in the size of programs.
TEST(the_framework_has_each_member_that_is_listed) {
    Program program = {0};
    Diagnostics diagnostics = {.arena = &program.arena};
    FrontendOptions options = {.input = "build/examples/primes.dll", .runtime_defines = defines_everything};
    Frontend *frontend = frontend_open(&program, &options, &diagnostics);
    assert_non_null(frontend);
    for (const RareMember *row = rare_members; row->type; row++) {
        bool is_stub = !strcmp(row->assembly, frontend->stubs->name);
        Assembly *assembly = is_stub ? frontend->stubs : assembly_find(frontend, row->assembly);
        assert_non_null(assembly);
        Type *type = find_type_by_name(assembly, arena_format(&program.arena, "%s.%s", row->name_space, row->type));
        bool is_there = type && (row->method ? methods_named(type_definition(type), row->method) != NULL
                                             : type->kind == TYPE_INTERFACE);
        if (!is_there) fail_msg("%s.%s", row->type, row->method ? row->method : "");
    }
    frontend_close(frontend);
    program_free(&program);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_framework_has_each_member_that_is_listed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
