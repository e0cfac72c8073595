// Builds the Catalog of abi/catalog.h. Adding something adds all that its rows mention; adding it again does nothing.
#pragma once

#include "abi/catalog.h"
#include "frontend/load/sources.h"

typedef struct CatalogBuilder CatalogBuilder;

// A row of metadata that is in the catalog and has custom attributes.
typedef struct Decorated {
    Assembly *assembly;
    Token token;
} Decorated;

typedef struct CatalogContents {
    TypeList types; // By their index in the catalog. Index zero means no type, and holds null.
    VECTOR(Assembly *) assemblies;
    VECTOR(Decorated) decorated;
} CatalogContents;

CatalogBuilder *catalog_new(Frontend *frontend);
const CatalogContents *catalog_contents(const CatalogBuilder *catalog);

void catalog_assembly(CatalogBuilder *catalog, Assembly *assembly);
void catalog_resources(CatalogBuilder *catalog, Assembly *assembly);
// Returns the type's index, or zero if the type cannot be loaded.
uint32_t catalog_type(CatalogBuilder *catalog, Type *type);
void catalog_method(CatalogBuilder *catalog, MethodDefinition *method);
// Adds the type's fields and nested types, and those of its properties and events whose accessors have been added.
void catalog_members(CatalogBuilder *catalog, Definition *definition);
// A row of the CustomAttribute table. Its constructor is declared by `type`.
void catalog_attribute(CatalogBuilder *catalog, Assembly *assembly, Token row, MethodDefinition *constructor,
                       Type *type);
// Adds an attribute whose type cannot be loaded. Any question about the attributes of its owner throws, as on .NET.
void catalog_missing_attribute(CatalogBuilder *catalog, Assembly *assembly, Token row, const Problem *problem);

// These return the numbers by which a CatalogEntry or a CatalogMember refers to code and to type arguments. Null and an
// empty list give zero.
uint32_t catalog_code(CatalogBuilder *catalog, Method *method);
uint32_t catalog_arguments(CatalogBuilder *catalog, const TypeList *types);
void catalog_entry(CatalogBuilder *catalog, Type *owner, CatalogEntry entry);
void catalog_set_member(CatalogBuilder *catalog, uint32_t index, CatalogMember member);

// With `lists_absent_names`, each module also has hashes of the names of the types that were left out, so that a search
// by name can tell those from types that do not exist.
Data *catalog_finish(CatalogBuilder *catalog, bool lists_absent_names);
