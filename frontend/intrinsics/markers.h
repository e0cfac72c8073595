// A marker is a method of the stubs that reachability watches for. A stub calls one to say what it may do at run time,
// such as box any enum, so that only a program which reaches that stub pays for it. The stubs' Intrinsics.cs says what
// each marker means.
#pragma once

#include "frontend/load/sources.h"

typedef enum Marker {
    NO_MARKER,
    MAY_BOX_ENUMS,
    MAY_BOX_ELEMENTS,
    MAY_MAKE_ARRAYS,
    MAY_MAKE_OBJECTS,
    MAY_FIND_FORMS,
    MAY_LIST_MEMBERS,
    MAY_USE_MEMBERS,
    MAY_READ_ATTRIBUTES,
    MAY_READ_RESOURCES,
    MAY_FIND_TYPES,
    MAY_BIND_DELEGATES,
    MAY_INVOKE_DELEGATES,
    MAY_NAME_DELEGATES,
    // These get their bodies once reachability has ended. Those above do nothing.
    RUNS_STATIC_CONSTRUCTORS,
    INTERNS_STRINGS,
    USES_CATALOG,
    ASKS_FOR_REFLECTION,
    MARKER_COUNT,
} Marker;

Marker marker_of(Frontend *frontend, const Method *method);
