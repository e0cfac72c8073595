// The family of rules in simplify.h for instructions on vectors. It applies at most one.
#pragma once

#include "opt/analysis/values.h"

bool simplify_vector(Values *values, Instruction *instruction);
