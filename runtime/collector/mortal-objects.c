#include "runtime/collector/mortal-objects.h"

#include "abi/image.h"

#include <string.h>

// An object's link is zero until it is marked. After that it leads to the next that waits: one more than its index.
enum { END_OF_LIST = INT32_MAX };

MortalObjects mortal_objects;

static uint32_t *links(void) { return (uint32_t *)relative_target(&pencil_image.mortal_links); }

static Object *object_at(uint32_t index) {
    return (Object *)relative_target((const Relative *)relative_target(&pencil_image.mortal_objects) + index);
}

static uint32_t index_of(uintptr_t address) {
    uint32_t first = 0;
    for (uint32_t count = pencil_image.mortal_count; count > 1; count -= count / 2)
        if ((uintptr_t)object_at(first + count / 2) <= address) first += count / 2;
    return first;
}

void mortal_objects_trace(bool is_traced) {
    uintptr_t end = (uintptr_t)relative_target(&pencil_image.roots);
    mortal_objects.start = pencil_image.mortal_count ? (uintptr_t)object_at(0) : end;
    mortal_objects.traced_size = is_traced ? end - mortal_objects.start : 0;
}

const void *start_of_roots(void) { return (const void *)(mortal_objects.start + mortal_objects.traced_size); }

void mortal_objects_forget(void) {
    mortal_objects.waiting = END_OF_LIST;
    if (pencil_image.mortal_count) memset(links(), 0, pencil_image.mortal_count * sizeof(uint32_t));
}

static void enqueue_mortal(uint32_t index) {
    links()[index] = __atomic_exchange_n(&mortal_objects.waiting, index + 1, __ATOMIC_RELAXED);
}

void requeue_marked_mortals(void) {
    mortal_objects.waiting = END_OF_LIST;
    for (uint32_t i = 0; i < pencil_image.mortal_count; i++)
        if (links()[i]) enqueue_mortal(i);
}

void mark_mortal(uintptr_t address) {
    uint32_t index = index_of(address);
    if (!links()[index] && __sync_bool_compare_and_swap(&links()[index], 0, END_OF_LIST)) enqueue_mortal(index);
}

bool is_mortal_marked(uintptr_t address) { return links()[index_of(address)]; }

const Object *next_mortal_to_scan(void) {
    if (!mortal_objects.traced_size || mortal_objects.waiting == END_OF_LIST) return NULL;
    uint32_t index = mortal_objects.waiting - 1;
    mortal_objects.waiting = links()[index];
    return object_at(index);
}

void empty_dead_mortals(void) {
    for (uint32_t i = 0; i < pencil_image.mortal_count; i++) {
        Object *object = object_at(i);
        size_t header_size = is_array_type(object->type) ? object->type->base_size : OBJECT_DATA_OFFSET;
        if (!links()[i]) memset((uint8_t *)object + header_size, 0, object_size(object) - header_size);
    }
}
