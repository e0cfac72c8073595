// A seeded hierarchy of classes, interfaces, covariant instances and vectors.
#pragma once

#include "tests/backend/small-program.h"

void add_random_types(Program *program, uint64_t *random);
