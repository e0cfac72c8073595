#include "tests/ir/modules.h"
#include "tests/support/unit.h"

static const char types[] = "class Animal\n class Cat: base Animal, sealed, implements Source<Cat>\n"
                            "interface Source\n interface Sink\n"
                            "interface Source<Cat>: definition Source, arguments Cat, variances out\n"
                            "interface Source<Animal>: definition Source, arguments Animal, variances out\n"
                            "interface Source<int>: definition Source, arguments int, variances out\n"
                            "interface Source<object>: definition Source, arguments object, variances out\n"
                            "interface Sink<Cat>: definition Sink, arguments Cat, variances in\n"
                            "interface Sink<Animal>: definition Sink, arguments Animal, variances in\n"
                            "struct Level: enum, storage i4, element_code 8, element int\n"
                            "method Uses: parameters Cat[] Animal[] int[] uint[] float[] Level[] object[]\n";

TEST(assignability_follows_bases_variance_and_array_rules) {
    static const struct {
        const char *from, *to;
        bool fits;
    } cases[] = {
        {"Cat", "Animal", true},
        {"Animal", "Cat", false},
        {"Cat", "Source<Animal>", true},
        {"Source<Animal>", "Source<Cat>", false},
        {"Source<int>", "Source<object>", false},
        {"Sink<Animal>", "Sink<Cat>", true},
        {"Sink<Cat>", "Sink<Animal>", false},
        {"Sink<Cat>", "object", true},
        {"Cat[]", "Animal[]", true},
        {"Cat[]", "System.Array", true},
        {"int[]", "object[]", false},
        {"Level[]", "uint[]", true},
        {"int[]", "float[]", false},
    };
    Program *program = module_from_text(types);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (type_is_assignable(module_type(program, cases[i].from), module_type(program, cases[i].to)) != cases[i].fits)
            fail_msg("%s to %s", cases[i].from, cases[i].to);
    module_free(program);
}

TEST(no_other_type_is_assignable_to_an_exact_one) {
    Program *program = module_from_text(types);
    assert_true(type_is_exact(module_type(program, "Cat[]")));
    FOR_EACH (to, &program->types)
        FOR_EACH (from, &program->types) assert_true(from == to || !type_is_exact(to) || !type_is_assignable(from, to));
    module_free(program);
}

TEST(an_enum_unboxes_as_its_underlying_type_alone) {
    Program *program = module_from_text(types);
    assert_true(type_unboxes_as(module_type(program, "Level"), module_type(program, "int")));
    assert_false(type_unboxes_as(module_type(program, "Level"), module_type(program, "uint")));
    module_free(program);
}

TEST(a_method_is_named_as_in_c_sharp) {
    Program *program =
        module_from_text("class List: name \"List`1\", namespace \"Demo\", arguments T\n class T\n"
                         "struct Cursor: enclosing List, arguments int\n"
                         "method Skip: owner Cursor, arguments string, parameters Cursor 'ref int' byte[]");
    assert_string_equal(method_name(&program->arena, find_method_named(program, "Skip")),
                        "Demo.List<int>.Cursor.Skip<string>(ref int, byte[])");
    module_free(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(assignability_follows_bases_variance_and_array_rules),
        cmocka_unit_test(no_other_type_is_assignable_to_an_exact_one),
        cmocka_unit_test(an_enum_unboxes_as_its_underlying_type_alone),
        cmocka_unit_test(a_method_is_named_as_in_c_sharp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
