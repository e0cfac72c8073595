// The sandbox's chunks, and the rules for what may be read and written.
#include <string.h>

#include "ir/evaluate.h"
#include "opt/preinit/sandbox.h"

enum { WORD_SIZE = 8, BYTES_PER_STEP = 64, LENGTH_END = LENGTH_OFFSET + sizeof(int32_t) };

void give_up(Sandbox *sandbox, const char *format, ...) {
    if (sandbox->obstacle) return;
    va_list arguments;
    va_start(arguments, format);
    sandbox->obstacle = arena_vformat(&sandbox->arena, format, arguments);
    va_end(arguments);
}

void spend_steps(Sandbox *sandbox, uint64_t count) {
    sandbox->steps_left -= (int64_t)count;
    if (sandbox->steps_left < 0) give_up(sandbox, "it takes too many steps");
}

static bool spend_bytes(Sandbox *sandbox, uint64_t size_in_bytes) {
    if (size_in_bytes > (uint64_t)sandbox->bytes_left) give_up(sandbox, "it needs too much memory");
    if (sandbox->obstacle) return false;
    sandbox->bytes_left -= (int64_t)size_in_bytes;
    return true;
}

static Chunk *chunk_for(Sandbox *sandbox, const void *key, Chunk contents) {
    Chunk *chunk = map_get(&sandbox->chunks, (uintptr_t)key);
    if (chunk) return chunk;
    chunk = arena_copy(&sandbox->arena, &contents, sizeof contents);
    map_put(&sandbox->arena, &sandbox->chunks, (uintptr_t)key, chunk);
    if (chunk->kind == CHUNK_OWN_STATIC) PUSH(&sandbox->arena, &sandbox->statics, chunk);
    return chunk;
}

Word pointer_to_data(Sandbox *sandbox, Data *data, int64_t offset) {
    bool is_own = data->field && data->field->owner == sandbox->type && !data->is_constant;
    Chunk contents = {is_own ? CHUNK_OWN_STATIC : CHUNK_DATA, data->size, .type = data->type, .data = data};
    return (Word){offset, chunk_for(sandbox, data, contents)};
}

Word address_of_descriptor(Sandbox *sandbox, Type *type) {
    Chunk contents = {CHUNK_DESCRIPTOR, sizeof(TypeDescriptor), .type = sandbox->program->runtime_type,
                      .described = type};
    return (Word){0, chunk_for(sandbox, type, contents)};
}

Word address_of_code(Sandbox *sandbox, Method *method) {
    return (Word){0, chunk_for(sandbox, method, (Chunk){CHUNK_CODE, .method = method})};
}

static void put_address(Sandbox *sandbox, Chunk *chunk, uint64_t offset, Word address) {
    if (!chunk->targets) chunk->targets = NEW_ARRAY(&sandbox->arena, Chunk *, chunk->size / WORD_SIZE + 1);
    chunk->targets[offset / WORD_SIZE] = address.target;
    memcpy(chunk->bytes + offset, &address.bits, WORD_SIZE);
}

static Word allocate(Sandbox *sandbox, ChunkKind kind, uint64_t size_in_bytes) {
    if (!spend_bytes(sandbox, size_in_bytes) || !spend_bytes(sandbox, sizeof(Chunk))) return (Word){0};
    Chunk *chunk = NEW(&sandbox->arena, Chunk);
    *chunk = (Chunk){kind, (uint32_t)size_in_bytes, .bytes = arena_allocate(&sandbox->arena, size_in_bytes + 1)};
    return (Word){0, chunk};
}

Word allocate_frame_chunk(Sandbox *sandbox, uint64_t size_in_bytes) {
    return allocate(sandbox, CHUNK_FRAME, size_in_bytes);
}

static bool has_length(const Type *type) { return type_is_array(type) || type == type->program->string_type; }

static uint32_t variable_size(const Type *type) {
    return type->storage == STORAGE_STRUCT ? type->size : storage_size(type->storage);
}

// As in TypeDescriptor.
static uint32_t base_size(const Type *type) {
    if (type->kind == TYPE_ARRAY) return VECTOR_DATA_OFFSET + type->rank * 2 * (uint32_t)sizeof(int32_t);
    if (type->kind == TYPE_VECTOR) return VECTOR_DATA_OFFSET;
    return has_length(type) ? STRING_DATA_OFFSET + (uint32_t)sizeof(uint16_t) : type->instance_size;
}

static uint32_t element_size(const Type *type) {
    if (type_is_array(type)) return variable_size(type->element);
    if (has_length(type)) return sizeof(uint16_t);
    return type->kind == TYPE_VALUE ? variable_size(type) : 0;
}

static void lay_out_with_element(Type *type) {
    type_lay_out(type);
    if (type_is_array(type) && type->element->storage == STORAGE_STRUCT) type_lay_out(type->element);
}

Word allocate_object(Sandbox *sandbox, Type *type, int64_t length) {
    lay_out_with_element(type);
    if (type->flags & TYPE_HAS_FINALIZER)
        give_up(sandbox, "it makes a %s, which has a finalizer", type_name(&sandbox->arena, type));
    if (!has_length(type)) length = 0;
    if (length < 0 || length > INT32_MAX || base_size(type) < LENGTH_END) give_up(sandbox, "it throws an exception");
    Word object = allocate(sandbox, CHUNK_OBJECT, base_size(type) + (uint64_t)length * element_size(type));
    if (!object.target) return object;
    object.target->type = type;
    put_address(sandbox, object.target, 0, address_of_descriptor(sandbox, type));
    memcpy(object.target->bytes + LENGTH_OFFSET, &(int32_t){(int32_t)length}, sizeof(int32_t));
    return object;
}

Type *type_of_object(Sandbox *sandbox, Word object) {
    if (object.target && object.target->type && !object.bits) return object.target->type;
    give_up(sandbox, "it takes something for an object that is none");
    return NULL;
}

static void fill_in_data(Sandbox *sandbox, Chunk *chunk) {
    const Data *data = chunk->data;
    if (chunk->kind == CHUNK_DATA && data->bytes && !data->pointers.count) {
        chunk->bytes = data->bytes;
        return;
    }
    if (!spend_bytes(sandbox, data->size)) return;
    chunk->bytes = arena_allocate(&sandbox->arena, data->size + 1);
    if (data->bytes) memcpy(chunk->bytes, data->bytes, data->size);
    FOR_EACH (pointer, &data->pointers) {
        Word address = pointer.data   ? pointer_to_data(sandbox, pointer.data, 0)
                       : pointer.type ? address_of_descriptor(sandbox, pointer.type)
                                      : address_of_code(sandbox, pointer.method);
        address.bits = pointer.addend;
        if (pointer.offset % WORD_SIZE || (uint64_t)pointer.offset + WORD_SIZE > data->size)
            give_up(sandbox, "it uses an address that is not aligned");
        else
            put_address(sandbox, chunk, pointer.offset, address);
    }
}

// Reachability may yet set TYPE_IS_CONSTRUCTED, but the stubs read that only to throw.
static void fill_in_descriptor(Sandbox *sandbox, Chunk *chunk) {
    Type *type = chunk->described;
    if ((type->flags & TYPE_IS_OPEN) || !chunk->type) {
        give_up(sandbox, "it looks into the type %s", type_name(&sandbox->arena, type));
        return;
    }
    lay_out_with_element(type);
    const Type *holder = type_is_array(type) ? type->element : type;
    bool has_references = holder->reference_offsets.count || (holder != type && holder->storage == STORAGE_REF);
    TypeDescriptor descriptor = {
        .base_size = base_size(type),
        .element_size = element_size(type),
        .flags = descriptor_flags(type) | (has_references ? TYPE_HAS_REFERENCES : 0),
        .kind = (uint8_t)type->kind,
        .element_code = type->element_code,
        .rank = type->rank,
        .argument_count = (uint8_t)type->arguments.count,
    };
    chunk->bytes = arena_copy(&sandbox->arena, &descriptor, sizeof descriptor);
    put_address(sandbox, chunk, 0, address_of_descriptor(sandbox, chunk->type));
}

static bool lies_within(uint64_t start, uint64_t end, uint64_t first, uint64_t limit) {
    return start >= first && end <= limit;
}

// The rest of a descriptor is not known until the back end fills it in.
static bool is_known_in_descriptor(uint64_t start, uint64_t end) {
    return end <= offsetof(TypeDescriptor, references) ||
           lies_within(start, end, offsetof(TypeDescriptor, base_size), offsetof(TypeDescriptor, number)) ||
           lies_within(start, end, offsetof(TypeDescriptor, flags), offsetof(TypeDescriptor, base));
}

static bool never_changes(const Data *data, uint64_t start, uint64_t end) {
    if (data->is_constant) return true;
    if (!data->type) return false;
    if (has_length(data->type) && end <= LENGTH_END) return true;
    if (end <= (type_is_array(data->type) ? base_size(data->type) : OBJECT_DATA_OFFSET)) return true;
    for (const Type *type = data->type; type && type->kind == TYPE_CLASS && !type->has_overlap; type = type->base)
        FOR_EACH (field, &type->fields)
            if (lies_within(start, end, field->offset, field->offset + variable_size(field->type)))
                return field->is_read_only;
    return false;
}

static const char *name_of(Sandbox *sandbox, const Chunk *chunk) {
    if (chunk->data && chunk->data->field) return chunk->data->name;
    if (!chunk->type) return "static data";
    return arena_format(&sandbox->arena, "another type's %s", type_name(&sandbox->arena, chunk->type));
}

static Chunk *chunk_at(Sandbox *sandbox, Word address, uint64_t size) {
    Chunk *chunk = address.target;
    if (!chunk) {
        give_up(sandbox, address.bits >= 0 && address.bits < UINT16_MAX ? "it throws an exception"
                                                                        : "it uses a number as an address");
    } else if ((uint64_t)address.bits > chunk->size || size > chunk->size - (uint64_t)address.bits) {
        give_up(sandbox, "it reaches outside an object");
    } else if (!chunk->bytes) {
        if (chunk->data) fill_in_data(sandbox, chunk);
        if (chunk->described) fill_in_descriptor(sandbox, chunk);
    }
    return sandbox->obstacle || !chunk->bytes ? NULL : chunk;
}

static Chunk *readable_chunk(Sandbox *sandbox, Word address, uint64_t size) {
    Chunk *chunk = chunk_at(sandbox, address, size);
    if (!chunk) return NULL;
    uint64_t start = (uint64_t)address.bits;
    if (chunk->kind == CHUNK_DATA && !never_changes(chunk->data, start, start + size))
        give_up(sandbox, "it reads %s, which can change", name_of(sandbox, chunk));
    if (chunk->kind == CHUNK_DESCRIPTOR && !is_known_in_descriptor(start, start + size))
        give_up(sandbox, "it looks into the type %s", type_name(&sandbox->arena, chunk->described));
    return sandbox->obstacle ? NULL : chunk;
}

static bool splits_address(const Chunk *chunk, uint64_t offset) {
    return offset % WORD_SIZE && chunk->targets && chunk->targets[offset / WORD_SIZE];
}

// The caller replaces all of the bytes.
static Chunk *writable_chunk(Sandbox *sandbox, Word address, uint64_t size) {
    Chunk *chunk = chunk_at(sandbox, address, size);
    if (!chunk) return NULL;
    uint64_t start = (uint64_t)address.bits;
    if (chunk->kind >= CHUNK_DATA)
        give_up(sandbox, "it writes %s", name_of(sandbox, chunk));
    else if (chunk->type && start < (has_length(chunk->type) ? LENGTH_END : OBJECT_DATA_OFFSET))
        give_up(sandbox, "it writes the header of an object");
    else if (splits_address(chunk, start) || splits_address(chunk, start + size))
        give_up(sandbox, "it turns an address into a number");
    return sandbox->obstacle ? NULL : chunk;
}

static void forget_addresses(Chunk *chunk, uint64_t start, uint64_t size) {
    for (uint64_t word = start / WORD_SIZE; chunk->targets && word * WORD_SIZE < start + size; word++)
        chunk->targets[word] = NULL;
}

static bool holds_address(const Chunk *chunk, uint64_t start, uint64_t size) {
    for (uint64_t word = start / WORD_SIZE; chunk->targets && word * WORD_SIZE < start + size; word++)
        if (chunk->targets[word]) return true;
    return false;
}

Word load_word(Sandbox *sandbox, Word address, Storage storage) {
    uint32_t size = storage_size(storage);
    const Chunk *chunk = readable_chunk(sandbox, address, size);
    Word value = {0};
    if (!chunk) return value;
    uint64_t start = (uint64_t)address.bits;
    memcpy(&value.bits, chunk->bytes + start, size);
    value.bits = evaluate_stored(storage, value.bits);
    if (!holds_address(chunk, start, size)) return value;
    if (start % WORD_SIZE || !storage_is_word(storage)) give_up(sandbox, "it turns an address into a number");
    value.target = chunk->targets[start / WORD_SIZE];
    return value;
}

static bool is_movable(const Chunk *chunk) { return chunk->type && chunk->kind != CHUNK_DESCRIPTOR; }

void store_word(Sandbox *sandbox, Word address, Storage storage, Word value) {
    uint32_t size = storage_size(storage);
    Chunk *chunk = writable_chunk(sandbox, address, size);
    if (!chunk) return;
    uint64_t start = (uint64_t)address.bits;
    if (!value.target) {
        forget_addresses(chunk, start, size);
        memcpy(chunk->bytes + start, &value.bits, size);
    } else if (start % WORD_SIZE || !storage_is_word(storage) ||
               (storage != STORAGE_REF && chunk->kind != CHUNK_FRAME && is_movable(value.target))) {
        give_up(sandbox, "it turns an address into a number");
    } else {
        put_address(sandbox, chunk, start, value);
    }
}

void copy_block(Sandbox *sandbox, Word to, Word from, uint64_t size_in_bytes) {
    if (!size_in_bytes) return;
    const Chunk *source = readable_chunk(sandbox, from, size_in_bytes);
    Chunk *target = writable_chunk(sandbox, to, size_in_bytes);
    if (!source || !target) return;
    spend_steps(sandbox, size_in_bytes / BYTES_PER_STEP);
    uint64_t source_start = (uint64_t)from.bits;
    uint64_t start = (uint64_t)to.bits;
    if (!holds_address(source, source_start, size_in_bytes)) {
        forget_addresses(target, start, size_in_bytes);
    } else if ((source_start | start | size_in_bytes) % WORD_SIZE) {
        give_up(sandbox, "it turns an address into a number");
    } else {
        if (!target->targets) target->targets = NEW_ARRAY(&sandbox->arena, Chunk *, target->size / WORD_SIZE + 1);
        memmove((void *)(target->targets + start / WORD_SIZE), (void *)(source->targets + source_start / WORD_SIZE),
                size_in_bytes / WORD_SIZE * sizeof(Chunk *));
    }
    memmove(target->bytes + start, source->bytes + source_start, size_in_bytes);
}

void fill_block(Sandbox *sandbox, Word to, uint8_t value, uint64_t size_in_bytes) {
    Chunk *chunk = size_in_bytes ? writable_chunk(sandbox, to, size_in_bytes) : NULL;
    if (!chunk) return;
    spend_steps(sandbox, size_in_bytes / BYTES_PER_STEP);
    forget_addresses(chunk, (uint64_t)to.bits, size_in_bytes);
    memset(chunk->bytes + to.bits, value, size_in_bytes);
}

const uint8_t *read_block(Sandbox *sandbox, Word from, uint64_t size_in_bytes) {
    if (!size_in_bytes) return (const uint8_t *)"";
    const Chunk *chunk = readable_chunk(sandbox, from, size_in_bytes);
    if (!chunk) return NULL;
    spend_steps(sandbox, size_in_bytes / BYTES_PER_STEP);
    if (holds_address(chunk, (uint64_t)from.bits, size_in_bytes)) give_up(sandbox, "it turns an address into a number");
    return sandbox->obstacle ? NULL : chunk->bytes + from.bits;
}
