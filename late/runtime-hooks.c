// Also answers what the runtime and the stubs ask about types: casts, array types, and room for objects.
#include "late/runtime-hooks.h"

#include "frontend/load/types.h"
#include "late/link.h"
#include "late/memory.h"
#include "late/pair-table.h"
#include "runtime/object.h"

void pencil_late_prepare_type(const TypeDescriptor *descriptor);

typedef struct Cast {
    const TypeDescriptor *from, *to;
} Cast;

typedef struct ArrayShape {
    const TypeDescriptor *element;
    uint32_t rank;
    bool is_vector;
} ArrayShape;

static const bool answers[] = {false, true};
static PairTable *casts = EMPTY_PAIR_TABLE; // One of `answers`, by both descriptors.

static uint64_t key_of(Cast cast) { return pair_key(cast.from, (uint32_t)(uintptr_t)cast.to); }

static uintptr_t decide_cast(Late *late, const void *request) {
    const Cast *cast = request;
    bool holds = type_is_assignable(type_of_descriptor(late, cast->from), type_of_descriptor(late, cast->to));
    if (!late_has_failed(late) && !pair_table_find(&casts, key_of(*cast)))
        pair_table_add(late->arena, &casts, key_of(*cast), &answers[holds]);
    return holds;
}

static int32_t is_assignable(const TypeDescriptor *from, const TypeDescriptor *to) {
    if (to->kind == TYPE_CLASS && !(to->flags & TYPE_IS_VARIANT)) return is_object_type(to) || derives_from(from, to);
    const bool *known = pair_table_find(&casts, key_of((Cast){from, to}));
    return known ? *known : (int32_t)late_request(decide_cast, &(Cast){from, to});
}

static uintptr_t make_array_type(Late *late, const void *request) {
    const ArrayShape *shape = request;
    Type *element = type_of_descriptor(late, shape->element);
    Type *type =
        shape->is_vector ? vector_type(late->frontend, element) : array_type(late->frontend, element, shape->rank);
    const TypeDescriptor *descriptor = descriptor_of_type(late, type);
    const Problem *problem = type_source(type)->problem;
    return problem ? late_fail_for(late, problem) : (uintptr_t)descriptor;
}

static const TypeDescriptor *find_array_type(const TypeDescriptor *element, int32_t rank, int32_t is_vector) {
    return (const TypeDescriptor *)late_request(make_array_type, &(ArrayShape){element, (uint32_t)rank, is_vector});
}

static uintptr_t prepare_type(Late *late, const void *descriptor) {
    Type *type = type_of_descriptor(late, descriptor);
    if (descriptor_of_type(late, type)->flags & TYPE_IS_CONSTRUCTED) return 0;
    if (type_source(type)->problem) return late_fail_for(late, type_source(type)->problem);
    const char *message = arena_format(&late->scratch, "%s can have no objects.", type_name(&late->scratch, type));
    return late_fail(late, FAILS_AS_NOT_SUPPORTED, NULL, message);
}

void pencil_late_prepare_type(const TypeDescriptor *descriptor) { late_request(prepare_type, descriptor); }

LateRuntime pencil_late_runtime = {.reserve_memory = late_reserve_memory,
                                   .function_at = late_function_at,
                                   .is_assignable = is_assignable,
                                   .array_type = find_array_type};
