// Rules for loads, stores and addresses: arithmetic moves into the operand, an INDIRECT access becomes the kind that
// says more of what it may alias, and constant data is read.
#include <string.h>

#include "ir/evaluate.h"
#include "opt/analysis/alias.h"
#include "opt/scalar/simplify.h"

static bool add_to_offset(Location *memory, int64_t count, int64_t scale) {
    enum { LARGEST_OFFSET = 1 << 28 }; // Far enough from overflow that no later sum needs a check.
    if (count < -LARGEST_OFFSET || count > LARGEST_OFFSET) return false;
    int64_t offset = memory->offset + count * scale;
    if (offset < -LARGEST_OFFSET || offset > LARGEST_OFFSET) return false;
    bool has_extent = memory->kind == LOCATION_SLOT || memory->kind == LOCATION_STATIC;
    if (has_extent && (offset < 0 || offset + location_size(memory) >
                                         (memory->kind == LOCATION_SLOT ? memory->slot->size : memory->data->size)))
        return false;
    memory->offset = (int32_t)offset;
    return true;
}

static bool simplify_index(const Values *values, Location *memory) {
    enum { LARGEST_SCALE = 8 };
    if (memory->index->kind == LOCATION_INTEGER) {
        if (!add_to_offset(memory, memory->index->integer, memory->scale)) return false;
        memory->index = NULL;
        return true;
    }
    const Instruction *definition = value_definition(values, memory->index);
    if (!definition || memory->index->storage == STORAGE_I4 || memory->kind != LOCATION_INDIRECT) return false;
    if ((definition->op != OP_ADD && definition->op != OP_SHL) || definition->sources[1]->kind != LOCATION_INTEGER ||
        definition->sources[0]->storage != STORAGE_I8)
        return false;
    int64_t constant = definition->sources[1]->integer;
    if (definition->op == OP_ADD) {
        if (!add_to_offset(memory, constant, memory->scale)) return false;
    } else {
        if (constant < 0 || constant > 3 || memory->scale << constant > LARGEST_SCALE) return false;
        memory->scale <<= constant;
    }
    memory->index = definition->sources[0];
    return true;
}

// Turns an access through a constant address into an access of that slot or static. An access into an image object that
// can change stays INDIRECT, so that it is still seen to alias that object's fields and elements.
static bool name_by_address(Location *memory) {
    const Location *address = memory->base;
    Location named = *memory;
    named.base = NULL;
    if (address->kind == LOCATION_SLOT_ADDRESS) {
        named.kind = LOCATION_SLOT;
        named.slot = address->slot;
    } else if (address->kind == LOCATION_DATA && (!address->data->type || address->data->is_constant)) {
        named.kind = LOCATION_STATIC;
        named.data = address->data;
    } else {
        return false;
    }
    if (!add_to_offset(&named, address->offset, 1)) return false;
    *memory = named;
    return true;
}

static bool lies_within_field(const Location *memory, const Field *field) {
    if (!field || memory->index || field_may_overlap(field)) return false;
    uint32_t size = field->type->storage == STORAGE_STRUCT ? field->type->size : storage_size(field->type->storage);
    int64_t start = (int64_t)memory->offset - field->offset;
    return start >= 0 && start + location_size(memory) <= size;
}

// An ELEMENT access that is not of a reference promises not to touch one. Through Unsafe.As, this access may break
// that.
static bool may_disguise_reference(const Values *values, const Location *memory, const Location *address) {
    if (memory->storage == STORAGE_REF || memory->storage == STORAGE_STRUCT || storage_is_float(memory->storage) ||
        address->scale % 8)
        return false;
    const Type *array = value_type(values, address->base).type;
    if (!array || !type_is_array(array) || array->element->storage == STORAGE_REF) return true;
    return array->element->storage == STORAGE_STRUCT && storage_is_word(memory->storage) &&
           (!array->element->has_layout || array->element->reference_offsets.count);
}

// Turns an access through the address of a field or an element into an access from its object.
static bool name_by_owner(const Values *values, Location *memory, const Location *address) {
    if (memory->index && address->index) return false;
    Location named = *memory;
    if (!add_to_offset(&named, address->offset, 1)) return false;
    named.base = address->base;
    if (address->index) {
        named.index = address->index;
        named.scale = address->scale;
    }
    if (address->kind == LOCATION_FIELD_ADDRESS) {
        if (lies_within_field(&named, address->field)) {
            named.kind = LOCATION_FIELD;
            named.field = address->field;
        }
    } else if (!memory->index && memory->offset >= 0 && memory->offset + location_size(memory) <= address->scale &&
               !may_disguise_reference(values, memory, address)) {
        named.kind = LOCATION_ELEMENT;
        named.scale = address->scale;
    }
    *memory = named;
    return true;
}

static bool absorb_sum(Location *memory, const Instruction *sum) {
    Location *base = sum->sources[0];
    Location *addend = sum->sources[1];
    if (addend->kind == LOCATION_INTEGER) {
        if (!add_to_offset(memory, addend->integer, 1)) return false;
        memory->base = base;
        return true;
    }
    if (addend->storage != STORAGE_I8) {
        base = sum->sources[1];
        addend = sum->sources[0];
    }
    if (memory->index || addend->storage != STORAGE_I8 || !location_is_variable(addend)) return false;
    memory->base = base;
    memory->index = addend;
    memory->scale = 1;
    return true;
}

static bool simplify_operand(const Values *values, Location *memory) {
    if (location_is_value(memory)) return false;
    if (memory->index && simplify_index(values, memory)) return true;
    if (memory->kind != LOCATION_INDIRECT) return false;
    const Instruction *definition = value_definition(values, memory->base);
    if (!definition) return name_by_address(memory);
    if (definition->op == OP_ADD) return absorb_sum(memory, definition);
    return definition->op == OP_MOVE && definition->sources[0]->kind >= LOCATION_FIELD_ADDRESS &&
           name_by_owner(values, memory, definition->sources[0]);
}

static Location *pointer_value(Function *function, const DataPointer *pointer) {
    if (pointer->data) return new_data_address(function, pointer->data, pointer->addend);
    if (pointer->addend) return NULL;
    return pointer->type ? new_type_handle(function, pointer->type) : new_function_address(function, pointer->method);
}

static Location *read_data(Function *function, const Data *data, int64_t offset, Storage storage) {
    uint32_t size = storage_size(storage);
    if (offset < 0 || offset + size > data->size || storage_is_vector(storage)) return NULL;
    FOR_EACH (pointer, &data->pointers) {
        if (pointer.offset >= offset + size || pointer.offset + sizeof(int64_t) <= (uint64_t)offset) continue;
        return pointer.offset == offset && storage_is_word(storage) ? pointer_value(function, &pointer) : NULL;
    }
    Location *value = new_zero(function, storage);
    int64_t bits = 0;
    if (data->bytes) memcpy(&bits, data->bytes + offset, size);
    value->integer = evaluate_stored(storage, bits);
    return value;
}

// An object in the image has been initialised, so its read-only fields have their final values.
static bool is_read_only_in(const Data *object, const Location *memory) {
    return memory->kind == LOCATION_FIELD && memory->field->is_read_only && !field_may_overlap(memory->field) &&
           object->type && type_is_assignable(object->type, memory->field->owner);
}

static bool simplify_load(Values *values, Instruction *load, const Location *memory) {
    if (memory->is_volatile || memory->index) return false;
    if (memory->kind == LOCATION_LENGTH) {
        const Instruction *allocation = value_defined_by(values, memory->base, OP_NEW_VECTOR);
        if (allocation) return become(values, load, OP_NARROW, allocation->sources[0], NULL);
    }
    bool has_data_base = memory->base && memory->base->kind == LOCATION_DATA;
    const Data *data = memory->kind == LOCATION_STATIC ? memory->data : has_data_base ? memory->base->data : NULL;
    if (!data || !(data->is_constant || memory->kind == LOCATION_LENGTH || is_read_only_in(data, memory))) return false;
    int64_t offset = (int64_t)memory->offset + (has_data_base ? memory->base->offset : 0);
    Location *value = read_data(values->function, data, offset, memory->storage);
    return value && become_value(values, load, value);
}

// A narrow store truncates by itself.
static bool simplify_store(const Values *values, Instruction *store) {
    const Instruction *definition = value_definition(values, store->sources[0]);
    if (!definition) return false;
    uint32_t size = storage_size(store->destination->storage);
    bool is_needless = (size == 1 && (definition->op == OP_EXTEND_I1 || definition->op == OP_EXTEND_U1)) ||
                       (size <= 2 && (definition->op == OP_EXTEND_I2 || definition->op == OP_EXTEND_U2));
    if (is_needless) store->sources[0] = definition->sources[0];
    return is_needless;
}

static bool simplify_address(Values *values, Instruction *move, const Location *address) {
    const Location *base = address->base;
    if (address->index || base->kind != LOCATION_DATA || !base->data->is_constant) return false;
    int64_t offset = (int64_t)base->offset + address->offset;
    return offset >= 0 && offset <= base->data->size &&
           become_value(values, move, new_data_address(values->function, base->data, (int32_t)offset));
}

// Turns a copy of a few bytes into loads and stores. All the loads come first, because the blocks may overlap. If the
// size is no multiple of a piece, the last piece overlaps the one before it.
bool simplify_block_copy(Values *values, Instruction *call) {
    enum { MOST_PIECES = 4, LARGEST_PIECE = 8 };
    const char *symbol = call->method->native_symbol;
    if (!symbol || call->source_count != 3 || call->destination || call->sources[2]->kind != LOCATION_INTEGER ||
        strcmp(symbol, "pencil_copy_bytes") != 0)
        return false;
    int64_t size = call->sources[2]->integer;
    if (size < 0 || size > (int64_t)MOST_PIECES * LARGEST_PIECE) return false;
    Storage storage = size >= 8 ? STORAGE_I8 : size >= 4 ? STORAGE_I4 : size >= 2 ? STORAGE_U2 : STORAGE_U1;
    int32_t piece = (int32_t)storage_size(storage);
    Function *function = values->function;
    Location *loaded[MOST_PIECES];
    for (int stores = 0; stores <= 1; stores++) {
        for (int32_t start = 0; start < size; start += piece) {
            int32_t offset = start + piece <= size ? start : (int32_t)size - piece;
            Location *memory = new_indirect(function, call->sources[!stores], offset, storage, NULL);
            if (stores)
                instruction_insert_before(call, new_move(function, memory, loaded[start / piece]));
            else
                loaded[start / piece] = values_emit(values, call, OP_MOVE, storage_widened(storage), memory, NULL);
        }
    }
    return become_nop(values, call);
}

bool simplify_access(Values *values, Instruction *instruction) {
    if (simplify_operand(values, instruction->destination)) return true;
    if (instruction->op == OP_CLEAR) return false;
    Location *source = instruction->sources[0];
    if (simplify_operand(values, source)) return true;
    if (instruction_is_load(instruction)) return simplify_load(values, instruction, source);
    if (source->kind >= LOCATION_FIELD_ADDRESS) return simplify_address(values, instruction, source);
    return instruction_stored(instruction) && simplify_store(values, instruction);
}
