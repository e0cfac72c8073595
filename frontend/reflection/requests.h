// Finds the types that --keep, an rd.xml file, an embedded ILLink descriptor or a [DynamicDependency] names.
#pragma once

#include "frontend/load/sources.h"

// It starts zeroed.
typedef struct Requests {
    TypeList types; // A type may repeat.
    bool has_read_options;
    uint32_t assembly_count, method_count; // How many have been looked at.
} Requests;

// Adds what the assemblies that have been opened, and the methods that have been reached, ask for.
void find_requests(Frontend *frontend, Requests *requests);
// Adds each type of the assembly whose full name matches the pattern. Null matches all.
void request_types(Requests *requests, Assembly *assembly, const char *pattern);
// The type's own methods that have CIL and no type parameters.
MethodList compilable_methods(Frontend *frontend, Type *type, Arena *arena);
