// Decides what a program that reaches reflection keeps for it, and builds its catalog. docs/reflection.md has the
// rules.
#pragma once

#include "frontend/reach/markers.h"

typedef struct Reflection Reflection;

// What reachability must add.
typedef struct ReflectionNeeds {
    MethodList methods;
    TypeList objects;
} ReflectionNeeds;

// `markers` has those that have been reached, and goes on changing. So does `named`, the types in a `typeof`.
Reflection *reflection_new(Frontend *frontend, Method *const *markers, const TypeList *named);
// For each time that reachability has nothing left to do. It needs nothing more once it has finished.
ReflectionNeeds reflection_advance(Reflection *reflection);
Data *reflection_finish(Reflection *reflection);
