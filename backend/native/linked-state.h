// What the parts of this folder share.
#pragma once

#include "backend/native/linked-code.h"

struct LinkedCode {
    NativeContext context;
    LinkOptions options;
    NativeObjectList objects;
    // By name. That of a symbol in a scope starts with the scope and a space.
    BytesMap offered;       // The first NativeSymbol of the best rank that defines it, loaded or not.
    BytesMap defined;       // The NativeSymbol that wins among the loaded.
    BytesMap wanted;        // A NativeSymbol of the user's that is undefined or weak.
    BytesMap exports;       // A RuntimeSymbol for each of the program's entry points.
    BytesMap groups;        // The NativeObject that has brought a COMDAT group.
    const char *icu_suffix; // Of the symbols of the user's ICU. Null if there is none.

    NativeObjectList loaded;
    uint32_t followed_count;         // So many of those have had their undefined symbols looked for.
    NativeSectionList made_sections; // Those that are in no object's table.
    VECTOR(NativeSymbol *) made_symbols;
};
