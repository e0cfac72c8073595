// The members of the class library whose use of reflection can be bounded when the program is compiled.
#pragma once

#include "frontend/reflection/demands.h"
#include "frontend/reflection/known-types.h"

typedef struct CallRule CallRule;

typedef struct CallProver {
    Frontend *frontend;
    Arena *arena;
    Demands *demands;
    BytesMap rules; // By the names of a type and a method. It starts empty.
} CallProver;

// Null if no call of the method can be proved.
const CallRule *find_call_rule(CallProver *prover, const Method *callee);
// Adds all that the call can ask of reflection to the demands, or returns false. `call` is an instruction of `caller`.
// Both are null if the method may be called from anywhere, as through a delegate.
bool prove_call(CallProver *prover, const CallRule *rule, const Method *callee, const Method *caller,
                const Instruction *call);
// Whether proved calls keep the objects of this type to themselves, so that they reach no other code.
bool is_hidden_by_proved_calls(const Type *type);
