// Array types that are made at run time: their layout, and how they cast.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "runtime/collector/allocation.h"
#include "runtime/collector/collector.h"
#include "runtime/collector/heap.h"
#include "runtime/objects/array-types.h"
#include "runtime/objects/casts.h"
#include "tests/runtime/hosted.h"

#define VALUE(n, code, size) \
    { .number = (n), .last_subtype = (n), .kind = TYPE_VALUE, .element_code = (code), .element_size = (size) }

static TypeDescriptor object = {.number = 0, .last_subtype = 9, .base_size = 16};
static TypeDescriptor array = {.number = 1, .last_subtype = 2};
static TypeDescriptor animals = {.number = 2, .last_subtype = 2, .kind = TYPE_VECTOR, .rank = 1};
static TypeDescriptor animal = {.number = 3, .last_subtype = 4, .base_size = 16};
static TypeDescriptor cat = {.number = 4, .last_subtype = 4, .base_size = 16};
static TypeDescriptor int32 = VALUE(5, ELEMENT_I4, 4);
static TypeDescriptor uint32 = VALUE(6, ELEMENT_U4, 4);
static TypeDescriptor single = VALUE(7, ELEMENT_R4, 4);
static TypeDescriptor entry = VALUE(8, ELEMENT_VALUE_TYPE, 24);
static TypeDescriptor huge = VALUE(9, ELEMENT_VALUE_TYPE, 1000);
static const uint32_t huge_map[] = {1, OBJECT_DATA_OFFSET + 800};
static Relative image_arrays[1];

static int start(void **state) {
    (void)state;
    hosted_start(SIZE_MAX, NULL);
    hosted_point(&array.base, &object);
    hosted_point(&animal.base, &object);
    hosted_point(&cat.base, &animal);
    hosted_point(&animals.element, &animal);
    entry.flags = TYPE_HAS_REFERENCES;
    entry.references = 1 << 3;
    huge.flags = TYPE_HAS_REFERENCES | TYPE_HAS_LONG_MAP;
    hosted_point((Relative *)&huge.references, huge_map);
    hosted_point(&image_arrays[0], &animals);
    hosted_point(&hosted.image.array_types, image_arrays);
    hosted.image.array_type_count = 1;
    hosted_point(&hosted.image.array_class, &array);
    return 0;
}

static const TypeDescriptor *vector_of(const TypeDescriptor *element) { return pencil_array_type(element, 1, true); }

static void each_array_type_has_one_descriptor(void **state) {
    (void)state;
    assert_ptr_equal(vector_of(&animal), &animals);
    assert_ptr_equal(vector_of(&cat), vector_of(&cat));
    assert_ptr_not_equal(pencil_array_type(&animal, 1, false), &animals);
    assert_int_equal(pencil_array_type(&cat, 3, false)->base_size, 40);
}

static void casts_follow_the_elements(void **state) {
    (void)state;
    assert_true(pencil_is_assignable(vector_of(&cat), &animals));
    assert_false(pencil_is_assignable(&animals, vector_of(&cat)));
    assert_true(pencil_is_assignable(vector_of(&cat), &array));
    assert_false(pencil_is_assignable(&array, vector_of(&cat)));
    assert_true(pencil_is_assignable(vector_of(vector_of(&int32)), vector_of(&object)));
    assert_false(pencil_is_assignable(vector_of(&int32), vector_of(&object)));
    assert_true(pencil_is_assignable(vector_of(&int32), vector_of(&uint32)));
    assert_false(pencil_is_assignable(vector_of(&int32), vector_of(&single)));
    assert_true(pencil_is_assignable(&animals, pencil_array_type(&animal, 1, false)));
    assert_false(pencil_is_assignable(pencil_array_type(&animal, 1, false), &animals));
    assert_false(pencil_is_assignable(&animals, pencil_array_type(&animal, 2, false)));
}

static void stores_are_checked(void **state) {
    (void)state;
    Object *cats = pencil_new_vector(vector_of(&cat), 1);
    assert_fails_with(NO_FAILURE, pencil_check_store(cats, hosted_new(&cat)));
    assert_fails_with(NO_FAILURE, pencil_check_store(cats, NULL));
    assert_fails_with(FAILURE_ARRAY_TYPE_MISMATCH, pencil_check_store(cats, hosted_new(&animal)));
}

static void the_collector_sees_references_in_values(void **state) {
    (void)state;
    Object *entries = hosted.roots[0] = pencil_new_vector(vector_of(&entry), 3);
    Object *huges = hosted.roots[1] = pencil_new_vector(vector_of(&huge), 3);
    Object *first = hosted_new(&cat), *second = hosted_new(&cat);
    hosted_store(entries, VECTOR_DATA_OFFSET + 2 * 24 + 16, first);
    hosted_store(huges, VECTOR_DATA_OFFSET + 2 * 1000 + 800, second);
    pencil_collect(true, false);
    assert_true(is_marked(first));
    assert_true(is_marked(second));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_array_type_has_one_descriptor),
        cmocka_unit_test(casts_follow_the_elements),
        cmocka_unit_test(stores_are_checked),
        cmocka_unit_test(the_collector_sees_references_in_values),
    };
    return cmocka_run_group_tests(tests, start, NULL);
}
