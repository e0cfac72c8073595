// Opens assemblies, and finds them by name.
#pragma once

#include "frontend/context.h"
#include "frontend/read/metadata-flags.h"
#include "frontend/read/metadata.h"
#include "frontend/read/pe.h"

typedef struct Pdb Pdb;

struct Assembly {
    Frontend *frontend;
    const char *path, *name, *display_name;
    PeFile pe;
    Metadata metadata;
    bool is_framework; // Part of the framework, a newer build of such a part, or the stubs.
    // Its CIL comes from a C# compiler, fits the assemblies that it names, and follows no null pointer.
    bool is_trusted;
    bool may_bind_to_runtime;  // Its P/Invokes mean the runtime's functions, whichever library they name.
    bool wraps_exceptions;     // Its handlers see a thrown object that is no Exception as a RuntimeWrappedException.
    BytesMap type_tokens;      // The TypeDefs and ExportedTypes, by name.
    BytesMap messages;         // Its string resources, by UTF-16 key.
    Pdb *pdb;                  // Null until it is first asked for.
    struct LoadedRows *loaded; // The loader's own.
};

// The files that one run has read.
typedef struct AssemblySet {
    const char *framework; // Its folder.
    VECTOR(Assembly *) open;
    BytesMap by_name; // In lower case.
    StringList pdb_files, pdb_warnings;
} AssemblySet;

// Both return null after an error. The bytes must outlive the program.
Assembly *assembly_open(Frontend *frontend, const char *path, bool is_framework);
Assembly *assembly_from_bytes(Frontend *frontend, const char *path, Cursor bytes, bool is_framework);
void assembly_close(Assembly *assembly);

// Looks among the open assemblies, then in the framework, the folders given, and beside the input. An assembly in a
// given folder wins over the framework's if its version is higher. Null if there is none.
Assembly *assembly_find(Frontend *frontend, const char *name);
// Likewise, but the stubs never get an assembly that only shares its name with the framework's.
Assembly *assembly_find_for(Assembly *referrer, const char *name);
// Whether the assembly's version is at least the one that `reference`, an AssemblyRef of the referrer, asks for.
bool assembly_satisfies(const Assembly *assembly, const Assembly *referrer, Token reference);
// As Assembly.FullName, for a row of Assembly or AssemblyRef.
const char *assembly_display_name(const Assembly *assembly, Token row);
