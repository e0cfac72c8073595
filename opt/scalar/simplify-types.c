// Rules for casts and type tests. They hold whether or not the program is closed.
#include "opt/scalar/simplify.h"

static bool is_in_class_tree(const Type *type) { return type->kind == TYPE_CLASS && !(type->flags & TYPE_IS_VARIANT); }

// Whether the object, if it is not null, is a `target`.
static Answer decide_instance(const Values *values, const Location *object, Type *target) {
    if (target == values->function->program->object_type) return ANSWER_YES;
    Fact known = value_type(values, object);
    if (!known.type || (target->flags & TYPE_IS_NULLABLE)) return ANSWER_UNKNOWN;
    if (known.is_exact) return type_is_assignable(known.type, target) ? ANSWER_YES : ANSWER_NO;
    if (known.type == target) return ANSWER_YES;
    // An int[] may be a uint[], and so on: only among classes and interfaces does a test carry over.
    if (known.type->kind != TYPE_CLASS && known.type->kind != TYPE_INTERFACE) return ANSWER_UNKNOWN;
    if (type_is_assignable(known.type, target)) return ANSWER_YES;
    bool are_apart =
        is_in_class_tree(known.type) && is_in_class_tree(target) && !type_is_assignable(target, known.type);
    return are_apart ? ANSWER_NO : ANSWER_UNKNOWN;
}

static bool array_accepts(const Values *values, const Location *array, const Location *object) {
    if (location_is_integer(object, 0)) return true;
    const Instruction *load = value_defined_by(values, object, OP_MOVE);
    if (load && load->sources[0]->kind == LOCATION_ELEMENT && same_value(load->sources[0]->base, array)) return true;
    Fact known = value_type(values, array);
    if (!known.type || !type_is_array(known.type)) return false;
    Type *element = known.type->element;
    if (element->kind == TYPE_VECTOR && !known.is_exact && value_type(values, object).type == element)
        return element->element->kind == TYPE_VALUE; // Whatever the array's real type, it accepts this one.
    return known.is_exact && decide_instance(values, object, element) == ANSWER_YES;
}

bool simplify_type_test(Values *values, Instruction *instruction) {
    Location *object = instruction->sources[0];
    bool is_null = location_is_integer(object, 0);
    Fact known = value_type(values, object);
    switch (instruction->op) {
    case OP_CHECK_CAST:
        return (is_null || decide_instance(values, object, instruction->type) == ANSWER_YES) &&
               become_nop(values, instruction);
    case OP_CHECK_UNBOX:
        return known.type && type_unboxes_as(known.type, instruction->type) && become_nop(values, instruction);
    case OP_CHECK_STORE:
        return array_accepts(values, object, instruction->sources[1]) && become_nop(values, instruction);
    case OP_TYPE_OF:
        return known.is_exact && become_value(values, instruction, new_type_handle(values->function, known.type));
    default: break;
    }
    Answer answer = is_null ? ANSWER_NO : decide_instance(values, object, instruction->type);
    if (answer == ANSWER_UNKNOWN) return false;
    if (answer == ANSWER_NO) return become_integer(values, instruction, 0);
    instruction->condition = CONDITION_NE;
    return become(values, instruction, OP_COMPARE, object, new_zero(values->function, STORAGE_REF));
}
