// Vectors in the sandbox. As a Word, one is the bits of each eight bytes, or a chunk that holds it and never changes.
#pragma once

#include "opt/preinit/sandbox.h"

Word load_vector(Sandbox *sandbox, Word address, Storage storage);
void store_vector(Sandbox *sandbox, Word address, Storage storage, Word vector);
// For an instruction on vectors, with the values of its sources.
Word compute_vector(Sandbox *sandbox, const Instruction *instruction, const Word *sources);
