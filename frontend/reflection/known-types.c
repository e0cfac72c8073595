// A System.Type is known if it comes from a `typeof`, or from GetType on an object whose static type has few subtypes.
// Nothing is followed through memory or into another method.
#include "frontend/reflection/known-types.h"

#include "frontend/load/definitions.h"

enum { MOST_STEPS = 64 }; // A search that goes round a loop ends when it has taken these.

typedef struct Search {
    const Function *function;
    Arena *arena;
    uint32_t step_count;
} Search;

// Any type of the class library but these might stand for hundreds of others.
static bool has_few_subtypes(const Type *type) {
    return type_is_array(type) || type_is_exact(type) || type->kind == TYPE_VALUE ||
           type == type->program->array_class || type_is_known(type, "System", "Enum") ||
           (type_definition(type) && !type_definition(type)->assembly->is_framework);
}

typedef bool Follow(Search *search, const Location *value, TypeList *types);
typedef bool FollowDefinition(Search *search, const Instruction *instruction, TypeList *types);

// Copies are followed with `follow`, and any other instruction that assigns the local with `follow_definition`.
static bool follow_local(Search *search, const Location *local, TypeList *types, Follow *follow,
                         FollowDefinition *follow_definition) {
    if (local->kind != LOCATION_LOCAL || ++search->step_count > MOST_STEPS) return false;
    FOR_EACH (block, &search->function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            bool assigns = false;
            FOR_EACH_RESULT (result, instruction) assigns |= *result == local;
            if (!assigns) continue;
            bool is_copy = instruction->op == OP_MOVE || instruction->op == OP_PHI || instruction->op == OP_SELECT;
            if (!is_copy && !follow_definition(search, instruction, types)) return false;
            for (uint32_t i = instruction->op == OP_SELECT ? 2 : 0; is_copy && i < instruction->source_count; i++)
                if (!follow(search, instruction->sources[i], types)) return false;
        }
    }
    return true;
}

static bool follow_allocation(Search *search, const Instruction *instruction, TypeList *types) {
    if (instruction->op == OP_NEW) PUSH(search->arena, types, instruction->type);
    return instruction->op == OP_NEW;
}

static bool follow_object(Search *search, const Location *object, TypeList *types) {
    if (object->kind == LOCATION_INTEGER) return !object->integer;
    Type *bound = object->kind == LOCATION_DATA ? object->data->type : object->type;
    if (!bound || !has_few_subtypes(bound))
        return follow_local(search, object, types, follow_object, follow_allocation);
    FOR_EACH (type, &search->function->program->constructed) {
        bool may_claim_it = bound->kind == TYPE_INTERFACE && (type->flags & TYPE_IS_DYNAMIC_CASTABLE);
        if (may_claim_it || type_is_assignable(type, bound)) PUSH(search->arena, types, type);
    }
    return true;
}

static bool follow_type(Search *search, const Location *value, TypeList *types);

static bool follow_question(Search *search, const Instruction *instruction, TypeList *types) {
    if (instruction->op == OP_TYPE_OF) return follow_object(search, instruction->sources[0], types);
    if ((instruction->op != OP_CALL && instruction->op != OP_CALL_VIRTUAL) || instruction->source_count != 1 ||
        !is_of_core_library(instruction->method))
        return false;
    const char *name = instruction->method->name;
    if (!strcmp(name, "GetTypeInfo")) return follow_type(search, instruction->sources[0], types);
    TypeList holders = {0};
    if (strcmp(name, "GetElementType") != 0 || !follow_type(search, instruction->sources[0], &holders)) return false;
    FOR_EACH (holder, &holders)
        if (holder->kind >= TYPE_VECTOR && holder->element) PUSH(search->arena, types, holder->element);
    return true;
}

static bool follow_type(Search *search, const Location *value, TypeList *types) {
    if (value->kind == LOCATION_INTEGER) return !value->integer;
    if (value->kind != LOCATION_TYPE) return follow_local(search, value, types, follow_type, follow_question);
    PUSH(search->arena, types, value->handle);
    return true;
}

bool find_type_values(const Function *function, const Location *value, TypeList *types, Arena *arena) {
    return follow_type(&(Search){.function = function, .arena = arena}, value, types);
}

bool find_object_types(const Function *function, const Location *object, TypeList *types, Arena *arena) {
    return follow_object(&(Search){.function = function, .arena = arena}, object, types);
}

bool mentions_function_pointer(const Type *type) {
    while (type->kind >= TYPE_VECTOR && type->element) type = type->element;
    return type->kind == TYPE_FUNCTION_POINTER;
}
