// Puts the linker's pieces into the running program.
#pragma once

#include "backend/link/linker.h"
#include "late/memory.h"

// A piece that stands for what lies at this address already.
Piece *piece_at(Arena *arena, const void *address);
// Writes a piece that has been given its address. What it refers to and has no address is allocated as lasting data.
// `constants` has the addresses of what may be shared, by its bytes.
void place_data(Late *late, Piece *piece, BytesMap *constants);
// Puts a function table that has one function into a block, with all that it refers to and that has no address.
LateFunction *place_function(Arena *scratch, Piece *table, const Piece *code, Method *method);
