// Writes the LateIndex of abi/late.h, by which an open program's late compiler finds all that the image has.
#pragma once

#include "backend/link/linker.h"
#include "backend/link/selector-slots.h"
#include "backend/link/type-numbers.h"
#include "ir/stable-names.h"

typedef struct IndexWriter IndexWriter;

// Makes the entry of each method that is left to the late compiler. This comes before anything refers to one.
IndexWriter *begin_late_index(Linker *linker);
// Lists all that is kept, and makes the layout reach it. `header` has the settings, and gets the rest.
void write_late_index(IndexWriter *writer, Layout *layout, const Numbering *numbering, const MethodTables *tables,
                      LateIndex header);
