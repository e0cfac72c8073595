// What reflection knows at run time: a part of the assemblies' metadata, and the code that it can call.
// corlib-stubs/Reflection/Catalog.cs mirrors this file. A program that reaches no reflection has none of it.
// An open program has no Catalog: its late compiler makes rows and entries on demand, as the end of this file says.
//
// An "offset" counts bytes from the start of the Catalog, and zero is none. Text is UTF-8 and ends with a NUL. A blob
// starts with its length, compressed as in ECMA-335 II.23.2. Entry zero of the types and of the code is null.
//
// Signatures are ECMA-335's, except that every named type is ELEMENT_CLASS and the index of a type, that a modifier
// and a generic instance name their types by index too, and that an array has its rank before its element, and no more.
#pragma once

#include <stdint.h>

typedef struct Catalog {
    uint32_t type_count, types; // CatalogType
    uint32_t descriptors;       // A pointer for each type.
    uint32_t code;              // Pointers to functions.
    uint32_t module_count, modules;
    uint32_t member_count, members;
} Catalog;

typedef struct CatalogType {
    uint32_t module, token; // Of a definition or a generic parameter.
    uint32_t entry_count, entries;
} CatalogType;

// The input's is the first.
typedef struct CatalogModule {
    uint32_t row_count;
    uint32_t rows;     // By rising parent, then token.
    uint32_t by_token; // Their indexes, by rising token.
    uint32_t is_framework;
    uint32_t absent_names; // A blob with a hash_type_name for each top-level type that has no row.
} CatalogModule;

// A row of any table, under its real token.
//
// | Table          | parent          | flags                | name       | blob       | extra                         |
// |----------------|-----------------|----------------------|------------|------------|-------------------------------|
// | Module         |                 |                      | name       | GUID       |                               |
// | Assembly       |                 | flags                | full name  | public key | entry point                   |
// | AssemblyRef    |                 |                      | full name  |            |                               |
// | Resource       |                 |                      | name       | contents   |                               |
// | TypeDef        | enclosing       | virtual slots        |            | base       | type                          |
// | TypeRef, Spec  |                 |                      |            | type       |                               |
// | InterfaceImpl  | TypeDef         |                      |            | type       |                               |
// | MethodImpl     | TypeDef         | declaration          |            | its type   | body                          |
// | ClassLayout    | TypeDef         | packing              |            |            | size                          |
// | GenericParam   | owner           | flags                | name       |            |                               |
// | its Constraint | GenericParam    |                      |            | type       |                               |
// | Field          | TypeDef         | flags                | name       | signature  | whether it is thread static   |
// | FieldLayout    | Field           |                      |            |            | offset                        |
// | MethodDef      | TypeDef         | flags, impl << 16    | name       | signature  | virtual slot                  |
// | ImplMap        | MethodDef       | flags                | symbol     |            | the text of its library       |
// | Param          | MethodDef       | flags                | name       |            | sequence                      |
// | Property,Event | TypeDef         | flags                | name       | signature  |                               |
// | Semantics      | Property, Event | flags                |            |            | method                        |
// | Constant       | owner           | element code         |            | value      |                               |
// | FieldMarshal   | owner           |                      |            | as it is   |                               |
// | Attribute      | owner           |                      |            | as it is   | constructor                   |
// | MemberRef      | type            |                      |            | signature  | the MethodDef, in its module  |
typedef struct CatalogRow {
    uint32_t token, parent, flags, name, blob, extra;
} CatalogRow;

// In the flags of a TypeDef: its members have rows.
enum { CATALOG_HAS_MEMBERS = 1 << 30 };

// In place of a token, in the entries of a type.
enum {
    CATALOG_INITIALIZER = 1, // `code` runs its static constructor.
    CATALOG_OPEN_THUNK,      // Of a delegate: `code` drops the target, and calls what DelegateBinding.CodeFor gives.
};

// How to use one member of a type without open parameters. All but the first two and `offset` are indexes of code.
typedef struct CatalogEntry {
    uint32_t token;
    uint32_t arguments; // Of a generic method: a blob of the indexes of types, 4 bytes each.
    uint32_t code;      // The method itself. For a static field, it gives the address.
    uint32_t boxed;     // The same with an object as `this`.
    uint32_t resolver;  // In place of those two: it gives the code of a virtual method for an object.
    uint32_t invoker;   // object (code, void **arguments), where each argument is given by its address.
    uint32_t offset;    // Of an instance field, from the object's header.
} CatalogEntry;

// A method or a field that an `ldtoken` names, or a method to whose `code` a delegate may point.
typedef struct CatalogMember {
    uint32_t type, token, arguments, code;
} CatalogMember;

// In an open program, offsets are signed and count from the Image, and an entry has offsets in place of indexes of
// code. Signatures are as in the metadata. A TypeDef and an ExportedType have their full name. An InterfaceImpl and a
// constraint have the token of their type as `extra`. Virtual slots and the contents of resources are asked for apart.
//
// This stands for a CatalogMember there. A method of an array has the token that listed_array_method takes.
typedef struct LateMember {
    const struct TypeDescriptor *owner;
    uint32_t token, argument_count;
    const struct TypeDescriptor *arguments[];
} LateMember;

// Goes on from `hash`, which starts as zero. It ignores letter case, and all that is not ASCII.
static inline uint32_t hash_type_name(uint32_t hash, const char *text) {
    for (; *text; text++)
        if ((unsigned char)*text < 0x80) hash = hash * 31 + (uint32_t)(*text | 0x20);
    return hash;
}
