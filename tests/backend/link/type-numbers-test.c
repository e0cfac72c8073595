#include "backend/link/type-numbers.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "tests/backend/random-types.h"

static bool set_has(const TypeSet *set, uint32_t number) {
    uint32_t bit = number - set->first;
    return bit < set->count && (set->bits[bit / 8] >> bit % 8 & 1);
}

static void check_casts_to(Program *program, const Numbering *numbering, Type *to) {
    const TypeSet *set = NULL;
    if (type_has_subtype_set(to)) set = (const TypeSet *)subtype_set(&program->arena, numbering, to).bytes;
    FOR_EACH (from, &program->types) {
        if (!set && from->kind == TYPE_INTERFACE) continue; // No object has such a type.
        uint32_t number = type_number(numbering, from);
        TypeRange range = numbering->ranges[to->id];
        bool passes = set ? set_has(set, number) : number >= range.number && number <= range.last_subtype;
        assert_int_equal(passes, type_is_assignable(from, to));
    }
}

static void ranges_and_sets_agree_with_assignability(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 50; seed++) {
        uint64_t random = seed;
        Program program;
        small_program_start(&program);
        add_random_types(&program, &random);
        Numbering numbering = number_types(&program.arena, &program.types, program.types.count);
        assert_int_equal(numbering.types.count, program.types.count);
        FOR_EACH (type, &program.types) {
            assert_ptr_equal(numbering.types.items[type_number(&numbering, type)], type);
            if (!(type->flags & TYPE_IS_OPEN)) check_casts_to(&program, &numbering, type);
        }
        program_free(&program);
    }
}

static void a_deep_hierarchy_is_one_range(void **state) {
    (void)state;
    Program program;
    small_program_start(&program);
    Type *top = small_type(&program, TYPE_CLASS, "Top", program.object_type);
    Type *bottom = top;
    for (int i = 0; i < 100000; i++) bottom = small_type(&program, TYPE_CLASS, "Derived", bottom);
    const TypeRange *ranges = number_types(&program.arena, &program.types, program.types.count).ranges;
    assert_int_equal(ranges[top->id].last_subtype, ranges[top->id].number + 100000);
    assert_int_equal(ranges[bottom->id].number, ranges[top->id].last_subtype);
    program_free(&program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_and_sets_agree_with_assignability),
        cmocka_unit_test(a_deep_hierarchy_is_one_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
