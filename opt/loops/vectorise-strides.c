// The values that change steadily from round to round, and the guards that find how many rounds are safe.
#include "opt/loops/vectoriser.h"

enum { DEEPEST_VALUE = 8, LARGEST_STRIDE = 1 << 20 };

void require(Vectoriser *vectoriser, Condition condition, Location *a, Location *b) {
    Function *function = vectoriser->guard.function;
    Block *block = vectoriser->guard.block;
    BUILD(&vectoriser->guard, OP_BRANCH, STORAGE_VOID, a, b);
    block->last->condition = condition;
    vectoriser->guard.block = function_add_block(function, block->handler);
    PUSH(&function->arena, &block->successors, vectoriser->guard.block);
    PUSH(&function->arena, &block->successors, vectoriser->resume);
}

static Stride known_stride(int64_t amount) {
    bool is_small = amount > -LARGEST_STRIDE && amount < LARGEST_STRIDE;
    return (Stride){true, is_small, is_small ? amount : 0};
}

static bool stays(Stride stride) { return stride.is_known && !stride.amount; }

static Stride scaled_stride(Stride stride, const Location *factor) {
    bool is_small = factor->kind == LOCATION_INTEGER && known_stride(factor->integer).is_known;
    if (stays(stride) || (stride.is_known && is_small))
        return known_stride(stride.amount * (is_small ? factor->integer : 0));
    return (Stride){.is_steady = true};
}

static Stride stride_within(Vectoriser *vectoriser, Location *value, int depth) {
    if (storage_is_float(value->storage)) return (Stride){0};
    if (is_fixed(vectoriser, value)) return known_stride(0);
    const Carried *counter = carried_as(vectoriser, value);
    if (counter) return counter->step ? scaled_stride(known_stride(1), counter->step) : (Stride){0};
    const Instruction *definition = value_definition(&vectoriser->loops->values, value);
    Opcode op = definition->op;
    bool extends = op == OP_EXTEND_I4 || op == OP_EXTEND_U4;
    if (!depth || (!extends && op != OP_ADD && op != OP_SUB && op != OP_MUL && op != OP_SHL)) return (Stride){0};
    Location *const *sources = definition->sources;
    Stride a = stride_within(vectoriser, sources[0], depth - 1);
    if (extends) {
        if (!a.is_known) return (Stride){0};
        if (a.amount && !map_get(&vectoriser->limited, sources[0]->id))
            limit_rounds(vectoriser, CONDITION_ULT, sources[0], build_byte(&vectoriser->guard, INT32_MAX));
        return a;
    }
    Stride b = stride_within(vectoriser, sources[1], depth - 1);
    if (!a.is_steady || !b.is_steady) return (Stride){0};
    if (op == OP_SHL) {
        if (sources[1]->kind != LOCATION_INTEGER || (uint64_t)sources[1]->integer > 16) return (Stride){0};
        return scaled_stride(a, build_byte(&vectoriser->guard, 1U << sources[1]->integer));
    }
    if (op == OP_MUL)
        return stays(b) ? scaled_stride(a, sources[1]) : stays(a) ? scaled_stride(b, sources[0]) : (Stride){0};
    if (!a.is_known || !b.is_known) return (Stride){.is_steady = true};
    return known_stride(op == OP_ADD ? a.amount + b.amount : a.amount - b.amount);
}

Stride stride_of(Vectoriser *vectoriser, Location *value) { return stride_within(vectoriser, value, DEEPEST_VALUE); }

// Computes the value again, from the counters as `copies` has them.
static Location *recompute(Vectoriser *vectoriser, const VectorBuilder *builder, Map *copies, Location *value) {
    if (!value || is_fixed(vectoriser, value) || vectoriser->has_refused) return value;
    Location *copy = map_get(copies, value->id);
    if (copy) return copy;
    const Instruction *definition = value_definition(&vectoriser->loops->values, value);
    Location *a = recompute(vectoriser, builder, copies, definition->sources[0]);
    Location *b = definition->source_count > 1 ? recompute(vectoriser, builder, copies, definition->sources[1]) : NULL;
    copy = BUILD(builder, definition->op, value->storage, a, b);
    map_put(vectoriser->loops->scratch, copies, value->id, copy);
    return copy;
}

Location *value_at_start(Vectoriser *vectoriser, Location *value) {
    return recompute(vectoriser, &vectoriser->guard, &vectoriser->at_start, value);
}

Location *value_in_first_lane(Vectoriser *vectoriser, Location *value) {
    return recompute(vectoriser, &vectoriser->body, &vectoriser->at_first_lane, value);
}

Location *gain_per_round(Vectoriser *vectoriser, Location *value) {
    Location *second = recompute(vectoriser, &vectoriser->setup, &vectoriser->at_second, value);
    return BUILD(&vectoriser->setup, OP_SUB, value->storage, second, value_at_start(vectoriser, value));
}

static Location *least_of(Vectoriser *vectoriser, Location *a, Location *b) {
    Location *least = BUILD(&vectoriser->guard, OP_SELECT, STORAGE_I8, a, b, a, b);
    vectoriser->guard.block->last->condition = CONDITION_ULT;
    return least;
}

// Where the condition is not strict, or the stride does not divide the distance, the last round is left out.
void limit_rounds(Vectoriser *vectoriser, Condition condition, Location *a, Location *b) {
    const VectorBuilder *guard = &vectoriser->guard;
    if (!is_fixed(vectoriser, b)) {
        Location *first = a;
        a = b;
        b = first;
        condition = condition_swapped(condition);
    }
    Stride stride = is_fixed(vectoriser, a) ? known_stride(0) : stride_of(vectoriser, a);
    bool is_unsigned = condition == CONDITION_ULT || condition == CONDITION_ULE;
    bool is_upper_bound =
        is_unsigned || condition == CONDITION_LT || condition == CONDITION_LE || condition == CONDITION_NE;
    bool rises = stride.amount > 0 && !(stride.amount & (stride.amount - 1));
    if (!is_fixed(vectoriser, b) || !(stays(stride) || (rises && is_upper_bound))) refuse(vectoriser);
    if (vectoriser->has_refused) return;
    Location *start = value_at_start(vectoriser, a);
    require(vectoriser, stays(stride) ? condition : is_unsigned ? CONDITION_ULT : CONDITION_LT, start, b);
    if (stays(stride)) return;
    Location *count = BUILD(guard, OP_SUB, a->storage == STORAGE_I4 ? STORAGE_I4 : STORAGE_I8, b, start);
    if (a->storage == STORAGE_I4) count = BUILD(guard, OP_EXTEND_U4, STORAGE_I8, count);
    count =
        BUILD(guard, OP_USHR, STORAGE_I8, count, build_byte(guard, (uint32_t)__builtin_ctzll((uint64_t)stride.amount)));
    const Values *values = &vectoriser->loops->values;
    Location *first = initial_value(vectoriser->loops, &vectoriser->shape, a);
    // The count must stay within INT32_MAX, so that no counter wraps round to the same value. In the first case it
    // already does.
    if (a->storage == STORAGE_I4 &&
        (is_unsigned ? value_range(values, b).low >= 0 : first != a && value_range(values, first).low >= 0))
        map_put(vectoriser->loops->scratch, &vectoriser->limited, a->id, a);
    else
        count = least_of(vectoriser, count, new_integer(guard->function, STORAGE_I8, INT32_MAX));
    vectoriser->count = vectoriser->count ? least_of(vectoriser, vectoriser->count, count) : count;
}
