// Builds the Catalog of abi/catalog.h. Adding something adds all that its rows mention; adding it again does nothing.
#pragma once

#include "abi/catalog.h"
#include "frontend/load/loader.h"

typedef struct CatalogBuilder CatalogBuilder;

// A row that has custom attributes.
typedef struct Decorated {
    Assembly *assembly;
    Token token;
} Decorated;

typedef struct CatalogContents {
    TypeList types; // By index, so the first is null.
    VECTOR(Assembly *) assemblies;
    VECTOR(Decorated) decorated;
} CatalogContents;

CatalogBuilder *catalog_new(Frontend *frontend);
const CatalogContents *catalog_contents(const CatalogBuilder *catalog);

void catalog_assembly(CatalogBuilder *catalog, Assembly *assembly);
void catalog_resources(CatalogBuilder *catalog, Assembly *assembly);
// Gives its index, or zero if it has a problem.
uint32_t catalog_type(CatalogBuilder *catalog, Type *type);
void catalog_method(CatalogBuilder *catalog, MethodDefinition *method);
// Its fields and nested types, and the properties and events of the methods that have been added.
void catalog_members(CatalogBuilder *catalog, Definition *definition);
// A row of the CustomAttribute table. Its constructor is declared by `type`.
void catalog_attribute(CatalogBuilder *catalog, Assembly *assembly, Token row, MethodDefinition *constructor,
                       Type *type);
// Likewise, but its type cannot be loaded. Any question about the attributes of its owner then throws, as on .NET.
void catalog_missing_attribute(CatalogBuilder *catalog, Assembly *assembly, Token row, const Problem *problem);

// These give what an entry or a member holds. Null and an empty list give zero.
uint32_t catalog_code(CatalogBuilder *catalog, Method *method);
uint32_t catalog_arguments(CatalogBuilder *catalog, const TypeList *types);
void catalog_entry(CatalogBuilder *catalog, Type *owner, CatalogEntry entry);
void catalog_set_member(CatalogBuilder *catalog, uint32_t index, CatalogMember member);

Data *catalog_finish(CatalogBuilder *catalog, bool lists_absent_names);
