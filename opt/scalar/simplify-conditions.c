// Rules for what tests a condition of its first two sources: compare, select, branch and check_overflow.
#include "ir/evaluate.h"
#include "opt/scalar/simplify.h"

static Answer answer_of(bool holds) { return holds ? ANSWER_YES : ANSWER_NO; }

static Answer decide_less(Range a, Range b, bool or_equal) {
    if (or_equal ? a.high <= b.low : a.high < b.low) return ANSWER_YES;
    return (or_equal ? a.low > b.high : a.low >= b.high) ? ANSWER_NO : ANSWER_UNKNOWN;
}

// Shifts the range so that signed order on it is the unsigned order of the original.
static Range unsigned_range(Range range) {
    if (range.low < 0 && range.high >= 0) return (Range){INT64_MIN, INT64_MAX};
    return (Range){range.low ^ INT64_MIN, range.high ^ INT64_MIN};
}

static Answer decide_by_ranges(Condition condition, Range a, Range b) {
    switch (condition) {
    case CONDITION_LT: return decide_less(a, b, false);
    case CONDITION_LE: return decide_less(a, b, true);
    case CONDITION_GT: return decide_less(b, a, false);
    case CONDITION_GE: return decide_less(b, a, true);
    case CONDITION_ULT: return decide_less(unsigned_range(a), unsigned_range(b), false);
    case CONDITION_ULE: return decide_less(unsigned_range(a), unsigned_range(b), true);
    case CONDITION_UGT: return decide_less(unsigned_range(b), unsigned_range(a), false);
    case CONDITION_UGE: return decide_less(unsigned_range(b), unsigned_range(a), true);
    default: return a.high < b.low || b.high < a.low ? answer_of(condition == CONDITION_NE) : ANSWER_UNKNOWN;
    }
}

static bool is_image_object(const Location *value) {
    return value->kind == LOCATION_TYPE || (value->kind == LOCATION_DATA && value->data->type && !value->offset);
}

static bool is_allocation(const Values *values, const Location *value) {
    return value_defined_by(values, value, OP_NEW) != NULL;
}

// Methods that are merged keep addresses of their own. Several may stand for one function of the runtime.
static bool is_managed_code(const Location *value) {
    return value->kind == LOCATION_FUNCTION && !value->method->native_symbol;
}

// Whether two different variables or constants are sure to hold different values.
static bool are_different(const Values *values, const Location *a, const Location *b) {
    if (location_is_integer(b, 0)) return value_is_not_null(values, a);
    if (location_is_integer(a, 0)) return value_is_not_null(values, b);
    if (is_managed_code(a) && is_managed_code(b)) return a->method != b->method;
    return (is_image_object(a) || is_allocation(values, a)) && (is_image_object(b) || is_allocation(values, b));
}

Answer decide_condition(const Values *values, Condition condition, const Location *a, const Location *b) {
    if (a->kind <= LOCATION_FLOAT && b->kind <= LOCATION_FLOAT)
        return answer_of(evaluate_condition(condition, a->storage, a->integer, b->integer));
    if (storage_is_float(a->storage)) return ANSWER_UNKNOWN;
    if (same_value(a, b)) return answer_of(evaluate_condition(condition, STORAGE_I8, 0, 0));
    if ((condition == CONDITION_EQ || condition == CONDITION_NE) && are_different(values, a, b))
        return answer_of(condition == CONDITION_NE);
    return decide_by_ranges(condition, value_range(values, a), value_range(values, b));
}

static bool retest(Instruction *instruction, Condition condition, Location *a, Location *b) {
    instruction->condition = condition;
    instruction->sources[0] = a;
    instruction->sources[1] = b;
    return true;
}

// Tests the condition of `inner`, or its opposite.
static bool retest_as(Instruction *instruction, const Instruction *inner, bool is_same) {
    Condition opposite = condition_negated(inner->condition, storage_is_float(inner->sources[0]->storage));
    return retest(instruction, is_same ? inner->condition : opposite, inner->sources[0], inner->sources[1]);
}

// `x as T` is null exactly when the test fails.
static bool is_cast_or_null(const Values *values, const Instruction *select) {
    const Instruction *test = value_defined_by(values, select->sources[0], OP_IS_INSTANCE);
    return test && select->condition == CONDITION_NE && location_is_integer(select->sources[1], 0) &&
           select->sources[2] == test->sources[0] && location_is_integer(select->sources[3], 0);
}

static bool look_through_select(const Values *values, Instruction *instruction, const Instruction *select) {
    Location *other = instruction->sources[1];
    Answer if_held = decide_condition(values, instruction->condition, select->sources[2], other);
    Answer if_not = decide_condition(values, instruction->condition, select->sources[3], other);
    bool is_equality = instruction->condition == CONDITION_EQ || instruction->condition == CONDITION_NE;
    if (is_equality && location_is_integer(other, 0) && is_cast_or_null(values, select))
        if_held = answer_of(instruction->condition == CONDITION_NE);
    if (if_held == ANSWER_UNKNOWN || if_not == ANSWER_UNKNOWN || if_held == if_not) return false;
    return retest_as(instruction, select, if_held == ANSWER_YES);
}

// Whether a remainder is zero does not depend on the sign.
static bool test_low_bits(Values *values, Instruction *instruction, const Instruction *remainder) {
    const Location *divisor = remainder->sources[1];
    if (divisor->kind != LOCATION_INTEGER || divisor->integer < 2 || (divisor->integer & (divisor->integer - 1)))
        return false;
    Location *mask = new_integer(values->function, divisor->storage, divisor->integer - 1);
    instruction->sources[0] = values_emit(values, instruction, OP_AND, mask->storage, remainder->sources[0], mask);
    return true;
}

static bool simplify_against_constant(Values *values, Instruction *instruction, Location *a, Location *b) {
    Condition condition = instruction->condition;
    if (!b->integer && (condition == CONDITION_UGT || condition == CONDITION_ULE))
        return retest(instruction, condition == CONDITION_UGT ? CONDITION_NE : CONDITION_EQ, a, b);
    const Instruction *inner = value_definition(values, a);
    if (!inner) return false;
    bool is_equality = condition == CONDITION_EQ || condition == CONDITION_NE;
    switch (inner->op) {
    case OP_COMPARE: {
        bool if_held = evaluate_condition(condition, STORAGE_I4, 1, b->integer);
        return if_held != evaluate_condition(condition, STORAGE_I4, 0, b->integer) &&
               retest_as(instruction, inner, if_held);
    }
    case OP_SELECT: return look_through_select(values, instruction, inner);
    case OP_REM: return is_equality && !b->integer && test_low_bits(values, instruction, inner);
    case OP_IS_INSTANCE:
        return is_equality && b->integer == 1 &&
               retest(instruction, condition_negated(condition, false), a, new_zero(values->function, STORAGE_I4));
    case OP_EXTEND_I4:
    case OP_EXTEND_U4: {
        bool keeps_order = inner->op == OP_EXTEND_I4 || is_equality || condition >= CONDITION_ULT ||
                           value_range(values, inner->sources[0]).low >= 0;
        return keeps_order && b->integer >= 0 && b->integer <= INT32_MAX &&
               retest(instruction, condition, inner->sources[0], new_integer(values->function, STORAGE_I4, b->integer));
    }
    default: return false;
    }
}

static bool settle(Values *values, Instruction *instruction, bool holds) {
    switch (instruction->op) {
    case OP_COMPARE: return become_integer(values, instruction, holds);
    case OP_SELECT: return become_value(values, instruction, instruction->sources[holds ? 2 : 3]);
    case OP_CHECK_OVERFLOW: return holds && become_nop(values, instruction);
    default: return false;
    }
}

static bool simplify_result(Values *values, Instruction *instruction) {
    Location *const *sources = instruction->sources;
    if (instruction->op == OP_SELECT) {
        if (same_value(sources[2], sources[3])) return become_value(values, instruction, sources[2]);
        // x != null ? x : null
        if (instruction->condition == CONDITION_NE && sources[0] == sources[2] &&
            sources[1]->kind == LOCATION_INTEGER && same_value(sources[1], sources[3]))
            return become_value(values, instruction, sources[2]);
        return instruction->destination->storage == STORAGE_I4 && location_is_integer(sources[2], 1) &&
               location_is_integer(sources[3], 0) && become(values, instruction, OP_COMPARE, sources[0], sources[1]);
    }
    return instruction->op == OP_COMPARE && instruction->condition == CONDITION_NE &&
           location_is_integer(sources[1], 0) && value_defined_by(values, sources[0], OP_IS_INSTANCE) &&
           become_value(values, instruction, sources[0]);
}

bool simplify_condition(Values *values, Instruction *instruction) {
    Location *a = instruction->sources[0];
    Location *b = instruction->sources[1];
    Answer answer = decide_condition(values, instruction->condition, a, b);
    if (answer != ANSWER_UNKNOWN) return settle(values, instruction, answer == ANSWER_YES);
    if (location_is_constant(a) && !location_is_constant(b))
        return retest(instruction, condition_swapped(instruction->condition), b, a);
    if (b->kind == LOCATION_INTEGER && simplify_against_constant(values, instruction, a, b)) return true;
    return simplify_result(values, instruction);
}
