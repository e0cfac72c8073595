// Reads a row of any table in the one shape that reflection knows: that of CatalogRow, in abi/catalog.h.
// The catalog of a closed program is written from these, and the late compiler hands them out one by one.
#pragma once

#include "frontend/load/sources.h"

typedef struct RowContents {
    uint32_t flags, extra;
    const char *name;    // Or null.
    const char *library; // Of an ImplMap, and otherwise null.
    Cursor blob;         // As in the metadata. Its bytes are null if the table has none.
    Token type;          // What an InterfaceImpl or a constraint names, or the base of a TypeDef.
} RowContents;

// It leaves out what takes loading or unpacking: virtual slots, and the contents of a resource.
RowContents read_row(const Assembly *assembly, Token row, Arena *arena);
// Zero for a row that belongs to the module.
Token parent_of_row(const Metadata *metadata, Token row);
IndexList child_rows(const Metadata *metadata, Token parent, Table table, Arena *arena);

// Virtual slots are numbered down the hierarchy, and within a type in the order of its methods.
typedef struct SlotNumbers {
    Map counts, numbers; // By Definition, and by the MethodDefinition that introduces a slot.
} SlotNumbers;

uint32_t count_slots(SlotNumbers *known, Definition *definition);
// INT32_MAX if it is not virtual.
uint32_t slot_number(SlotNumbers *known, MethodDefinition *method);
