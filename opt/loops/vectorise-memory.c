// The loads and stores of a vector loop, and the guards that let them run ahead of each other.
#include "opt/loops/vectoriser.h"

static bool has_stride(Stride stride, int64_t amount) { return stride.is_known && stride.amount == amount; }
static bool is_consecutive(const Access *access) { return has_stride(access->stride, location_size(access->memory)); }

static Access add_access(Vectoriser *vectoriser, const Location *memory, bool is_store) {
    Stride none = {true, true, 0};
    Stride base = memory->base ? stride_of(vectoriser, memory->base) : none;
    Stride index = memory->index ? stride_of(vectoriser, memory->index) : none;
    bool is_number = memory->storage <= STORAGE_R8 && location_size(memory) <= vectoriser->mask_size;
    if (!is_number || memory->is_volatile || !base.is_known || !index.is_steady || (!index.is_known && base.amount) ||
        memory->scale > UINT8_MAX)
        refuse(vectoriser);
    Access access = {memory, {true, index.is_known, base.amount + index.amount * memory->scale}, is_store};
    PUSH(vectoriser->loops->scratch, &vectoriser->accesses, access);
    return access;
}

// A widened access covers several elements, so it becomes INDIRECT and may alias anything.
static Location *place_in_first_lane(Vectoriser *vectoriser, const Location *memory, Storage storage) {
    Location *place = new_location(vectoriser->body.function, *memory);
    place->storage = storage;
    place->field = NULL;
    place->base = value_in_first_lane(vectoriser, memory->base);
    place->index = value_in_first_lane(vectoriser, memory->index);
    if (place->base) place->kind = LOCATION_INDIRECT;
    return place;
}

// The index of a round that does not make the access may be negative.
static Location *address_of(const VectorBuilder *builder, const Location *memory, Location *base, Location *index) {
    Function *function = builder->function;
    if (memory->kind == LOCATION_SLOT) base = new_slot_address(function, memory->slot, 0);
    if (memory->kind == LOCATION_STATIC) base = new_data_address(function, memory->data, 0);
    if (index) {
        if (index->storage == STORAGE_I4) index = BUILD(builder, OP_EXTEND_I4, STORAGE_I8, index);
        index = BUILD(builder, OP_MUL, STORAGE_I8, index, new_integer(function, STORAGE_I8, memory->scale));
        base = BUILD(builder, OP_ADD, STORAGE_BYREF, base, index);
    }
    return BUILD(builder, OP_ADD, STORAGE_BYREF, base, new_integer(function, STORAGE_I8, memory->offset));
}

static Location *address_in_first_lane(Vectoriser *vectoriser, const Location *memory) {
    const Location *place = place_in_first_lane(vectoriser, memory, memory->storage);
    return address_of(&vectoriser->body, memory, place->base, place->index);
}

static Storage storage_of_size(uint32_t size) {
    return size == 4 ? STORAGE_R4 : size == 8 ? STORAGE_R8 : size == 16 ? STORAGE_V16 : STORAGE_V32;
}

static Location *load_consecutive(Vectoriser *vectoriser, const Location *memory, Storage storage, Lane lane) {
    uint32_t size = location_size(memory);
    Storage loaded = storage_of_size(size * vectoriser->lane_count);
    Location *vector = BUILD(&vectoriser->body, OP_MOVE, loaded, place_in_first_lane(vectoriser, memory, loaded));
    if (size == lane_size(lane)) return vector;
    Lane from = integer_lane(size, memory->storage == STORAGE_U1 || memory->storage == STORAGE_U2);
    return BUILD(&vectoriser->body, find_vector_opcode(lane == LANE_I2 ? VECTOR_TO_INT16 : VECTOR_TO_INT32, from),
                 storage, vector);
}

static Location *load_one_by_one(Vectoriser *vectoriser, const Access *access, Storage storage, Lane lane) {
    const VectorBuilder *body = &vectoriser->body;
    const Location *memory = access->memory;
    Location *place = place_in_first_lane(vectoriser, memory, memory->storage);
    Location *gain = access->stride.is_known ? NULL : gain_per_round(vectoriser, memory->index);
    uint32_t per_half = storage_size(STORAGE_V16) / lane_size(lane);
    Location *halves[2] = {0};
    for (uint32_t i = 0; i < vectoriser->lane_count; i++) {
        Location *value = BUILD(body, OP_MOVE, storage_widened(memory->storage), new_location(body->function, *place));
        Location **half = &halves[i / per_half];
        *half = *half ? build_with_lane(body, lane, *half, i % per_half, value)
                      : build_broadcast(body, STORAGE_V16, lane, value);
        if (!gain)
            place->offset += (int32_t)access->stride.amount;
        else if (i + 1 < vectoriser->lane_count)
            place->index = BUILD(body, OP_ADD, gain->storage, place->index, gain);
    }
    return storage == STORAGE_V16 ? halves[0] : BUILD(body, OP_VECTOR_OF, storage, halves[0], halves[1]);
}

// For a load from the same place in every round. The guards ensure that no store of the loop changes that place.
static Location *load_once(Vectoriser *vectoriser, const Location *memory, Storage storage, Lane lane) {
    Location *place = new_location(vectoriser->body.function, *memory);
    place->base = value_at_start(vectoriser, memory->base);
    place->index = value_at_start(vectoriser, memory->index);
    Location *value = BUILD(&vectoriser->setup, OP_MOVE, storage_widened(memory->storage), place);
    return build_broadcast(&vectoriser->setup, storage, lane, value);
}

static Location *mask_for(Vectoriser *vectoriser, const Instruction *instruction, const Access *access) {
    uint32_t size = location_size(access->memory);
    if (runs_each_round(vectoriser, instruction->block)) return NULL;
    if (size < 4 || !is_consecutive(access)) refuse(vectoriser);
    return vectoriser->has_refused ? NULL : block_mask(vectoriser, instruction->block, size);
}

void widen_load(Vectoriser *vectoriser, const Instruction *load) {
    const Location *memory = load->sources[0];
    Access access = add_access(vectoriser, memory, false);
    Location *mask = mask_for(vectoriser, load, &access);
    if (vectoriser->has_refused) return;
    Lane lane = lane_for(vectoriser, memory->storage);
    Storage storage = storage_for(vectoriser, lane_size(lane));
    Location *vector = NULL;
    if (mask)
        vector = BUILD(&vectoriser->body, find_vector_opcode(VECTOR_MASK_LOAD, lane), storage,
                       address_in_first_lane(vectoriser, memory), mask);
    else if (is_consecutive(&access))
        vector = load_consecutive(vectoriser, memory, storage, lane);
    else if (has_stride(access.stride, 0))
        vector = load_once(vectoriser, memory, storage, lane);
    else
        vector = load_one_by_one(vectoriser, &access, storage, lane);
    map_put(vectoriser->loops->scratch, &vectoriser->widened, load->destination->id, vector);
}

void widen_store(Vectoriser *vectoriser, const Instruction *store) {
    const VectorBuilder *body = &vectoriser->body;
    const Location *memory = store->destination;
    Access access = add_access(vectoriser, memory, true);
    if (!is_consecutive(&access)) refuse(vectoriser);
    Location *mask = mask_for(vectoriser, store, &access);
    Location *vector = widen(vectoriser, store->sources[0]);
    if (vectoriser->has_refused) return;
    Lane lane = lane_for(vectoriser, memory->storage);
    if (mask) {
        BUILD(body, find_vector_opcode(VECTOR_MASK_STORE, lane), STORAGE_VOID,
              address_in_first_lane(vectoriser, memory), mask, vector);
        return;
    }
    for (uint32_t size = lane_size(lane); size > location_size(memory); size /= 2)
        vector = halve_lanes(vectoriser, vector, size);
    Storage stored = storage_of_size(location_size(memory) * vectoriser->lane_count);
    if (!storage_is_vector(stored)) vector = build_lane(body, stored == STORAGE_R4 ? LANE_R4 : LANE_R8, vector, 0);
    Location *place = place_in_first_lane(vectoriser, memory, stored);
    BUILD(body, OP_MOVE, STORAGE_VOID, vector);
    body->block->last->destination = place;
}

static bool may_overlap_in_some_rounds(const Vectoriser *vectoriser, const Location *a, const Location *b) {
    Location indexes[2] = {{.kind = LOCATION_LOCAL}, {.kind = LOCATION_LOCAL}};
    Location first = *a;
    Location second = *b;
    first.index = &indexes[0];
    second.index = &indexes[1];
    return may_alias(vectoriser->aliases, &first, &second);
}

static Location *address_at_start(Vectoriser *vectoriser, const Location *memory) {
    Location *base = value_at_start(vectoriser, memory->base);
    return address_of(&vectoriser->guard, memory, base, value_at_start(vectoriser, memory->index));
}

// The bytes from the access's address in the first round to its end in the last round.
static Location *extent_of(Vectoriser *vectoriser, const Access *access) {
    const VectorBuilder *guard = &vectoriser->guard;
    Location *stride = new_integer(guard->function, STORAGE_I8, access->stride.amount);
    Location *rest = new_integer(guard->function, STORAGE_I8, location_size(access->memory) - access->stride.amount);
    return BUILD(guard, OP_ADD, STORAGE_I8, BUILD(guard, OP_MUL, STORAGE_I8, vectoriser->count, stride), rest);
}

// `later` follows `earlier` within a round. All lanes of `earlier` now run before any lane of `later`, which
// matters only if `later` is ahead in memory, by less than a vector.
static void keep_apart(Vectoriser *vectoriser, const Access *earlier, const Access *later) {
    const VectorBuilder *guard = &vectoriser->guard;
    if (!earlier->stride.is_known || !later->stride.is_known || earlier->stride.amount < 0 || later->stride.amount < 0)
        refuse(vectoriser);
    if (vectoriser->has_refused) return;
    Location *from = address_at_start(vectoriser, earlier->memory);
    Location *distance = BUILD(guard, OP_SUB, STORAGE_I8, address_at_start(vectoriser, later->memory), from);
    if (is_consecutive(earlier) && is_consecutive(later) && earlier->stride.amount == later->stride.amount) {
        Location *beyond = BUILD(guard, OP_ADD, STORAGE_I8, distance, new_integer(guard->function, STORAGE_I8, -1));
        require(vectoriser, CONDITION_UGE, beyond,
                new_integer(guard->function, STORAGE_I8, earlier->stride.amount * vectoriser->lane_count - 1));
        return;
    }
    require(vectoriser, CONDITION_UGE, distance, extent_of(vectoriser, earlier));
    require(vectoriser, CONDITION_UGE, BUILD(guard, OP_NEG, STORAGE_I8, distance), extent_of(vectoriser, later));
}

void guard_against_overlap(Vectoriser *vectoriser) {
    enum { MOST_GUARDS = 10 };
    uint32_t count = 0;
    const Access *accesses = vectoriser->accesses.items;
    for (const Access *later = accesses; later < accesses + vectoriser->accesses.count; later++) {
        for (const Access *earlier = accesses; earlier < later; earlier++) {
            if ((!earlier->is_store && !later->is_store) || same_bytes(earlier->memory, later->memory) ||
                !may_overlap_in_some_rounds(vectoriser, earlier->memory, later->memory))
                continue;
            if (++count > MOST_GUARDS) refuse(vectoriser);
            keep_apart(vectoriser, earlier, later);
        }
    }
}
