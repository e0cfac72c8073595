// The loader turns rows of metadata into the IR's types, methods and fields, each once and only when it is asked for.
// The other headers of this folder do the asking. This one starts the loader, and has the state that its files share.
#pragma once

#include "frontend/load/sources.h"

typedef struct Undo {
    void (*run)(void *subject);
    void *subject;
} Undo;

typedef struct LoaderState {
    BytesMap shapes;    // Types and methods, by what they are made from.
    BytesMap known;     // Types, methods and fields that the compiler names.
    Map fields;         // By type and row.
    BytesMap aliases;   // IndexLists of the stubs' tokens, by the simple name of the real type.
    Map field_aliases;  // From a token of the stubs to that of the real field.
    Map field_sections; // Private to field-data.c.
    Map trace_names;    // By Definition, and by MethodDefinition.
    Map waits;          // Private to unfinished.c.
    Type *primitives[ELEMENT_CODE_COUNT];
    Type *broken_type;  // Stands for any type after an error.
    Type *stand_in;     // Null until it is needed.
    uint32_t nesting;   // Of the loader's recursion.
    VECTOR(Undo) undos; // These two are recovery.c's.
    const Problem *cause;
} LoaderState;

// What has been loaded from one assembly so far, by row.
typedef struct LoadedRows {
    Definition **definitions, **referenced_types;
    MethodDefinition **methods, **referenced_methods;
    uint32_t room[4];          // How many rows each of those can take, in that order.
    BytesMap *exposed_statics; // By name. Null until exposed-statics.c needs it.
} LoadedRows;

// Opens the input, the framework and the references, binds the stubs and finds the entry point. After an error, only
// close_loader may follow.
void open_loader(Frontend *frontend);
// Closes the assemblies.
void close_loader(Frontend *frontend);

// Its arrays move when the assembly has grown.
LoadedRows *loaded_rows(Assembly *assembly);

// Guards a recursion whose depth the input decides. If it returns true, the caller ends with leave_nested.
bool enter_nested(Frontend *frontend, const Assembly *assembly);
static inline void leave_nested(Frontend *frontend) { frontend->loader->nesting--; }
