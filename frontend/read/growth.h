// The tables of an assembly that a running program builds. late/emit writes them, and metadata.h reads them.
//
// A row's token is handed out when it is defined, and the members of several types may be defined in turn. So nothing
// here is sorted, and each row is listed under its owner instead.
#pragma once

#include "base/map.h"
#include "frontend/read/metadata.h"

typedef struct GrownRow {
    uint32_t cells[MOST_COLUMNS]; // As metadata_cell gives them. An address is the offset of a blob.
    Token owner;                  // What it belongs to, or zero. A nested TypeDef belongs to the enclosing one.
    bool is_unfinished;           // Of a TypeDef: it may still change.
} GrownRow;

typedef struct Growth {
    VECTOR(GrownRow) tables[TABLE_DOCUMENT];
    Map owned;      // IndexLists of rising tokens, by owned_key.
    Map assemblies; // The very Assembly that an AssemblyRef means, by its token. Names need not be unique.
} Growth;

static inline uint64_t owned_key(Token owner, Table table) { return (uint64_t)table << 32 | owner; }
static inline TokenRange owned_rows(const Metadata *metadata, Token owner, Table table) {
    const IndexList *rows = map_get(&metadata->growth->owned, owned_key(owner, table));
    return rows ? (TokenRange){.end = rows->count, .listed = rows->items} : (TokenRange){0};
}
// The row must exist.
static inline GrownRow *grown_row(const Metadata *metadata, Token row) {
    return &metadata->growth->tables[token_table(row)].items[token_row(row) - 1];
}
