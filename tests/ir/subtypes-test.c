#include "ir/subtypes.h"

#include "tests/backend/random-types.h"
#include "tests/support/unit.h"

static void check_members(Program *program, const Subtypes *subtypes, Type *supertype) {
    IndexList found = subtypes_of(subtypes, supertype, &program->arena);
    uint32_t count = 0;
    FOR_EACH (member, &subtypes->members) {
        if (!type_is_assignable(member, supertype)) continue;
        assert_true(count < found.count);
        assert_int_equal(found.items[count++], member_index);
    }
    assert_int_equal(found.count, count);
}

static void check_told(const TypeList *watched, const TypeList *told, Type *member) {
    FOR_EACH (supertype, watched) {
        uint32_t count = 0;
        FOR_EACH (type, told) count += type == supertype;
        assert_int_equal(count, type_is_assignable(member, supertype));
    }
}

TEST(whichever_comes_first_each_pair_is_found_once) {
    for (uint64_t seed = 1; seed <= 50; seed++) {
        uint64_t random = seed;
        Program program;
        small_program_start(&program);
        add_random_types(&program, &random);
        Subtypes subtypes = {.arena = &program.arena};
        TypeList watched = {0};
        FOR_EACH (member, &program.types) {
            Type *supertype = program.types.items[small_random(&random, program.types.count)];
            if ((member->flags | supertype->flags) & TYPE_IS_OPEN) continue;
            check_members(&program, &subtypes, supertype);
            if (!type_is_array(supertype)) {
                subtypes_watch(&subtypes, supertype);
                PUSH(&program.arena, &watched, supertype);
            }
            TypeList told = {0};
            subtypes_add(&subtypes, member, &told);
            check_told(&watched, &told, member);
        }
        program_free(&program);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(whichever_comes_first_each_pair_is_found_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
