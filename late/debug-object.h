// Describes one late function to a debugger, as an ELF file in memory.
#pragma once

#include "backend/link/piece.h"

// The piece has its address. The file has its name and how to unwind it, and with -g its lines and variables.
Buffer make_debug_object(Arena *arena, const Piece *code);
