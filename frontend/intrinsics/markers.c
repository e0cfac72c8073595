#include "frontend/intrinsics/markers.h"

#include "frontend/load/definitions.h"

Marker marker_of(Frontend *frontend, const Method *method) {
    static const char *const names[MARKER_COUNT] = {
        [MAY_BOX_ENUMS] = "MayBoxEnums",
        [MAY_BOX_ELEMENTS] = "MayBoxElements",
        [MAY_MAKE_ARRAYS] = "MayMakeArrays",
        [MAY_MAKE_OBJECTS] = "MayMakeObjects",
        [MAY_FIND_FORMS] = "MayFindForms",
        [MAY_LIST_MEMBERS] = "MayListMembers",
        [MAY_USE_MEMBERS] = "MayUseMembers",
        [MAY_READ_ATTRIBUTES] = "MayReadAttributes",
        [MAY_READ_RESOURCES] = "MayReadResources",
        [MAY_FIND_TYPES] = "MayFindTypes",
        [MAY_BIND_DELEGATES] = "MayBindDelegates",
        [MAY_INVOKE_DELEGATES] = "MayInvokeDelegates",
        [MAY_NAME_DELEGATES] = "MayNameDelegates",
        [RUNS_STATIC_CONSTRUCTORS] = "RunStaticConstructor",
        [INTERNS_STRINGS] = "Literals",
        [USES_CATALOG] = "Catalog",
        [ASKS_FOR_REFLECTION] = "ReflectionIfPresent",
    };
    if (method->owner != known_type(frontend, "Pencil.Intrinsics")) return NO_MARKER;
    for (Marker marker = NO_MARKER + 1; marker < MARKER_COUNT; marker++)
        if (!strcmp(method->name, names[marker])) return marker;
    return NO_MARKER;
}
