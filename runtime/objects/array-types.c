#include "runtime/objects/array-types.h"

#include "abi/image.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/late-runtime.h"
#include "runtime/threading.h"

#include <string.h>

enum { POOL_SIZE = 16 << 20, BUCKET_COUNT = 256 };

typedef struct Entry {
    const struct Entry *next;
    const TypeDescriptor *type;
} Entry;

// Relative pointers reach only 2 GB, so new descriptors must lie in the program's own memory.
static _Alignas(8) uint8_t pool[POOL_SIZE];
static size_t pool_used;
static const Entry *buckets[BUCKET_COUNT];

// The caller holds the heap's lock.
static void *take(size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size > POOL_SIZE - pool_used) {
        unlock_heap();
        throw_failure(FAILURE_OUT_OF_MEMORY);
    }
    pool_used += size;
    return pool + pool_used - size;
}

static void point(Relative *field, const void *target) {
    memcpy(field, &(Relative){(Relative)((uintptr_t)target - (uintptr_t)field)}, sizeof *field);
}

// The map of a value type counts from the header of its box, and that of an array from an element.
static void describe_values(TypeDescriptor *type, const TypeDescriptor *element) {
    type->element_size = element->element_size;
    type->flags |= element->flags & (TYPE_HAS_REFERENCES | TYPE_HAS_LONG_MAP);
    if (!(element->flags & TYPE_HAS_LONG_MAP)) {
        type->references = element->references >> 1;
        return;
    }
    const ReferenceMap *boxed = long_map_of(element);
    ReferenceMap *map = take(sizeof *map + boxed->count * sizeof map->offsets[0]);
    map->count = boxed->count;
    for (uint32_t i = 0; i < map->count; i++) map->offsets[i] = boxed->offsets[i] - OBJECT_DATA_OFFSET;
    point((Relative *)&type->references, map);
}

static const TypeDescriptor *make(const TypeDescriptor *element, uint8_t rank, TypeKind kind) {
    const TypeDescriptor *pattern = relative_target(&pencil_image.array_class);
    size_t methods_size = pencil_image.array_slot_count * sizeof pattern->methods[0];
    TypeDescriptor *type = take(sizeof *type + methods_size);
    *type = (TypeDescriptor){
        .header = pattern->header,
        .base_size = VECTOR_DATA_OFFSET + (kind == TYPE_ARRAY ? rank * 2 * sizeof(int32_t) : 0),
        .element_size = sizeof(void *),
        .number = pattern->number,
        .last_subtype = pattern->number,
        .flags = TYPE_IS_MADE_AT_RUN_TIME | TYPE_IS_CONSTRUCTED | TYPE_IS_SEALED | (element->flags & TYPE_IS_OPEN),
        .kind = kind,
        .element_code = kind == TYPE_ARRAY ? ELEMENT_ARRAY : ELEMENT_VECTOR,
        .rank = rank,
    };
    point(&type->base, pattern);
    point(&type->element, element);
    memcpy(type->methods, pattern->methods, methods_size);
    if (element->kind == TYPE_VALUE) {
        describe_values(type, element);
    } else if (is_reference_type(element)) {
        type->flags |= TYPE_HAS_REFERENCES;
        type->references = 1;
    }
    return type;
}

static bool matches(const TypeDescriptor *type, const TypeDescriptor *element, int32_t rank, TypeKind kind) {
    return element_of(type) == element && type->rank == rank && type->kind == kind;
}

static const TypeDescriptor *find_in_image(const TypeDescriptor *element, int32_t rank, TypeKind kind) {
    const Relative *types = relative_target(&pencil_image.array_types);
    for (uint32_t i = 0; i < pencil_image.array_type_count; i++)
        if (matches(relative_target(&types[i]), element, rank, kind)) return relative_target(&types[i]);
    return NULL;
}

// Entries never change, so this needs no lock.
static const TypeDescriptor *find_in_bucket(const Entry **bucket, const TypeDescriptor *element, int32_t rank,
                                            TypeKind kind) {
    const Entry *entry = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
    while (entry && !matches(entry->type, element, rank, kind)) entry = entry->next;
    return entry ? entry->type : NULL;
}

const TypeDescriptor *pencil_array_type(const TypeDescriptor *element, int32_t rank, int32_t is_vector) {
    TypeKind kind = is_vector ? TYPE_VECTOR : TYPE_ARRAY;
    const Entry **bucket = &buckets[(uintptr_t)element / 8 % BUCKET_COUNT];
    const TypeDescriptor *type = find_in_bucket(bucket, element, rank, kind);
    if (type) return type;

    const TypeDescriptor *known = find_in_image(element, rank, kind);
    if (!known && late_runtime()) known = late_runtime()->array_type(element, rank, is_vector);
    lock_heap();
    type = find_in_bucket(bucket, element, rank, kind);
    if (!type) {
        type = known ? known : make(element, (uint8_t)rank, kind);
        Entry *entry = take(sizeof *entry);
        *entry = (Entry){*bucket, type};
        __atomic_store_n(bucket, entry, __ATOMIC_RELEASE);
    }
    unlock_heap();
    return type;
}
