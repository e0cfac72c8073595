// The functions of the runtime that touch nothing but their arguments. The C library's mathematics is not among them:
// the machine that runs the program may round otherwise.
#include <string.h>

#include "opt/preinit/sandbox.h"

static Word copy_bytes(Sandbox *sandbox, const Word *arguments) {
    copy_block(sandbox, arguments[0], arguments[1], (uint64_t)arguments[2].bits);
    return (Word){0};
}

static Word clear_bytes(Sandbox *sandbox, const Word *arguments) {
    fill_block(sandbox, arguments[0], 0, (uint64_t)arguments[1].bits);
    return (Word){0};
}

static Word fill_bytes(Sandbox *sandbox, const Word *arguments) {
    fill_block(sandbox, arguments[0], (uint8_t)arguments[1].bits, (uint64_t)arguments[2].bits);
    return (Word){0};
}

// Of two blocks that differ, the stubs use only the sign.
static Word compare_bytes(Sandbox *sandbox, const Word *arguments) {
    uint64_t size = (uint64_t)arguments[2].bits;
    const uint8_t *a = read_block(sandbox, arguments[0], size);
    const uint8_t *b = read_block(sandbox, arguments[1], size);
    int order = a && b ? memcmp(a, b, size) : 0;
    return (Word){.bits = (order > 0) - (order < 0)};
}

static Word find_element(Sandbox *sandbox, const Word *arguments, uint64_t element_size) {
    uint64_t length = (uint32_t)arguments[2].bits;
    const uint8_t *bytes = read_block(sandbox, arguments[0], length * element_size);
    for (uint64_t i = 0; bytes && i < length; i++)
        if (memcmp(bytes + i * element_size, &arguments[1].bits, element_size) == 0) return (Word){.bits = (int64_t)i};
    return (Word){.bits = -1};
}

static Word find_byte(Sandbox *sandbox, const Word *arguments) { return find_element(sandbox, arguments, 1); }
static Word find_char(Sandbox *sandbox, const Word *arguments) { return find_element(sandbox, arguments, 2); }

static Type *described_type(Sandbox *sandbox, Word descriptor) {
    Type *type = descriptor.target && !descriptor.bits ? descriptor.target->described : NULL;
    if (type && !(type->flags & TYPE_IS_OPEN)) return type;
    give_up(sandbox, "it takes something for a type that is none");
    return NULL;
}

static Word new_array(Sandbox *sandbox, const Word *arguments) {
    Type *type = described_type(sandbox, arguments[0]);
    return type ? allocate_object(sandbox, type, arguments[1].bits) : (Word){0};
}

static Word is_assignable(Sandbox *sandbox, const Word *arguments) {
    Type *from = described_type(sandbox, arguments[0]);
    Type *to = described_type(sandbox, arguments[1]);
    return (Word){.bits = from && to && type_is_assignable(from, to)};
}

static Word clone(Sandbox *sandbox, const Word *arguments) {
    Type *type = type_of_object(sandbox, arguments[0]);
    if (type && (type == sandbox->program->string_type || arguments[0].target->described))
        give_up(sandbox, "it clones a %s", type_name(&sandbox->arena, type));
    if (sandbox->obstacle) return (Word){0};
    Chunk *original = arguments[0].target;
    bool is_array = type_is_array(type);
    int64_t length = is_array ? load_word(sandbox, (Word){LENGTH_OFFSET, original}, STORAGE_I4).bits : 0;
    Word copy = allocate_object(sandbox, type, length);
    int64_t start = is_array ? VECTOR_DATA_OFFSET : OBJECT_DATA_OFFSET;
    if (copy.target)
        copy_block(sandbox, (Word){start, copy.target}, (Word){start, original}, copy.target->size - (uint64_t)start);
    return copy;
}

typedef struct Native {
    const char *symbol;
    const char *parameters; // A letter for each: an address, or a number.
    Word (*run)(Sandbox *sandbox, const Word *arguments);
} Native;

static const Native natives[] = {
    {"pencil_copy_bytes", "aan", copy_bytes},
    {"pencil_copy_references", "aan", copy_bytes},
    {"pencil_clear_bytes", "an", clear_bytes},
    {"pencil_fill_bytes", "ann", fill_bytes},
    {"pencil_compare_bytes", "aan", compare_bytes},
    {"pencil_find_byte", "ann", find_byte},
    {"pencil_find_char", "ann", find_char},
    {"pencil_new_vector", "an", new_array},
    {"pencil_new_array", "an", new_array},
    {"pencil_is_assignable", "aa", is_assignable},
    {"pencil_clone", "a", clone},
};

static bool accepts(const Native *native, const Word *arguments, uint32_t count) {
    if (strlen(native->parameters) != count) return false;
    for (uint32_t i = 0; i < count; i++)
        if (native->parameters[i] == 'n' && arguments[i].target) return false;
    return true;
}

Word call_native(Sandbox *sandbox, const Method *method, const Word *arguments, uint32_t count) {
    for (const Native *native = natives; native < natives + COUNT_OF(natives); native++)
        if (strcmp(native->symbol, method->native_symbol) == 0 && accepts(native, arguments, count))
            return native->run(sandbox, arguments);
    give_up(sandbox, "it calls %s, which is native code", method_name(&sandbox->arena, method));
    return (Word){0};
}
