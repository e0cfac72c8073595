#include "opt/preinit/sandbox-vectors.h"

#include <string.h>

#include "ir/vector-evaluate.h"

// Programs use vectors to copy memory that may hold addresses, so this copies to a chunk, which keeps track of those.
Word load_vector(Sandbox *sandbox, Word address, Storage storage) {
    Word vector = allocate_frame_chunk(sandbox, storage_size(storage));
    if (vector.target) copy_block(sandbox, vector, address, storage_size(storage));
    return vector;
}

void store_vector(Sandbox *sandbox, Word address, Storage storage, Word vector) {
    if (vector.target) copy_block(sandbox, address, vector, storage_size(storage));
    for (uint32_t offset = 0; !vector.target && offset < storage_size(storage); offset += sizeof(int64_t))
        store_word(sandbox, (Word){(int64_t)((uint64_t)address.bits + offset), address.target}, STORAGE_I8, vector);
}

static VectorBits bits_of(Sandbox *sandbox, Word value, Storage storage) {
    VectorBits bits = constant_bits(&(Location){.storage = storage, .integer = value.bits});
    if (!value.target) return bits;
    if (!storage_is_vector(storage)) give_up(sandbox, "it turns an address into a number");
    const uint8_t *bytes = read_block(sandbox, value, storage_size(storage));
    if (bytes) memcpy(&bits, bytes, storage_size(storage));
    return bits;
}

Word compute_vector(Sandbox *sandbox, const Instruction *instruction, const Word *sources) {
    VectorBits bits[MOST_VECTOR_SOURCES];
    for (uint32_t i = 0; i < instruction->source_count; i++)
        bits[i] = bits_of(sandbox, sources[i], instruction->sources[i]->storage);
    VectorBits result;
    if (!evaluate_vector(instruction, bits, &result)) {
        give_up(sandbox, "it needs the instruction %s", opcode_name(instruction->op));
        return (Word){0};
    }
    Storage storage = instruction->destination->storage;
    if (!storage_is_vector(storage)) return (Word){(int64_t)result.words[0], NULL};
    Word vector = allocate_frame_chunk(sandbox, storage_size(storage));
    if (vector.target) memcpy(vector.target->bytes, &result, storage_size(storage));
    return vector;
}
