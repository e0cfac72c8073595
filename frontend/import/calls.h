// Calls, and the other side of them: parameters and returns. Each takes its operands from the stack.
#pragma once

#include "frontend/import/stack.h"
#include "frontend/load/signatures.h"

typedef enum CallFlag { CALL_PLAIN = 0, CALL_VIRTUAL = 1, CALL_TAIL = 2 } CallFlag;

// Gives the function its parameters, results and entry block. Returns the arguments, in the scratch arena.
Value *begin_function(Builder *builder);
void import_return(Builder *builder);

// A tail call may also return, which ends the block.
void import_call(Builder *builder, Method *method, uint32_t flags);
// With the prefix `constrained.`
void import_constrained_call(Builder *builder, Type *type, Method *method, uint32_t flags);
void import_indirect_call(Builder *builder, const Signature *signature, uint32_t flags);
// `parameters` include `this`.
void call_address(Builder *builder, Location *code, const TypeList *parameters, Type *result, uint32_t flags);
// See known_method.
void call_known(Builder *builder, const char *type, const char *name, uint32_t parameter_count, Type *argument);
void import_new_object(Builder *builder, Method *constructor);
// ldftn. `constraint` may be null.
void import_function(Builder *builder, Type *constraint, Method *method);
void import_virtual_function(Builder *builder, Method *method);

// Expands the method in place if the compiler supplies it. Otherwise it returns false, with the stack as it was.
bool expand_call(Builder *builder, Method *method, uint32_t flags);
