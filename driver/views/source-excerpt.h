// Finds the lines of a source file that make up a method, with its declaration and its closing braces.
#pragma once

#include "frontend/debug/source-text.h"

// It has no line if the PDB has none for the method.
SourcePlace source_excerpt(const Method *method, Arena *scratch);
