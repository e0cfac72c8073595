// Builds the catalog of a closed program that reaches reflection. docs/reflection.md has the rules.
#pragma once

#include "frontend/intrinsics/markers.h"
#include "frontend/reflection/demands.h"

typedef struct Reflection Reflection;

// What reachability must add.
typedef struct ReflectionNeeds {
    MethodList methods;
    TypeList objects;
} ReflectionNeeds;

// `markers` holds the markers that have been reached, and `named` the types in a `typeof`. Both belong to the caller,
// who goes on adding to them.
Reflection *reflection_new(Frontend *frontend, Method *const *markers, const TypeList *named);
// Call this each time that reachability runs out of work, until it returns no needs.
ReflectionNeeds reflection_advance(Reflection *reflection, const Demands *demands);
// The methods and the types that the catalog offers so far. The first of the types is null.
const MethodList *reflection_code(const Reflection *reflection);
const TypeList *reflection_types(const Reflection *reflection);
// Returns the finished catalog.
Data *reflection_finish(Reflection *reflection);

// The method is to get a new body, which reflection must look at in its turn.
void reflection_forget_body(Reflection *reflection, const Method *method);
