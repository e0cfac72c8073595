// Whether a type may be the argument of a generic parameter (ECMA-335 II.9.11).
#pragma once

#include "frontend/load/sources.h"

typedef enum Fitness { ARGUMENT_FITS, ARGUMENT_VIOLATES, CONSTRAINT_UNUSABLE } Fitness;

// `parameter` is a row of GenericParam, and `scope` has all the arguments.
Fitness argument_fitness(Assembly *assembly, Token parameter, Type *argument, Scope scope);
