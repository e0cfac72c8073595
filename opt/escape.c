// escape: puts a small object, box or array in the frame if it is only ever read and written through the local that its
// allocation assigns. scalar-replace then makes variables of its fields. Needs: SSA, and fold to have settled its
// tests.
//   before:  p = new Point                     after:  $p+8 = move 0
//            p.x = move a                              $p+8 = move a
//            b = move p.x                              b = move $p+8
// It passes through no phi, so in a loop only the newest of them can be seen, and one slot serves for all.
#include "opt/passes.h"
#include "opt/values.h"

enum { LARGEST_OBJECT = 256, MOST_FRAME_BYTES = 1024 };

typedef struct Candidate {
    Instruction *allocation;
    uint32_t start, size; // Of its fields or elements, and of all of it.
    bool escapes, is_indexed;
    VECTOR(Location *) accesses;
} Candidate;

static Candidate *new_candidate(Instruction *allocation, Arena *scratch) {
    const Type *type = allocation->type;
    Candidate candidate = {.allocation = allocation, .start = OBJECT_DATA_OFFSET, .size = type->instance_size};
    if (allocation->op == OP_NEW_VECTOR) {
        const Location *length = allocation->sources[0];
        if (type->kind != TYPE_VECTOR || length->kind != LOCATION_INTEGER || length->integer < 0 ||
            length->integer > LARGEST_OBJECT)
            return NULL;
        uint32_t element_size =
            type->element->storage == STORAGE_STRUCT ? type->element->size : storage_size(type->element->storage);
        candidate.start = VECTOR_DATA_OFFSET;
        candidate.size = (uint32_t)align_up(VECTOR_DATA_OFFSET + (uint64_t)length->integer * element_size, 8);
    }
    if (!type->has_layout || (type->flags & TYPE_HAS_FINALIZER) || candidate.size > LARGEST_OBJECT) return NULL;
    return arena_copy(scratch, &candidate, sizeof candidate);
}

static Candidate *candidate_of(const Map *candidates, const Location *value) {
    return value && value->kind == LOCATION_LOCAL ? map_get(candidates, value->id) : NULL;
}

static void note_operand(const Map *candidates, Location *operand, Arena *scratch) {
    Candidate *candidate = candidate_of(candidates, location_is_value(operand) ? operand : operand->index);
    if (candidate) candidate->escapes = true;
    candidate = location_is_value(operand) ? NULL : candidate_of(candidates, operand->base);
    if (!candidate) return;
    bool is_inside = operand->index ? operand->kind == LOCATION_ELEMENT
                                    : operand->offset >= (int32_t)candidate->start &&
                                          operand->offset + location_size(operand) <= candidate->size;
    candidate->escapes |=
        !location_is_memory(operand) || operand->kind == LOCATION_LENGTH || operand->is_volatile || !is_inside;
    candidate->is_indexed |= operand->index != NULL;
    PUSH(scratch, &candidate->accesses, operand);
}

static void insert_zero(Function *function, Instruction *position, Location *place) {
    Instruction *zeroing = place->storage == STORAGE_STRUCT
                               ? instruction_new(function, OP_CLEAR, place, 0, NULL)
                               : new_move(function, place, new_zero(function, place->storage));
    instruction_insert_before(position, zeroing);
}

static void move_to_frame(Function *function, const Candidate *candidate, Arena *scratch) {
    Instruction *allocation = candidate->allocation;
    Slot *slot = new_slot(function, NULL, candidate->size, 8);
    slot->name = allocation->destination->name;
    for (uint32_t offset = candidate->start; candidate->is_indexed && offset < candidate->size; offset += 8)
        insert_zero(function, allocation, new_slot_access(function, slot, (int32_t)offset, STORAGE_I8, NULL));
    Map zeroed = {0};
    FOR_EACH (access, &candidate->accesses) {
        access->kind = LOCATION_SLOT;
        access->base = NULL;
        access->field = NULL;
        access->slot = slot;
        uint64_t key = (uint64_t)access->offset << 32 | location_size(access);
        if (candidate->is_indexed || map_get(&zeroed, key)) continue;
        map_put(scratch, &zeroed, key, access);
        insert_zero(function, allocation, new_location(function, *access));
    }
    instruction_unlink(allocation);
}

bool keep_objects_in_frame(Function *function, const PassContext *context) {
    if (function->has_memory_operands) return false;
    Arena *scratch = context->scratch;
    Map by_local = {0};
    VECTOR(Candidate *) candidates = {0};
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            bool allocates = instruction->op == OP_NEW || instruction->op == OP_NEW_VECTOR;
            Candidate *candidate = allocates ? new_candidate(instruction, scratch) : NULL;
            if (!candidate) continue;
            map_put(scratch, &by_local, instruction->destination->id, candidate);
            PUSH(scratch, &candidates, candidate);
        }
    }
    if (!candidates.count) return false;
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = 0; i < instruction->source_count; i++)
                note_operand(&by_local, instruction->sources[i], scratch);
            if (instruction_stored(instruction)) note_operand(&by_local, instruction->destination, scratch);
        }
    }
    uint32_t indexed_bytes = 0;
    bool has_changed = false;
    FOR_EACH (candidate, &candidates) {
        if (candidate->is_indexed && !candidate->escapes) indexed_bytes += candidate->size;
        if (candidate->escapes || (candidate->is_indexed && indexed_bytes > MOST_FRAME_BYTES)) continue;
        move_to_frame(function, candidate, scratch);
        has_changed = true;
    }
    return has_changed;
}
