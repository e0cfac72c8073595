// Examples of what the collector keeps, frees and gives back.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "runtime/collector/allocation.h"
#include "runtime/collector/collector.h"
#include "runtime/collector/finalizers.h"
#include "runtime/collector/handles.h"
#include "runtime/collector/heap-stress.h"
#include "runtime/collector/heap.h"
#include "runtime/objects/bytes.h"
#include "tests/runtime/hosted.h"

enum { MEGABYTE = 1 << 20, FIRST = 8, SECOND = 16, PLAIN = 24 };

// Two references and a word that is not one. A class with no base would be System.Object.
#define PAIR(more_flags) \
    { .references = 6, .base_size = 32, .flags = TYPE_HAS_REFERENCES | (more_flags), .base = 1 }

static const TypeDescriptor pair = PAIR(0);
static const TypeDescriptor chain = {.references = 2, .base_size = 16, .flags = TYPE_HAS_REFERENCES, .base = 1};
static const TypeDescriptor mortal = PAIR(TYPE_HAS_FINALIZER);
static const TypeDescriptor critical = PAIR(TYPE_HAS_FINALIZER | TYPE_HAS_CRITICAL_FINALIZER);
static const TypeDescriptor bytes = {.base_size = 16, .element_size = 1, .kind = TYPE_VECTOR};
static const TypeDescriptor objects = {
    .references = 1, .base_size = 16, .element_size = 8, .flags = TYPE_HAS_REFERENCES, .kind = TYPE_VECTOR};

static int start(void **state) {
    (void)state;
    hosted_start(SIZE_MAX, NULL);
    return 0;
}

static void collect_young(void) { pencil_collect(false, false); }
static void collect_all(void) { pencil_collect(true, false); }
static Handle *watch(Object *object) { return pencil_new_handle(HANDLE_WEAK, object, NULL); }

static void every_size_fits_its_class(void **state) {
    (void)state;
    for (uint32_t size = SMALLEST_OBJECT_SIZE; size <= LARGEST_CELL; size += 8) {
        uint32_t size_class = class_of_size(size);
        assert_in_range(size_class, 0, FIRST_FINALIZABLE_CLASS - 1);
        assert_in_range(size_of_class(size_class), size, size + size / 2);
        if (size_class) assert_true(size_of_class(size_class - 1) < size);
        if (size < LARGEST_CELL) assert_true(size_of_class(class_of_finalizable_size(size)) > size);
    }
}

static void any_pointer_up_to_the_end_keeps_an_object(void **state) {
    (void)state;
    const int64_t lengths[] = {0, 5, 16, 496, 1000, LARGEST_CELL - 16, LARGEST_CELL, BLOCK_SIZE - 16, 40000, 100000};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        Object *array = pencil_new_vector(&bytes, lengths[i]);
        Handle *handle = watch(array);
        size_t size = object_size(array);
        const size_t offsets[] = {size, 0, size / 2, size - 1, size};
        for (size_t j = 0; j < sizeof offsets / sizeof *offsets; j++) {
            hosted.pointers[0] = (uint8_t *)array + offsets[j];
            collect_all();
            assert_ptr_equal(handle->target, array);
        }
        hosted.pointers[0] = (uint8_t *)array + size + 1;
        collect_all();
        assert_null(handle->target);
        hosted.pointers[0] = NULL;
    }
}

static void a_reference_does_not_keep_the_cell_before(void **state) {
    (void)state;
    Handle *handle = watch(hosted_new(&pair));
    hosted.roots[0] = hosted_new(&pair);
    assert_ptr_equal(hosted.roots[0], (uint8_t *)handle->target + pair.base_size);
    collect_young();
    assert_null(handle->target);
}

static void a_prebuilt_object_keeps_others_only_while_it_is_reached(void **state) {
    (void)state;
    Object *first = hosted_add_mortal(&pair), *second = hosted_add_mortal(&pair), *third = hosted_add_mortal(&pair);
    Object *between = hosted_new(&pair);
    hosted.roots[0] = third;
    hosted_store(third, FIRST, between);
    hosted_store(between, FIRST, first);
    hosted_store(first, SECOND, hosted_new(&pair));
    hosted_store(second, FIRST, hosted_new(&pair));
    Handle *kept = watch(((Object **)first)[SECOND / 8]), *lost = watch(((Object **)second)[FIRST / 8]);
    Handle *dropped = watch(second);
    collect_young();
    assert_non_null(lost->target);
    collect_all();
    assert_non_null(kept->target);
    assert_null(lost->target);
    assert_null(dropped->target);
    assert_null(((Object **)second)[FIRST / 8]);
    hosted.roots[0] = NULL;
    hosted.pointers[0] = (uint8_t *)first + pair.base_size;
    collect_all();
    assert_non_null(kept->target);
}

static void a_stale_pointer_does_not_revive_garbage(void **state) {
    (void)state;
    hosted.roots[0] = hosted_new(&pair); // Keeps the block in use.
    Object *dead = hosted_new(&pair);
    collect_young();
    hosted.roots[1] = (uint8_t *)dead + 8;
    collect_young();
    assert_false(is_marked(dead));
    collect_all();
    assert_false(is_marked(dead));
}

static void a_number_in_the_heap_keeps_nothing(void **state) {
    (void)state;
    Object *holder = hosted.roots[0] = hosted_new(&pair);
    Handle *handle = watch(hosted_new(&pair));
    hosted_store(holder, PLAIN, handle->target);
    collect_young();
    assert_null(handle->target);
}

static void only_a_full_collection_frees_old_objects(void **state) {
    (void)state;
    Handle *handle = watch(hosted.roots[0] = hosted_new(&pair));
    collect_young();
    hosted.roots[0] = NULL;
    collect_young();
    assert_non_null(handle->target);
    collect_all();
    assert_null(handle->target);
}

static void a_block_copy_marks_every_card(void **state) {
    (void)state;
    enum { COUNT = 300, AT = 1237 };
    Object *old = hosted.roots[0] = pencil_new_vector(&objects, 5000);
    collect_young();
    Object *young[COUNT];
    for (int i = 0; i < COUNT; i++) young[i] = hosted_new(&pair);
    pencil_copy_references((Object **)old + AT, young, sizeof young);
    collect_young();
    for (int i = 0; i < COUNT; i++) assert_true(is_marked(young[i]));
}

static void cards_are_shared_past_four_gigabytes(void **state) {
    (void)state;
    Object *low = hosted.roots[0] = pencil_new_vector(&objects, 2000);
    size_t half = (((size_t)4 << 30) - BLOCK_SIZE) / 2 - BLOCK_SIZE / 2;
    hosted.roots[1] = pencil_new_vector(&bytes, (int64_t)half - 16);
    hosted.roots[2] = pencil_new_vector(&bytes, (int64_t)half - 16);
    hosted.roots[3] = pencil_new_vector(&bytes, BLOCK_SIZE - 16);
    Object *high = hosted.roots[4] = pencil_new_vector(&objects, 2000);
    assert_int_equal((uintptr_t)high - (uintptr_t)low, (size_t)4 << 30);
    collect_all();
    Object *young = hosted_new(&pair);
    hosted_store(high, 800, young);
    collect_young();
    assert_true(is_marked(young));
}

// Each array leads on through its last element, which is scanned first.
static void marking_outlasts_a_full_stack(void **state) {
    (void)state;
    enum { ARRAY_COUNT = 400, LENGTH = 1000 };
    for (int i = 0; i < ARRAY_COUNT; i++) {
        Object *array = hosted.roots[1] = pencil_new_vector(&objects, LENGTH + 1);
        for (size_t j = 0; j < LENGTH; j++) hosted_store(array, VECTOR_DATA_OFFSET + j * 8, hosted_new(&chain));
        hosted_store(array, VECTOR_DATA_OFFSET + LENGTH * 8, hosted.roots[0]);
        hosted.roots[0] = array;
    }
    assert_true(heap.committed_size / BYTES_PER_MARK_STACK_ENTRY < ARRAY_COUNT * LENGTH / 2);
    collect_all();
    assert_int_equal(collector.old_bytes, (size_t)ARRAY_COUNT * (LARGEST_CELL + LENGTH * chain.base_size));
}

static void arrays_just_past_a_cell_share_their_blocks(void **state) {
    (void)state;
    enum { COUNT = 1500 };
    Object *all = hosted.roots[0] = pencil_new_vector(&objects, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        hosted_store(all, VECTOR_DATA_OFFSET + i * 8, pencil_new_vector(&bytes, LARGEST_CELL));
    collect_all();
    assert_in_range(heap.taken_count * BLOCK_SIZE, COUNT * LARGEST_CELL, COUNT * LARGEST_CELL / 8 * 9);
}

// Each size leaves a survivor in every block that it has used.
static void a_few_survivors_do_not_hold_blocks_for_their_size(void **state) {
    (void)state;
    enum { BATCH_BYTES = 4 * MEGABYTE, MOST_KEPT = 20000 };
    hosted_start((size_t)16 * MEGABYTE, NULL);
    Object *kept = hosted.roots[0] = pencil_new_vector(&objects, MOST_KEPT);
    size_t kept_count = 0;
    for (int64_t length = 200; length < 1000; length += length / 6) {
        int64_t count = BATCH_BYTES / length;
        Object *batch = hosted.roots[1] = pencil_new_vector(&objects, count);
        for (int64_t i = 0; i < count; i++) {
            Object *array = pencil_new_vector(&bytes, length);
            memset((uint8_t *)array + VECTOR_DATA_OFFSET, (uint8_t)length, (size_t)length);
            hosted_store(batch, VECTOR_DATA_OFFSET + (size_t)i * 8, array);
            if (i % (BLOCK_SIZE / length) == 0) hosted_store(kept, VECTOR_DATA_OFFSET + kept_count++ * 8, array);
        }
    }
    for (size_t i = 0; i < kept_count; i++) {
        const Object *array = ((Object **)kept)[VECTOR_DATA_OFFSET / 8 + i];
        for (size_t j = 0; j < array->length; j++)
            assert_int_equal(((const uint8_t *)array)[VECTOR_DATA_OFFSET + j], (uint8_t)array->length);
    }
}

static void only_arrays_that_get_filled_keep_their_large_pages(void **state) {
    (void)state;
    for (int i = 0; i < 8; i++) {
        Object *array = hosted.roots[i] = pencil_new_vector(&bytes, (int64_t)8 * MEGABYTE);
        memset((uint8_t *)array + VECTOR_DATA_OFFSET, 1, array->length);
    }
    assert_int_equal(hosted.small_page_bytes, 0);
    hosted.roots[8] = pencil_new_vector(&bytes, (int64_t)1000 * MEGABYTE);
    assert_in_range(hosted.small_page_bytes, 1000 * MEGABYTE, 1004 * MEGABYTE);
}

// Gives its size. Each parent has a child of its own, and shares another parent.
static size_t make_wide_graph(size_t count) {
    Object *all = hosted.roots[0] = pencil_new_vector(&objects, (int64_t)count);
    for (size_t i = 0; i < count; i++) {
        Object *parent = hosted_new(&pair);
        hosted_store(all, VECTOR_DATA_OFFSET + i * 8, parent);
        hosted_store(parent, FIRST, hosted_new(&pair));
        hosted_store(parent, SECOND, ((Object **)all)[VECTOR_DATA_OFFSET / 8 + i / 2]);
    }
    return object_size(all) + count * 2 * pair.base_size;
}

static void helpers_mark_all_of_a_large_heap(void **state) {
    (void)state;
    size_t size = make_wide_graph(1000000);
    for (int i = 0; i < 3; i++) {
        collect_all();
        assert_int_equal(collector.old_bytes, size);
    }
}

// Between slices, children move from parents that may not have been scanned to parents that may have been.
static void a_huge_heap_is_marked_in_slices_while_it_changes(void **state) {
    (void)state;
    enum { COUNT = 2000000 };
    size_t size = make_wide_graph(COUNT);
    Handle *garbage = watch(hosted.roots[1] = hosted_new(&pair));
    collect_all();
    hosted.roots[1] = NULL;
    hosted.tick = 20000;
    collector.old_budget = collector.old_bytes - 1;
    Object **parents = (Object **)hosted.roots[0] + VECTOR_DATA_OFFSET / 8;
    uint64_t full_count = collector.statistics.full_collection_count, slice_count = 0;
    for (; collector.statistics.full_collection_count == full_count; slice_count++) {
        for (size_t i = slice_count; i < COUNT / 2; i += 9973) {
            Object *low = parents[i], *high = parents[COUNT - 1 - i], *child = ((Object **)low)[FIRST / 8];
            hosted_store(low, FIRST, ((Object **)high)[FIRST / 8]);
            hosted_store(high, FIRST, child);
        }
        collect_young();
    }
    assert_true(slice_count > 10);
    assert_null(garbage->target);
    assert_int_equal(collector.old_bytes, size);
}

static void finalizers_run_once_and_critical_ones_last(void **state) {
    (void)state;
    Object *last = pencil_new_object(&critical), *first = pencil_new_object(&mortal);
    Object *suppressed = pencil_new_object(&mortal), *suppressed_late = pencil_new_object(&mortal);
    hosted.roots[0] = pencil_new_object(&mortal);
    pencil_suppress_finalizer(suppressed);
    collect_young();
    collect_all();
    assert_int_equal(hosted.finalized_count, 0);
    pencil_suppress_finalizer(suppressed_late);
    pencil_run_finalizers();
    collect_all();
    pencil_run_finalizers();
    assert_int_equal(hosted.finalized_count, 2);
    assert_ptr_equal(hosted.finalized[0], first);
    assert_ptr_equal(hosted.finalized[1], last);
}

static void only_a_tracking_handle_sees_an_object_await_its_finalizer(void **state) {
    (void)state;
    Object *object = pencil_new_object(&mortal), *child = hosted_new(&pair);
    hosted_store(object, FIRST, child);
    Handle *weak = watch(child), *tracking = pencil_new_handle(HANDLE_TRACKING, child, NULL);
    collect_all();
    assert_null(weak->target);
    assert_ptr_equal(tracking->target, child);
    pencil_run_finalizers();
    collect_all();
    assert_null(tracking->target);
}

static void dependents_live_as_long_as_their_keys(void **state) {
    (void)state;
    enum { COUNT = 5 };
    Object *keys[COUNT + 1];
    Handle *handles[COUNT];
    for (int i = 0; i <= COUNT; i++) keys[i] = hosted_new(&pair);
    for (int i = COUNT; i-- > 0;) handles[i] = pencil_new_handle(HANDLE_DEPENDENT, keys[i], keys[i + 1]);
    hosted_store(keys[COUNT], FIRST, keys[0]);
    Handle *strong = pencil_new_handle(HANDLE_STRONG, keys[0], NULL);
    collect_all();
    for (int i = 0; i < COUNT; i++) assert_ptr_equal(handles[i]->other, keys[i + 1]);
    assert_true(is_marked(keys[COUNT]));
    pencil_free_handle(strong);
    collect_all();
    for (int i = 0; i < COUNT; i++) assert_true(!handles[i]->target && !handles[i]->other);
}

static void a_handle_is_freed_with_its_owner(void **state) {
    (void)state;
    Handle *handle = pencil_new_handle(HANDLE_WEAK, NULL, hosted.roots[0] = hosted_new(&pair));
    collect_all();
    assert_int_equal(handle->kind, HANDLE_WEAK);
    hosted.roots[0] = NULL;
    collect_all();
    assert_int_equal(handle->kind, HANDLE_FREE);
}

static void grow_a_list_for_ever(void) {
    for (;;) {
        Object *node = hosted_new(&pair);
        hosted_store(node, FIRST, hosted.roots[0]);
        hosted.roots[0] = node;
    }
}

static void assert_exhausts_and_recovers(size_t limit) {
    assert_fails_with(FAILURE_OUT_OF_MEMORY, grow_a_list_for_ever());
    assert_in_range(collector.old_bytes, limit - BLOCK_SIZE, limit);
    assert_null(pencil_try_new_array(&bytes, MEGABYTE));
    hosted.roots[0] = NULL;
    assert_non_null(pencil_try_new_array(&bytes, (int64_t)limit - MEGABYTE));
}

static void exhausted_memory_throws(void **state) {
    (void)state;
    const size_t limit = (size_t)10 * MEGABYTE;
    hosted_start(limit, NULL);
    assert_exhausts_and_recovers(limit);
    hosted_start(SIZE_MAX, NULL);
    hosted.most_committed_bytes = limit;
    assert_exhausts_and_recovers(limit);
}

static void bad_lengths_throw(void **state) {
    (void)state;
    assert_fails_with(FAILURE_OVERFLOW, pencil_new_vector(&bytes, -1));
    assert_fails_with(FAILURE_OVERFLOW, pencil_new_vector(&bytes, (int64_t)INT32_MAX + 1));
    assert_fails_with(FAILURE_ARRAY_TOO_LONG, pencil_new_vector(&bytes, INT32_MAX));
}

static void garbage_does_not_grow_the_heap(void **state) {
    (void)state;
    for (int i = 0; i < 100000; i++) hosted.roots[i % HOSTED_ROOT_COUNT] = pencil_new_vector(&bytes, i % 20000);
    assert_in_range(heap.used_size, 0, 100 * MEGABYTE);
}

static void free_memory_is_given_back(void **state) {
    (void)state;
    pencil_new_vector(&bytes, (int64_t)500 * MEGABYTE);
    collect_all();
    assert_in_range(hosted.discarded_bytes, 400 * MEGABYTE, 500 * MEGABYTE);
}

static void stress_collects_at_its_interval(void **state) {
    (void)state;
    hosted_start(SIZE_MAX, "10");
    for (int i = 0; i < 500; i++) {
        hosted_new(&pair);
        pencil_new_vector(&bytes, (int64_t)i * 20);
    }
    assert_int_equal(collector.statistics.collection_count, 100);
}

static void stress_poisons_garbage(void **state) {
    (void)state;
    hosted_start(SIZE_MAX, "1000");
    Object *kept = hosted.roots[0] = hosted_new(&pair);
    const uint8_t *small = (uint8_t *)hosted_new(&pair), *large = (uint8_t *)pencil_new_vector(&bytes, 100000);
    collect_young();
    assert_ptr_equal(kept->type, &pair);
    assert_int_equal(small[PLAIN], POISON_BYTE);
    assert_int_equal(large[PLAIN], POISON_BYTE);
    hosted.roots[0] = NULL;
    collect_all();
    assert_int_equal(((uint8_t *)kept)[PLAIN], POISON_BYTE);
}

static void stress_finds_a_missing_barrier(void **state) {
    (void)state;
    hosted_start(SIZE_MAX, "1000");
    Object *old = hosted.roots[0] = hosted_new(&pair);
    collect_young();
    hosted_store(old, FIRST, hosted_new(&pair));
    assert_fails_with(NO_FAILURE, collect_young());
    *(Object **)((uint8_t *)old + SECOND) = hosted_new(&pair);
    assert_fails_with(ABORTED, collect_young());
}

static void allocated_bytes_are_exact(void **state) {
    (void)state;
    for (int i = 0; i < 100000; i++) hosted_new(&pair);
    assert_int_equal(pencil_allocated_bytes(), 100000 * pair.base_size);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_fits_its_class),
        cmocka_unit_test_setup(any_pointer_up_to_the_end_keeps_an_object, start),
        cmocka_unit_test_setup(a_reference_does_not_keep_the_cell_before, start),
        cmocka_unit_test_setup(a_prebuilt_object_keeps_others_only_while_it_is_reached, start),
        cmocka_unit_test_setup(a_stale_pointer_does_not_revive_garbage, start),
        cmocka_unit_test_setup(a_number_in_the_heap_keeps_nothing, start),
        cmocka_unit_test_setup(only_a_full_collection_frees_old_objects, start),
        cmocka_unit_test_setup(a_block_copy_marks_every_card, start),
        cmocka_unit_test_setup(cards_are_shared_past_four_gigabytes, start),
        cmocka_unit_test_setup(marking_outlasts_a_full_stack, start),
        cmocka_unit_test_setup(arrays_just_past_a_cell_share_their_blocks, start),
        cmocka_unit_test(a_few_survivors_do_not_hold_blocks_for_their_size),
        cmocka_unit_test_setup(only_arrays_that_get_filled_keep_their_large_pages, start),
        cmocka_unit_test_setup(helpers_mark_all_of_a_large_heap, start),
        cmocka_unit_test_setup(a_huge_heap_is_marked_in_slices_while_it_changes, start),
        cmocka_unit_test_setup(finalizers_run_once_and_critical_ones_last, start),
        cmocka_unit_test_setup(only_a_tracking_handle_sees_an_object_await_its_finalizer, start),
        cmocka_unit_test_setup(dependents_live_as_long_as_their_keys, start),
        cmocka_unit_test_setup(a_handle_is_freed_with_its_owner, start),
        cmocka_unit_test(exhausted_memory_throws),
        cmocka_unit_test_setup(bad_lengths_throw, start),
        cmocka_unit_test_setup(garbage_does_not_grow_the_heap, start),
        cmocka_unit_test_setup(free_memory_is_given_back, start),
        cmocka_unit_test(stress_collects_at_its_interval),
        cmocka_unit_test(stress_poisons_garbage),
        cmocka_unit_test(stress_finds_a_missing_barrier),
        cmocka_unit_test_setup(allocated_bytes_are_exact, start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
