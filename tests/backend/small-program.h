// Programs that the tests of the image put together by hand.
#pragma once

#include "ir/function.h"

// An empty, closed program with object, string, System.Array and RuntimeType.
void small_program_start(Program *program);
// A laid-out type with no fields.
Type *small_type(Program *program, TypeKind kind, const char *name, Type *base);
Type *small_vector(Program *program, Type *element);
// A static method of object, with one empty block.
Method *small_method(Program *program, const char *name);
Method *small_native(Program *program, const char *symbol);
// The same, exported as the small runtime's test_main.
Method *small_main(Program *program);
Selector *small_selector(Program *program, const char *name);

// These append to the last block of the method.
Instruction *small_append(Method *method, Opcode op, Location *destination, uint32_t count, Location *const *sources);
void small_call(Method *caller, Method *callee, uint32_t count, Location *const *arguments);
void small_return(Method *method, Location *value);
// A method that returns this I4.
Method *small_constant_method(Program *program, const char *name, int32_t value);

// A seeded number below the limit.
uint32_t small_random(uint64_t *state, uint32_t limit);
