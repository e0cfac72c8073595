// Selects what goes through the flags: comparisons, conditional moves and checks.
#include "backend/x86/selection.h"
#include "ir/evaluate.h"

static const FlagTest integer_tests[CONDITION_COUNT] = {
    [CONDITION_EQ] = IF_EQUAL,           [CONDITION_NE] = IF_NOT_EQUAL,       [CONDITION_LT] = IF_LESS,
    [CONDITION_LE] = IF_LESS_OR_EQUAL,   [CONDITION_GT] = IF_GREATER,         [CONDITION_GE] = IF_GREATER_OR_EQUAL,
    [CONDITION_ULT] = IF_BELOW,          [CONDITION_ULE] = IF_BELOW_OR_EQUAL, [CONDITION_UGT] = IF_ABOVE,
    [CONDITION_UGE] = IF_ABOVE_OR_EQUAL,
};

typedef struct Comparison {
    Condition condition;
    const Location *a, *b;
} Comparison;

static Comparison swapped(Comparison comparison) {
    return (Comparison){condition_swapped(comparison.condition), comparison.b, comparison.a};
}

static Condition as_unsigned(Condition condition) {
    switch (condition) {
    case CONDITION_LT: return CONDITION_ULT;
    case CONDITION_LE: return CONDITION_ULE;
    case CONDITION_GT: return CONDITION_UGT;
    case CONDITION_GE: return CONDITION_UGE;
    default: return condition;
    }
}

static void set_flags(Selection *selection, Mnemonic mnemonic, uint32_t size, Operand a, Operand b) {
    add_machine(selection, MACHINE_PLAIN, mnemonic, size, NO_OPERAND, a, b);
}

// An unordered result looks like "below" and "equal" at once.
static FlagTest compare_floats(Selection *selection, Comparison comparison) {
    Condition condition = comparison.condition;
    if (condition == CONDITION_LT || condition == CONDITION_LE || condition == CONDITION_UGT ||
        condition == CONDITION_UGE)
        comparison = swapped(comparison);
    Operand a = source_operand(selection, comparison.a, 0);
    Operand b = source_operand(selection, comparison.b, OR_MEMORY);
    set_flags(selection, X86_FLOAT_COMPARE, value_size(comparison.a), a, b);
    if (condition != CONDITION_EQ && condition != CONDITION_NE) return integer_tests[as_unsigned(comparison.condition)];
    if (is_register(b, a.base)) return condition == CONDITION_EQ ? IF_NO_PARITY : IF_PARITY;
    return condition == CONDITION_EQ ? IF_FLOATS_EQUAL : IF_FLOATS_DIFFER;
}

static FlagTest compare_integers(Selection *selection, Comparison comparison) {
    if (location_is_constant(comparison.a)) comparison = swapped(comparison);
    const Location *a = comparison.a;
    const Location *b = comparison.b;
    // A 16-bit immediate would stall the decoder.
    if (is_narrow(a) && is_immediate(b) && evaluate_stored(a->storage, b->integer) == b->integer &&
        (storage_size(a->storage) == 1 || fits_int8(b->integer))) {
        set_flags(selection, X86_CMP, storage_size(a->storage), memory_operand(selection, a), immediate(b->integer));
        bool is_unsigned = a->storage == STORAGE_U1 || a->storage == STORAGE_U2;
        return integer_tests[is_unsigned ? as_unsigned(comparison.condition) : comparison.condition];
    }
    Operand left = source_operand(selection, a, OR_MEMORY);
    Operand right = source_operand(selection, b, left.kind == OPERAND_MEMORY ? OR_IMMEDIATE : OR_IMMEDIATE | OR_MEMORY);
    if (left.kind == OPERAND_REGISTER && location_is_integer(b, 0))
        set_flags(selection, X86_TEST, value_size(a), left, left);
    else
        set_flags(selection, X86_CMP, value_size(a), left, right);
    return integer_tests[comparison.condition];
}

static FlagTest compare(Selection *selection, const Instruction *instruction) {
    Comparison comparison = {instruction->condition, instruction->sources[0], instruction->sources[1]};
    return storage_is_float(comparison.a->storage) ? compare_floats(selection, comparison)
                                                   : compare_integers(selection, comparison);
}

static FlagTest test_bits(Selection *selection, const Instruction *conjunction) {
    bool is_swapped = is_immediate(conjunction->sources[0]) || location_is_memory(conjunction->sources[1]);
    const Location *value = conjunction->sources[is_swapped];
    Operand bits = source_operand(selection, value, OR_MEMORY);
    Operand mask = source_operand(selection, conjunction->sources[!is_swapped], OR_IMMEDIATE);
    bool is_byte = mask.kind == OPERAND_IMMEDIATE && mask.immediate == (uint8_t)mask.immediate;
    set_flags(selection, X86_TEST, is_byte ? 1 : value_size(value), bits, mask);
    return IF_NOT_EQUAL;
}

FlagTest select_condition(Selection *selection, const Instruction *instruction) {
    bool asks_if_zero = (instruction->condition == CONDITION_EQ || instruction->condition == CONDITION_NE) &&
                        location_is_integer(instruction->sources[1], 0);
    const Instruction *definition = asks_if_zero ? look_through_loads(selection, instruction->sources[0]) : NULL;
    if (!definition || (definition->op != OP_AND && definition->op != OP_COMPARE && definition->op != OP_IS_INSTANCE &&
                        !is_vector_test(definition)))
        return compare(selection, instruction);
    absorb(selection, instruction->sources[0]);
    FlagTest test;
    if (definition->op == OP_AND)
        test = test_bits(selection, definition);
    else if (definition->op == OP_COMPARE)
        test = compare(selection, definition);
    else if (is_vector_test(definition))
        test = select_vector_test(selection, definition);
    else
        test = select_type_test(selection, definition);
    return instruction->condition == CONDITION_NE ? test : flag_test_negated(test);
}

static bool wants_fast_paths(const Selection *selection) {
    return !selection->block->is_cold && !selection->machine->prefers_size;
}

// A Nullable is boxed as what it holds.
static Type *boxed_type(Type *type) { return type->flags & TYPE_IS_NULLABLE ? type->element : type; }

static bool is_made_at_run_time(const Selection *selection, const Type *type) {
    TypeRange range = selection->machine->link.type_ranges[type->id];
    return range.last_subtype < range.number;
}

static MachineInstruction *add_type_test(Selection *selection, MachineOp op, const Instruction *instruction) {
    Operand object = source_operand(selection, instruction->sources[0], 0);
    MachineInstruction *test = add_machine(selection, op, X86_CMP, 8, NO_OPERAND, object, NO_OPERAND);
    Type *type = boxed_type(instruction->type);
    test->type = type;
    test->test = IF_BELOW;
    test->temporary_count = 1;
    // A cast to an array type nearly always finds exactly that type, and the helper takes the rest.
    if (op == MACHINE_CHECK_UNBOX || type_is_exact(type) || (op == MACHINE_CHECK_CAST && type_is_array(type)))
        test->test = IF_EQUAL;
    else if (is_made_at_run_time(selection, type))
        test->temporary_count = 0;
    else if (type_has_subtype_set(type))
        test->temporary_count = wants_fast_paths(selection) ? MOST_TEMPORARIES : 0;
    return test;
}

FlagTest select_type_test(Selection *selection, const Instruction *instruction) {
    return add_type_test(selection, MACHINE_IS_INSTANCE, instruction)->test;
}

static Operand set_byte(Selection *selection, FlagTest test) {
    keep_flags(selection);
    Operand result = compute(selection, MACHINE_PLAIN, X86_SET, STORAGE_I4, NO_OPERAND, NO_OPERAND);
    selection->last->test = test;
    return result;
}

Operand materialize_flags(Selection *selection, FlagTest test) {
    Operand byte;
    if (test < IF_FLOATS_EQUAL) {
        byte = set_byte(selection, test);
    } else {
        bool is_equal = test == IF_FLOATS_EQUAL;
        Operand zero = set_byte(selection, is_equal ? IF_EQUAL : IF_NOT_EQUAL);
        Operand parity = set_byte(selection, is_equal ? IF_NO_PARITY : IF_PARITY);
        byte = compute(selection, MACHINE_TIED, is_equal ? X86_AND : X86_OR, STORAGE_I4, zero, parity);
    }
    return load_from(selection, STORAGE_U1, byte);
}

static Operand move_if(Selection *selection, FlagTest test, Storage storage, Operand otherwise, Operand chosen) {
    keep_flags(selection);
    Operand result = compute(selection, storage_is_float(storage) ? MACHINE_SELECT : MACHINE_TIED, X86_CMOV, storage,
                             otherwise, chosen);
    selection->last->test = test;
    selection->last->commutes = true;
    return result;
}

// minsd is exactly `a < b ? a : b`, and maxsd `a > b ? a : b`. Returns NO_OPERAND for anything else.
static Operand select_extreme(Selection *selection) {
    Location *const *sources = selection->instruction->sources;
    Comparison comparison = {selection->instruction->condition, sources[0], sources[1]};
    bool is_negated = comparison.condition == CONDITION_UGE || comparison.condition == CONDITION_ULE;
    if (is_negated) comparison.condition = condition_negated(comparison.condition, true);
    const Location *chosen = sources[2 + is_negated];
    if (!location_equals(comparison.a, chosen)) comparison = swapped(comparison);
    if ((comparison.condition != CONDITION_LT && comparison.condition != CONDITION_GT) ||
        !location_equals(comparison.a, chosen) || !location_equals(comparison.b, sources[3 - is_negated]))
        return NO_OPERAND;
    Operand a = source_operand(selection, comparison.a, 0);
    Operand b = source_operand(selection, comparison.b, OR_MEMORY);
    return compute(selection, has_vex(selection) ? MACHINE_PLAIN : MACHINE_TIED,
                   comparison.condition == CONDITION_LT ? X86_FLOAT_MIN : X86_FLOAT_MAX, chosen->storage, a, b);
}

Operand select_choice(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    Storage storage = value_storage(instruction->sources[2]);
    Operand extreme = storage_is_float(storage) && !storage_is_vector(storage) ? select_extreme(selection) : NO_OPERAND;
    if (extreme.kind) return extreme;
    Operand chosen = source_operand(selection, instruction->sources[2], 0);
    Operand otherwise = source_operand(selection, instruction->sources[3], 0);
    FlagTest test = select_condition(selection, instruction);
    if (test < IF_FLOATS_EQUAL || storage_is_float(storage))
        return move_if(selection, test, storage, otherwise, chosen);
    Operand if_equal = test == IF_FLOATS_EQUAL ? chosen : otherwise;
    Operand if_different = test == IF_FLOATS_EQUAL ? otherwise : chosen;
    Operand if_ordered = move_if(selection, IF_NOT_EQUAL, storage, if_equal, if_different);
    return move_if(selection, IF_PARITY, storage, if_ordered, if_different);
}

void throw_if(Selection *selection, FlagTest test, Helper helper) {
    keep_flags(selection);
    MachineInstruction *check =
        add_machine(selection, MACHINE_THROW_IF, X86_JMP, 0, NO_OPERAND, NO_OPERAND, NO_OPERAND);
    check->test = test;
    check->helper = helper;
}

static void throw_unless(Selection *selection, Comparison comparison, Helper helper) {
    throw_if(selection, flag_test_negated(compare_integers(selection, comparison)), helper);
}

static void select_quotient_check(Selection *selection, const Location *dividend, const Location *divisor) {
    Storage storage = value_storage(dividend);
    Operand value = source_operand(selection, dividend, 0);
    Operand least = storage == STORAGE_I4 ? immediate(INT32_MIN) : integer_operand(selection, storage, INT64_MIN);
    Operand unless_least = compute(selection, MACHINE_TIED, X86_XOR, storage, value, least);
    Operand unless_minus_one =
        compute(selection, MACHINE_TIED, X86_ADD, storage, source_operand(selection, divisor, 0), immediate(1));
    compute(selection, MACHINE_TIED, X86_OR, storage, unless_least, unless_minus_one);
    throw_if(selection, IF_EQUAL, HELPER_THROW_OVERFLOW);
}

static void select_store_check(Selection *selection, Location *const *sources) {
    Operand array = source_operand(selection, sources[0], 0);
    Operand object = source_operand(selection, sources[1], 0);
    add_machine(selection, MACHINE_CHECK_STORE, X86_CMP, 8, NO_OPERAND, array, object);
    selection->last->temporary_count = wants_fast_paths(selection) ? 2 : 0;
}

void select_check(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    Location *const *sources = instruction->sources;
    switch (instruction->op) {
    case OP_CHECK_BOUNDS:
        throw_unless(selection, (Comparison){CONDITION_ULT, sources[0], sources[1]}, HELPER_THROW_INDEX_OUT_OF_RANGE);
        break;
    case OP_CHECK_OVERFLOW:
        throw_if(selection, flag_test_negated(select_condition(selection, instruction)), HELPER_THROW_OVERFLOW);
        break;
    case OP_CHECK_DIVISOR: {
        Location zero = {.kind = LOCATION_INTEGER, .storage = value_storage(sources[0])};
        throw_unless(selection, (Comparison){CONDITION_NE, sources[0], &zero}, HELPER_THROW_DIVIDE_BY_ZERO);
        break;
    }
    case OP_CHECK_QUOTIENT: select_quotient_check(selection, sources[0], sources[1]); break;
    case OP_CHECK_CAST: add_type_test(selection, MACHINE_CHECK_CAST, instruction); break;
    case OP_CHECK_UNBOX: add_type_test(selection, MACHINE_CHECK_UNBOX, instruction)->type = instruction->type; break;
    case OP_CHECK_STORE: select_store_check(selection, sources); break;
    default:
        if (instruction->type->startup->initializer)
            add_machine(selection, MACHINE_CHECK_INIT, X86_CMP, 8, NO_OPERAND, NO_OPERAND, NO_OPERAND)->type =
                instruction->type;
        break;
    }
}
