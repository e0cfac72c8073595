// Vectors in the sandbox. A Word is too small for a vector, so it stands for one in either of two ways: as a number
// that fills each eight bytes, or as the address of a chunk that holds the vector and never changes.
#pragma once

#include "opt/preinit/sandbox.h"

Word load_vector(Sandbox *sandbox, Word address, Storage storage);
void store_vector(Sandbox *sandbox, Word address, Storage storage, Word vector);
// For an instruction on vectors, with the values of its sources.
Word compute_vector(Sandbox *sandbox, const Instruction *instruction, const Word *sources);
