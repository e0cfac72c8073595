// Turns what a static constructor left in the sandbox into the program's data.
#include <string.h>

#include "opt/preinit/sandbox.h"

enum { WORD_SIZE = 8 };

typedef VECTOR(Chunk *) ChunkList;

static uint32_t target_count(const Chunk *chunk) { return chunk->targets ? chunk->size / WORD_SIZE : 0; }

static int64_t word_at(const Chunk *chunk, uint32_t index) {
    int64_t bits;
    memcpy(&bits, chunk->bytes + (size_t)index * WORD_SIZE, sizeof bits);
    return bits;
}

// The statics that were used, and then the new objects that they reach.
static ChunkList list_chunks(Sandbox *sandbox) {
    ChunkList list = {0};
    FOR_EACH (chunk, &sandbox->statics)
        if (chunk->bytes) PUSH(&sandbox->arena, &list, chunk);
    FOR_EACH (chunk, &list) {
        for (uint32_t i = 0; i < target_count(chunk); i++) {
            Chunk *target = chunk->targets[i];
            if (!target) continue;
            if (target->kind == CHUNK_FRAME) give_up(sandbox, "it keeps the address of a local");
            if ((uint64_t)word_at(chunk, i) > target->size) give_up(sandbox, "it keeps an address outside an object");
            if (target->kind != CHUNK_OBJECT || target->is_listed) continue;
            target->is_listed = true;
            PUSH(&sandbox->arena, &list, target);
        }
    }
    return list;
}

static uint64_t count_zeros(const Chunk *chunk) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < chunk->size / WORD_SIZE; i++)
        if (!word_at(chunk, i) && !(chunk->targets && chunk->targets[i])) count += WORD_SIZE;
    return count;
}

// A box is not immutable: Unsafe.Unbox and calls through an interface can change it. Nor is a string that the program
// makes, as it may be a buffer for `fixed` or for native code.
static bool is_immutable(const Sandbox *sandbox, const Chunk *object) {
    const Type *type = object->type;
    if (type == type->program->string_type) return sandbox->type->startup->constructor->flags & METHOD_IS_FRAMEWORK;
    if (type->flags & TYPE_IS_DELEGATE) return true;
    if (type->kind == TYPE_VECTOR) return object->size == VECTOR_DATA_OFFSET;
    if (type->kind != TYPE_CLASS) return false;
    for (; type; type = type->base)
        FOR_EACH (field, &type->fields)
            if (!field->is_read_only) return false;
    return true;
}

static void add_object(Sandbox *sandbox, Chunk *object, const char *owner, uint32_t number) {
    Program *program = sandbox->program;
    const char *name = arena_format(&program->arena, "%s.object%u", owner, number);
    bool is_string = object->type == program->string_type;
    uint32_t size = is_string ? object->size : (uint32_t)align_up(object->size, WORD_SIZE);
    Data *data = object->data = program_add_data(program, name, size, WORD_SIZE);
    const Type *holder = type_is_array(object->type) ? object->type->element : object->type;
    bool holds_references =
        holder->reference_offsets.count || (holder != object->type && holder->storage == STORAGE_REF);
    data->type = object->type;
    data->is_constant = is_immutable(sandbox, object);
    // All that the object points at now is in the image, so the collector needs to scan it only if it can change.
    data->is_root = holds_references && !data->is_constant;
}

static void write_contents(Arena *arena, const Chunk *chunk) {
    Data *data = chunk->data;
    data->bytes = arena_allocate(arena, data->size);
    memcpy(data->bytes, chunk->bytes, chunk->size);
    data->pointers.count = 0;
    for (uint32_t i = 0; i < target_count(chunk); i++) {
        const Chunk *target = chunk->targets[i];
        if (!target) continue;
        PUSH(arena, &data->pointers,
             (DataPointer){i * WORD_SIZE, (int32_t)word_at(chunk, i), target->data, target->described, target->method});
        memset(data->bytes + (size_t)i * WORD_SIZE, 0, WORD_SIZE);
    }
    if (!data->field || !data->field->is_read_only) return;
    data->is_constant = true;
    data->is_root = false;
}

void write_image(Sandbox *sandbox, uint64_t most_bytes, uint64_t most_zeros) {
    ChunkList list = list_chunks(sandbox);
    uint64_t byte_count = 0;
    uint64_t zero_count = 0;
    FOR_EACH (chunk, &list) {
        byte_count += chunk->size;
        zero_count += count_zeros(chunk);
    }
    if (byte_count > most_bytes || zero_count > most_zeros)
        give_up(sandbox, "what it makes would add %lu bytes to the executable", byte_count);
    if (sandbox->obstacle) return;
    const char *owner = type_name(&sandbox->arena, sandbox->type);
    uint32_t count = 0;
    FOR_EACH (chunk, &list)
        if (chunk->kind == CHUNK_OBJECT) add_object(sandbox, chunk, owner, ++count);
    FOR_EACH (chunk, &list) write_contents(&sandbox->program->arena, chunk);
}
