// Reads portable PDBs, embedded in an assembly or beside it. Each is read and checked whole when it is first needed,
// on the thread that may add to the program. One that is damaged, or of another build, adds one warning to
// the AssemblySet's pdb_warnings and then counts as absent. The framework has none.
#pragma once

#include "frontend/read/assembly.h"

// A source file, as the compiler saw it.
typedef struct Document {
    const Assembly *assembly;
    const char *path;
    Cursor hash;     // SHA-1 or SHA-256, by its size.
    Cursor embedded; // Empty, or a size and then the text, which is deflated unless that size is zero.
    // Filled by frontend/debug/source-text.c.
    bool has_sought_lines;
    StringList lines;
} Document;

// The statement that starts at a CIL offset. Lines and columns count from 1. Hidden code has the line 0.
typedef struct SequencePoint {
    uint32_t cil_offset;
    Document *document;
    uint32_t line, column, last_line;
} SequencePoint;

typedef VECTOR(SequencePoint) SequencePointList;

// Empty without a PDB.
Cursor pdb_file(Assembly *assembly);
// By rising offset. Empty without a PDB.
SequencePointList pdb_sequence_points(Assembly *assembly, Token method);

// For an async method or an iterator: the MoveNext that has its statements. Otherwise zero.
Token pdb_move_next(Assembly *assembly, Token method);

// A local has its name between two CIL offsets. Locals of different blocks may share an index.
typedef struct NamedLocal {
    const char *name;
    uint32_t index, start, end;
} NamedLocal;

typedef VECTOR(NamedLocal) NamedLocalList;

NamedLocalList pdb_named_locals(Assembly *assembly, Token method, Arena *arena);
// `count` names, by the index of the local. Null where there is none. Locals that share an index get the first's.
const char **pdb_local_names(Assembly *assembly, Token method, uint32_t count, Arena *arena);

// Undoes raw deflate, which must give exactly this size. Otherwise the result is a failed cursor.
Cursor inflate_bytes(Arena *arena, Cursor deflated, uint32_t size_in_bytes);
