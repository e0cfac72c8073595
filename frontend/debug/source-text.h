// Finds the source text that an offset in CIL came from, through PDBs. Only one thread may be using the program.
#pragma once

#include "ir/function.h"

typedef struct Document Document;

// A statement. Lines and columns count from 1. All is zero if it is not known.
typedef struct SourcePlace {
    Document *document;
    uint32_t line, column, last_line;
} SourcePlace;

SourcePlace source_place(const Method *method, uint32_t cil_offset);
// The lines from the method's first statement to its last.
SourcePlace source_extent(const Method *method);
// For a method whose extent has no line: the reason, as a sentence.
const char *explain_lack_of_lines(const Method *method);
// For an async method or an iterator: the MethodDef row, in its assembly, of the MoveNext that has its lines. Or zero.
uint32_t move_next_row(const Method *method);

// The path as the C# compiler was given it.
const char *document_path(const Document *document);
// The text that the PDB embeds, or else that of a file with the checksum that the PDB gives. The file is sought at its
// path, then at ever shorter ends of that path, from the current folder and from the assembly's folder and those above
// it. Empty if none is found.
StringList document_lines(Document *document);
