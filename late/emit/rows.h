// Writes the tables and heaps of an assembly that the program builds, as frontend/read/growth.h lays them out.
// corlib-stubs/Emit/ModuleBuilders.cs says what goes into each row. Each of these is for the work of a request.
#pragma once

#include "frontend/read/growth.h"
#include "late/late.h"

// corlib-stubs/Emit/ModuleBuilders.cs mirrors this.
typedef enum Heap { HEAP_TEXTS, HEAP_BLOBS, HEAP_USER_STRINGS, HEAP_COUNT } Heap;

// Gives the metadata tables and heaps that are empty, and can grow.
void start_growth(Late *late, Metadata *metadata);

// Both give the offset, which is the same for the same bytes. Past a heap's limit they fail.
uint32_t add_to_heap(Late *late, Assembly *assembly, Heap heap, Cursor bytes);
uint32_t add_name(Late *late, Assembly *assembly, const char *text);

// A reference is added only once, and a row of which an owner has only one takes the place of the last. Past a table's
// limit it fails.
Token add_row(Late *late, Assembly *assembly, Table table, const GrownRow *row);

// The two parts of a type's name, as offsets of texts.
typedef struct SplitName {
    uint32_t name_space, name;
} SplitName;
SplitName add_type_name(Late *late, Assembly *assembly, const char *full_name);
