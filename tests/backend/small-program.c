#include "tests/backend/small-program.h"

Type *small_type(Program *program, TypeKind kind, const char *name, Type *base) {
    Type *type = program_add_type(program, kind, kind == TYPE_VALUE ? STORAGE_STRUCT : STORAGE_REF);
    type->name = name;
    type->base = base;
    type->has_hierarchy = type->has_layout = true;
    type->size = type->alignment = 8;
    type->instance_size = SMALLEST_OBJECT_SIZE;
    if (base)
        FOR_EACH (interface, &base->interfaces) PUSH(&program->arena, &type->interfaces, interface);
    return type;
}

Type *small_vector(Program *program, Type *element) {
    Type *type = small_type(program, TYPE_VECTOR, NULL, program->array_class);
    type->element = element;
    type->rank = 1;
    return type;
}

void small_program_start(Program *program) {
    *program = (Program){.is_complete = true};
    program->object_type = small_type(program, TYPE_CLASS, "Object", NULL);
    program->string_type = small_type(program, TYPE_CLASS, "String", program->object_type);
    program->array_class = small_type(program, TYPE_CLASS, "Array", program->object_type);
    program->runtime_type = small_type(program, TYPE_CLASS, "RuntimeType", program->object_type);
}

Method *small_method(Program *program, const char *name) {
    Method *method = program_add_method(program, program->object_type, name);
    method->flags = METHOD_IS_STATIC | METHOD_IS_REACHED;
    method->trace_type = "Small";
    method->trace_name = name;
    method->body = function_new(program, method);
    method->body->is_ssa = true;
    function_add_block(method->body, NULL);
    return method;
}

Method *small_native(Program *program, const char *symbol) {
    Method *method = program_add_method(program, program->object_type, symbol);
    method->native_symbol = symbol;
    return method;
}

Method *small_main(Program *program) {
    Method *method = small_method(program, "Main");
    method->export_symbol = "test_main";
    PUSH(&program->arena, &program->exports, method);
    return method;
}

Selector *small_selector(Program *program, const char *name) {
    Selector *selector = NEW(&program->arena, Selector);
    selector->method = program_add_method(program, program->object_type, name);
    selector->method->selector = selector;
    PUSH(&program->arena, &program->selectors, selector);
    return selector;
}

Instruction *small_append(Method *method, Opcode op, Location *destination, uint32_t count, Location *const *sources) {
    Instruction *instruction = instruction_new(method->body, op, destination, count, sources);
    block_append(LAST(&method->body->blocks), instruction);
    return instruction;
}

void small_call(Method *caller, Method *callee, uint32_t count, Location *const *arguments) {
    small_append(caller, OP_CALL, NULL, count, arguments)->method = callee;
}

void small_return(Method *method, Location *value) {
    method->body->results[0] = value->storage;
    method->body->result_count = 1;
    small_append(method, OP_RETURN, NULL, 1, &value);
}

Method *small_constant_method(Program *program, const char *name, int32_t value) {
    Method *method = small_method(program, name);
    small_return(method, new_integer(method->body, STORAGE_I4, value));
    return method;
}

uint32_t small_random(uint64_t *state, uint32_t limit) {
    *state = hash_combine(*state, 0x2545f4914f6cdd1dU);
    return (uint32_t)(*state % limit);
}
