// What the files that build the catalog share.
#pragma once

#include "frontend/reflection/catalog.h"
#include "frontend/reflection/rows.h"

typedef struct ModuleBuilder {
    Assembly *assembly;
    uint32_t index;
    VECTOR(CatalogRow *) rows;
    Map tokens;
} ModuleBuilder;

typedef struct TypeBuilder {
    uint32_t index;
    CatalogType record;
    VECTOR(CatalogEntry) entries;
} TypeBuilder;

struct CatalogBuilder {
    Frontend *frontend;
    Arena *arena;
    CatalogContents contents;
    Buffer bytes;    // The header, then texts and blobs.
    BytesMap shared; // The offset of each text and blob in `bytes`, so that it is stored once.
    Map modules, types, code_indexes;
    SlotNumbers slots;
    MethodList code;
    VECTOR(CatalogMember) members;
    uint32_t described_count; // The types from this index on have yet to get their rows.
    bool is_describing;
};

uint32_t catalog_text(CatalogBuilder *catalog, const char *text);
uint32_t catalog_blob(CatalogBuilder *catalog, const void *bytes, size_t size);
// The blob of a method's, a field's or a property's signature, and that of a TypeDef, TypeRef or TypeSpec.
uint32_t catalog_signature(CatalogBuilder *catalog, Assembly *assembly, Cursor signature);
uint32_t catalog_type_token(CatalogBuilder *catalog, Assembly *assembly, Token token);
// Likewise for a type that cannot be loaded. Reading it throws.
uint32_t catalog_missing_type(CatalogBuilder *catalog, const Problem *problem);

static inline ModuleBuilder *module_builder(const CatalogBuilder *catalog, const Assembly *assembly) {
    return map_get(&catalog->modules, (uintptr_t)assembly);
}
