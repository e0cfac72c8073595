#include "ir/evaluate.h"

#include <emmintrin.h>
#include <math.h>

#include "tests/support/unit.h"

static const Storage integers[] = {STORAGE_I4, STORAGE_I8};
static const Storage numbers[] = {STORAGE_I4, STORAGE_I8, STORAGE_R4, STORAGE_R8};

// Half of them lie near an edge: a power of two, an infinity or a NaN.
static int64_t random_value(uint64_t *seed, Storage storage) {
    uint64_t bits = random_bits(seed);
    if (random_below(seed, 2)) bits = (UINT64_MAX << random_below(seed, 64)) + random_below(seed, 3) - 1;
    return evaluate_stored(storage, (int64_t)(random_below(seed, 2) ? bits : ~bits));
}

static int64_t value_of(Opcode op, Storage to, Storage from, int64_t a, int64_t b) {
    int64_t result = 0;
    assert_true(evaluate(op, to, from, (int64_t[]){a, b}, &result));
    return result;
}

static bool throws(Opcode op, Storage storage, int64_t a, int64_t b) {
    int64_t result;
    return !evaluate(op, storage, storage, (int64_t[]){a, b}, &result);
}

TEST(integers_wrap_and_shift_counts_are_masked) {
    assert_int_equal(value_of(OP_ADD, STORAGE_I4, STORAGE_I4, INT32_MAX, 1), INT32_MIN);
    assert_int_equal(value_of(OP_SHL, STORAGE_I4, STORAGE_I4, 1, 33), 2);
    assert_int_equal(value_of(OP_USHR, STORAGE_I4, STORAGE_I4, -1, 28), 15);
    assert_int_equal(value_of(OP_UMUL_HIGH, STORAGE_I8, STORAGE_I8, -1, -1), -2);
    assert_int_equal(value_of(OP_LEADING_ZEROS, STORAGE_I4, STORAGE_I4, 0, 0), 32);
    assert_int_equal(value_of(OP_BYTE_SWAP, STORAGE_I4, STORAGE_I4, 0xff, 0), (int32_t)0xff000000);
}

TEST(division_that_traps_is_left_alone_and_other_division_adds_up) {
    assert_true(throws(OP_REM, STORAGE_I4, INT32_MIN, -1) && throws(OP_DIV, STORAGE_I8, INT64_MIN, -1));
    for (uint64_t round = 0, seed = 1; round < 20000; round++) {
        Storage storage = RANDOM_ITEM(&seed, integers);
        int64_t a = random_value(&seed, storage);
        int64_t b = random_value(&seed, storage);
        bool is_signed = round % 2;
        assert_int_equal(throws(OP_UDIV, storage, a, b), b == 0);
        if (throws(OP_DIV, storage, a, b)) continue;
        int64_t product =
            value_of(OP_MUL, storage, storage, value_of(is_signed ? OP_DIV : OP_UDIV, storage, storage, a, b), b);
        int64_t remainder = value_of(is_signed ? OP_REM : OP_UREM, storage, storage, a, b);
        assert_int_equal(value_of(OP_ADD, storage, storage, product, remainder), a);
        assert_true(is_signed || evaluate_condition(CONDITION_ULT, storage, remainder, b));
    }
}

#define ASSERT_SAME_OVERFLOW(op, storage, builtin, Integer)                                    \
    do {                                                                                       \
        int64_t a = random_value(&seed, storage);                                              \
        int64_t b = random_value(&seed, storage);                                              \
        Integer result;                                                                        \
        assert_int_equal(throws(op, storage, a, b), builtin((Integer)a, (Integer)b, &result)); \
    } while (0)

TEST(checked_arithmetic_overflows_when_the_processor_says_so) {
    for (uint64_t round = 0, seed = 2; round < 5000; round++) {
        ASSERT_SAME_OVERFLOW(OP_ADD_CHECKED, STORAGE_I4, __builtin_add_overflow, int32_t);
        ASSERT_SAME_OVERFLOW(OP_UADD_CHECKED, STORAGE_I8, __builtin_add_overflow, uint64_t);
        ASSERT_SAME_OVERFLOW(OP_SUB_CHECKED, STORAGE_I8, __builtin_sub_overflow, int64_t);
        ASSERT_SAME_OVERFLOW(OP_USUB_CHECKED, STORAGE_I4, __builtin_sub_overflow, uint32_t);
        ASSERT_SAME_OVERFLOW(OP_MUL_CHECKED, STORAGE_I8, __builtin_mul_overflow, int64_t);
        ASSERT_SAME_OVERFLOW(OP_UMUL_CHECKED, STORAGE_I4, __builtin_mul_overflow, uint32_t);
    }
}

// In assembly, so that the C compiler cannot swap the operands and with them the NaN that comes out.
#define ASSERT_SAME_BITS(op, storage, mnemonic)                                            \
    do {                                                                                   \
        int64_t a = random_value(&seed, storage);                                          \
        int64_t b = random_value(&seed, storage);                                          \
        __m128i result = _mm_cvtsi64_si128(a);                                             \
        __asm__(mnemonic " %1, %0" : "+x"(result) : "x"(_mm_cvtsi64_si128(b)));            \
        assert_int_equal(value_of(op, storage, storage, a, b), _mm_cvtsi128_si64(result)); \
    } while (0)

TEST(float_arithmetic_gives_the_bits_of_the_processor) {
    for (uint64_t round = 0, seed = 3; round < 20000; round++) {
        ASSERT_SAME_BITS(OP_ADD, STORAGE_R4, "addss");
        ASSERT_SAME_BITS(OP_SUB, STORAGE_R8, "subsd");
        ASSERT_SAME_BITS(OP_MUL, STORAGE_R4, "mulss");
        ASSERT_SAME_BITS(OP_MUL, STORAGE_R8, "mulsd");
        ASSERT_SAME_BITS(OP_DIV, STORAGE_R4, "divss");
        ASSERT_SAME_BITS(OP_DIV, STORAGE_R8, "divsd");
    }
}

TEST(conversions_round_once_and_give_the_least_value_out_of_range) {
    assert_int_equal(value_of(OP_FLOAT_TO_INT, STORAGE_I4, STORAGE_R8, float_to_bits(STORAGE_R8, NAN), 0), INT32_MIN);
    assert_int_equal(value_of(OP_FLOAT_TO_INT, STORAGE_I8, STORAGE_R4, float_to_bits(STORAGE_R4, 1e19), 0), INT64_MIN);
    assert_int_equal(value_of(OP_FLOAT_TO_INT, STORAGE_I4, STORAGE_R8, float_to_bits(STORAGE_R8, -2.9), 0), -2);
    assert_int_equal(value_of(OP_INT_TO_FLOAT, STORAGE_R4, STORAGE_I8, 0x4000004000000001, 0), 0x5e800001);
}

TEST(negated_and_swapped_conditions_mean_what_they_say) {
    for (uint64_t round = 0, seed = 4; round < 20000; round++) {
        Storage storage = RANDOM_ITEM(&seed, numbers);
        Condition condition = random_below(&seed, CONDITION_COUNT);
        int64_t a = random_value(&seed, storage);
        int64_t b = round % 4 ? random_value(&seed, storage) : a;
        bool holds = evaluate_condition(condition, storage, a, b);
        assert_int_equal(evaluate_condition(condition_negated(condition, storage_is_float(storage)), storage, a, b),
                         !holds);
        assert_int_equal(evaluate_condition(condition_swapped(condition), storage, b, a), holds);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_wrap_and_shift_counts_are_masked),
        cmocka_unit_test(division_that_traps_is_left_alone_and_other_division_adds_up),
        cmocka_unit_test(checked_arithmetic_overflows_when_the_processor_says_so),
        cmocka_unit_test(float_arithmetic_gives_the_bits_of_the_processor),
        cmocka_unit_test(conversions_round_once_and_give_the_least_value_out_of_range),
        cmocka_unit_test(negated_and_swapped_conditions_mean_what_they_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
