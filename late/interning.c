// String.Intern in an open program: its strings and the literals of early and late code are one pool.
#include "frontend/import/literals.h"
#include "late/early-names.h"
#include "late/link.h"
#include "runtime/object.h"

const Object *pencil_late_intern(const Object *string, int32_t adds);

typedef struct Interning {
    const Object *string;
    bool adds;
} Interning;

static uintptr_t intern(Late *late, const void *request) {
    const Interning *interning = request;
    const Object *string = interning->string;
    const void *text = (const uint8_t *)string + STRING_DATA_OFFSET;
    Data *literal = bytes_map_get(&late->program.strings, text, string->length * sizeof(uint16_t));
    if (literal && (interning->adds || literal->is_interned)) return (uintptr_t)address_of_data(late, literal);
    if (!interning->adds) return 0;
    // The caller keeps the string alive for now. A root needs no barrier, so this store is safe during a collection.
    Data *holder = intern_at_run_time(late->frontend, text, string->length);
    *(const Object **)address_of_data(late, holder) = string;
    return (uintptr_t)string;
}

// The caller has not seen this text before, and no other thread is asking. With `adds`, this gives the literal or else
// makes the string stand for it. Without, it gives only a literal from outside the class library, or null.
const Object *pencil_late_intern(const Object *string, int32_t adds) {
    const void *text = (const uint8_t *)string + STRING_DATA_OFFSET;
    const Object *early = early_literal(text, string->length);
    if (early && (adds || is_interned_early(text, string->length))) return early;
    return (const Object *)late_request(intern, &(Interning){string, adds});
}
