#include "ir/verify.h"
#include "tests/ir/modules.h"
#include "tests/support/unit.h"

TEST(splitting_a_block_hands_its_edges_and_phi_sources_to_the_tail) {
    Program *program =
        module_from_text("function F(n: i4) -> i4\n x = neg n\n jump end\n end:\n y = phi entry: x\n return y");
    Function *function = program->methods.items[0]->body;
    Block *head = function->blocks.items[0];
    block_jump(function, head, block_split_after(function, head->first));
    assert_null(verify_function(function, &program->arena));
    assert_contains(function_text(function), "    jump b2\nend:\n    y = phi b2: x\n    return y\nb2:\n    jump end\n");
    module_free(program);
}

TEST(a_phi_agrees_with_an_array_as_sources_come_and_go) {
    enum { BLOCK_COUNT = 20 };
    Function *function = function_new(NULL, NULL);
    for (int i = 0; i < BLOCK_COUNT; i++) function_add_block(function, NULL);
    Block *join = function_add_block(function, NULL);
    block_append(join, instruction_new(function, OP_PHI, new_local(function, STORAGE_I4, NULL), 0, NULL));
    Location *expected[BLOCK_COUNT] = {0};
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        Block *block = function->blocks.items[random_below(&seed, BLOCK_COUNT)];
        Location **source = phi_source(join->first, block);
        assert_ptr_equal(source ? *source : NULL, expected[block->id]);
        expected[block->id] = source ? NULL : new_integer(function, STORAGE_I4, 0);
        if (source)
            block_forget_predecessor(join, block);
        else
            phi_add_source(function, join->first, block, expected[block->id]);
    }
    function_free(function);
}

TEST(effects_include_those_of_operands_and_callees) {
    Program *program =
        module_from_text("method sin: pure\n"
                         "function F(a: int[], n: i8)\n"
                         " t1 = a.length\n t2 = a[0]\n a[0] = 1\n t3 = volatile a[0]\n t4: r8 = call sin(1.0)\n"
                         " t5 = new_vector int[], 4L\n t6 = new_vector int[], n\n");
    static const uint32_t expected[] = {
        IS_GUARDED,
        IS_GUARDED | READS_MEMORY,
        WRITES_MEMORY,
        IS_GUARDED | READS_MEMORY | WRITES_MEMORY | IS_PINNED,
        NO_EFFECTS,
        MAY_THROW | IS_UNIQUE,
        MAY_THROW | IS_UNIQUE | IS_PINNED,
    };
    const Instruction *instruction = find_method_named(program, "F")->body->blocks.items[0]->first;
    for (size_t i = 0; i < COUNT_OF(expected); i++, instruction = instruction->next)
        assert_int_equal(instruction_effects(instruction), expected[i]);
    module_free(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splitting_a_block_hands_its_edges_and_phi_sources_to_the_tail),
        cmocka_unit_test(a_phi_agrees_with_an_array_as_sources_come_and_go),
        cmocka_unit_test(effects_include_those_of_operands_and_callees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
