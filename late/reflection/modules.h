// Gives reflection the rows of each assembly's metadata, as abi/catalog.h lays them out. They are made when they are
// first asked for, and found again without a request. corlib-stubs/Late/LateMetadata.cs is the other side.
#pragma once

#include "frontend/reflection/rows.h"
#include "late/late.h"
#include "late/pair-table.h"

// There is one for each assembly that reflection has met. It is never freed.
typedef struct LateModule {
    void *loaded; // Its LoadedModule, which managed code sets.
    Assembly *assembly;
    uint32_t is_framework;
    PairTable *rows; // A row by its token, and the children of one by its token and their table.
} LateModule;

typedef struct LateReflection {
    Map modules; // By Assembly.
    SlotNumbers slots;
    Map members;           // A LateMember, by the id of the method.
    Map method_parameters; // A Type, by its MethodDefinition and position.
} LateReflection;

// These are for the work of a request.
LateReflection *late_reflection(Late *late);
LateModule *module_of(Late *late, Assembly *assembly);
// For an assembly whose tables have grown or changed. The rows that were handed out stay as they were.
void forget_rows(Late *late, Assembly *assembly);
// Where code or lasting data is, as a row or an entry of the catalog has it. Null gives zero.
uint32_t catalog_offset(const void *address);
