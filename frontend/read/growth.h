// The tables of an assembly that a running program builds. late/emit writes them, and metadata.h reads them.
//
// A row's token is handed out when it is defined, and the members of several types may be defined in turn. So nothing
// here is sorted, and each row is listed under its owner instead.
#pragma once

#include "base/map.h"
#include "frontend/read/metadata.h"

typedef struct GrownRow {
    uint32_t cells[MOST_COLUMNS]; // As metadata_cell gives them. An address is the offset of a blob.
    Token owner;                  // What metadata_find or metadata_list finds it by. Zero for nothing.
    bool is_unfinished;           // Of a TypeDef: it may still change.
} GrownRow;

typedef struct Growth {
    VECTOR(GrownRow) tables[TABLE_DOCUMENT];
    Map owned;      // IndexLists of rising tokens, by owned_key.
    Map assemblies; // The very Assembly that an AssemblyRef means, by its token. Names need not be unique.
} Growth;

static inline uint64_t owned_key(Token owner, Table table) { return (uint64_t)table << 32 | owner; }
// The row must exist.
static inline GrownRow *grown_row(const Metadata *metadata, Token row) {
    return &metadata->growth->tables[token_table(row)].items[token_row(row) - 1];
}
