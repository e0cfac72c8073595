// escape: puts a small object, box or array in the frame if it is only ever read and written through the local that its
// allocation assigns. scalar-replace then makes variables of its fields. Needs: SSA, and fold to have settled its
// tests.
//   before:  p = new Point                     after:  $p+8 = move 0
//            p.x = move a                              $p+8 = move a
//            b = move p.x                              b = move $p+8
// Such an object passes through no phi. So of those that a loop makes, only the newest can be seen, and one slot
// serves.
#include "ir/cold.h"
#include "ir/display-name.h"
#include "opt/analysis/values.h"
#include "opt/common/remarks.h"
#include "opt/scalar/scalar-passes.h"

enum { LARGEST_OBJECT = 256, MOST_FRAME_BYTES = 1024 };

typedef struct Candidate {
    Instruction *allocation;
    uint32_t start, size;    // The offset of the object's first field or element, and its whole size.
    const char *obstacle;    // What keeps the object on the heap whatever its uses are, as a clause.
    const Instruction *leak; // The first use that lets the object escape.
    bool is_indexed;
    VECTOR(Location *) accesses;
} Candidate;

typedef VECTOR(Candidate *) CandidateList;

static const char *measure(Candidate *candidate) {
    static const char too_large[] = "it is too large for the stack";
    const Type *type = candidate->allocation->type;
    candidate->start = OBJECT_DATA_OFFSET;
    candidate->size = type->instance_size;
    if (candidate->allocation->op == OP_NEW_VECTOR) {
        const Location *length = candidate->allocation->sources[0];
        if (type->kind != TYPE_VECTOR) return "it is a string";
        if (length->kind != LOCATION_INTEGER) return "its length is not a constant";
        if (length->integer < 0 || length->integer > LARGEST_OBJECT) return too_large;
        uint32_t element_size =
            type->element->storage == STORAGE_STRUCT ? type->element->size : storage_size(type->element->storage);
        candidate->start = VECTOR_DATA_OFFSET;
        candidate->size = (uint32_t)align_up(VECTOR_DATA_OFFSET + (uint64_t)length->integer * element_size, 8);
    }
    if (type->flags & TYPE_HAS_FINALIZER) return "it has a finalizer";
    return !type->has_layout || candidate->size > LARGEST_OBJECT ? too_large : NULL;
}

static Candidate *candidate_of(const Map *candidates, const Location *value) {
    return value && value->kind == LOCATION_LOCAL ? map_get(candidates, value->id) : NULL;
}

static void note_operand(const Map *candidates, const Instruction *user, Location *operand, Arena *scratch) {
    Candidate *candidate = candidate_of(candidates, location_is_value(operand) ? operand : operand->index);
    if (candidate && !candidate->leak) candidate->leak = user;
    candidate = location_is_value(operand) ? NULL : candidate_of(candidates, operand->base);
    if (!candidate) return;
    bool is_inside = operand->index ? operand->kind == LOCATION_ELEMENT
                                    : operand->offset >= (int32_t)candidate->start &&
                                          operand->offset + location_size(operand) <= candidate->size;
    bool is_plain = location_is_memory(operand) && operand->kind != LOCATION_LENGTH && !operand->is_volatile;
    if (!candidate->leak && !(is_plain && is_inside)) candidate->leak = user;
    candidate->is_indexed |= operand->index != NULL;
    PUSH(scratch, &candidate->accesses, operand);
}

static void insert_zero(Function *function, Instruction *position, Location *place) {
    Instruction *zeroing = place->storage == STORAGE_STRUCT
                               ? instruction_new(function, OP_CLEAR, place, 0, NULL)
                               : new_move(function, place, new_zero(function, place->storage));
    instruction_insert_before(position, zeroing);
}

// A short array is zeroed by its elements, which can become variables if unrolling makes every index a constant.
static Storage zeroing_piece(const Candidate *candidate) {
    enum { SHORT_ARRAY_BYTES = 64 };
    const Type *element = candidate->allocation->type->element;
    bool is_short = element && candidate->size - candidate->start <= SHORT_ARRAY_BYTES;
    return is_short && storage_size(element->storage) == sizeof(int32_t) ? element->storage : STORAGE_I8;
}

static void move_to_frame(Function *function, const Candidate *candidate, Arena *scratch) {
    Instruction *allocation = candidate->allocation;
    Slot *slot = new_slot(function, NULL, candidate->size, 8);
    slot->name = allocation->destination->name;
    Storage piece = candidate->is_indexed ? zeroing_piece(candidate) : STORAGE_VOID;
    for (uint32_t offset = candidate->start; piece && offset < candidate->size; offset += storage_size(piece))
        insert_zero(function, allocation, new_slot_access(function, slot, (int32_t)offset, piece, NULL));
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

static void find_leaks(const Function *function, const Map *by_local, Arena *scratch) {
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = 0; i < instruction->source_count; i++)
                note_operand(by_local, instruction, instruction->sources[i], scratch);
            if (instruction_stored(instruction)) note_operand(by_local, instruction, instruction->destination, scratch);
        }
    }
}

static CandidateList find_candidates(const Function *function, Arena *scratch) {
    Map by_local = {0};
    CandidateList candidates = {0};
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (instruction->op != OP_NEW && instruction->op != OP_NEW_VECTOR) continue;
            Candidate *candidate = NEW(scratch, Candidate);
            candidate->allocation = instruction;
            candidate->obstacle = measure(candidate);
            if (!candidate->obstacle) map_put(scratch, &by_local, instruction->destination->id, candidate);
            PUSH(scratch, &candidates, candidate);
        }
    }
    if (by_local.count) find_leaks(function, &by_local, scratch);
    return candidates;
}

bool keep_objects_in_frame(Function *function, const PassContext *context) {
    if (function->has_memory_operands) return false;
    CandidateList candidates = find_candidates(function, context->scratch);
    uint32_t indexed_bytes = 0;
    bool has_changed = false;
    FOR_EACH (candidate, &candidates) {
        if (candidate->obstacle || candidate->leak) continue;
        if (candidate->is_indexed) indexed_bytes += candidate->size;
        if (candidate->is_indexed && indexed_bytes > MOST_FRAME_BYTES) continue;
        move_to_frame(function, candidate, context->scratch);
        has_changed = true;
    }
    return has_changed;
}

static const char *describe_leak(const Instruction *leak, const Location *object, Arena *scratch) {
    const Location *stored = instruction_stored(leak);
    switch (leak->op) {
    case OP_CALL:
    case OP_CALL_VIRTUAL:
        return arena_format(scratch, "it is passed to %s", method_display_name(scratch, leak->method));
    case OP_CALL_INDIRECT: return "it is passed to a delegate or a function pointer";
    case OP_RETURN: return "it is returned";
    case OP_THROW: return "it is thrown";
    case OP_PHI:
    case OP_SELECT: return "a variable holds it on one path and something else on another";
    case OP_BRANCH:
    case OP_COMPARE: return "it is compared with another reference";
    case OP_CHECK_STORE: return "it is stored in an array, or is an array of references whose stores are checked";
    case OP_MOVE:
        if (!stored || leak->sources[0] != object) break;
        if (stored->kind == LOCATION_STATIC && stored->data->field)
            return arena_format(scratch, "it is stored in the static field %s", stored->data->field->name);
        if (stored->field) return arena_format(scratch, "it is stored in the field %s", stored->field->name);
        return stored->kind == LOCATION_ELEMENT ? "it is stored in an array" : "it is stored in memory";
    default: break;
    }
    return "a reference into it is taken";
}

void explain_allocations(Function *function, const PassContext *context) {
    Arena *scratch = context->scratch;
    const bool *is_cold = find_cold_blocks(function, graph_new(function, scratch), scratch);
    CandidateList candidates = find_candidates(function, scratch);
    FOR_EACH (candidate, &candidates) {
        const Instruction *allocation = candidate->allocation;
        if (is_cold[allocation->block->id]) continue;
        const char *reason = candidate->obstacle ? candidate->obstacle : "the method's frame has no more room";
        if (candidate->leak) reason = describe_leak(candidate->leak, allocation->destination, scratch);
        remark_at(context, function, allocation, "%s %s went to the heap: %s",
                  allocation->type->kind == TYPE_VALUE ? "a box of" : "a new", type_name(scratch, allocation->type),
                  reason);
    }
}
