// Writes the tables of abi/image.h that lead from a return address to handlers and method names.
#pragma once

#include "backend/link/linker.h"

// Makes the method's CodeSites and handlers, which are reached whenever its code is.
void link_sites(Linker *linker, Piece *function, const Code *code);
// A FunctionEntry for each of these pieces of code.
Piece *function_table(Linker *linker, const PieceList *functions);
