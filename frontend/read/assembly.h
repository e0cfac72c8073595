// Opens assemblies, and finds them by name.
#pragma once

#include "frontend/context.h"
#include "frontend/read/metadata-flags.h"
#include "frontend/read/metadata.h"
#include "frontend/read/pe.h"

typedef struct Pdb Pdb;

enum { MANIFEST_ROW = TABLE_ASSEMBLY << 24 | 1 };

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
    uint32_t cargo_number;     // Its place among those that an open program carries, from 1. Zero if it is not carried.
    BytesMap type_tokens;      // The TypeDefs and ExportedTypes, by name.
    BytesMap messages;         // Its string resources, by UTF-16 key.
    Pdb *pdb;                  // Null until it is first asked for.
    struct LoadedRows *loaded; // The loader's own.
};

// Where assemblies come from: assembly-files.h in a build, and cargo.h in a running program.
struct AssemblySource {
    void (*open)(Frontend *frontend); // Sets its input, core and stubs, or reports an error.
    // Both give null if there is no such assembly.
    Assembly *(*find)(Frontend *frontend, const char *name);
    Assembly *(*find_in_framework)(Frontend *frontend, const char *name);
    // Gives the path of the assembly's PDB, or null. `file_name` is what the assembly calls it, or null.
    const char *(*read_pdb)(const Assembly *assembly, const char *file_name, Cursor *bytes);
    void (*close)(Assembly *assembly);
};

// What one run has read.
typedef struct AssemblySet {
    const AssemblySource *source;
    const char *framework; // Its folder.
    struct Cargo *cargo;   // Private to cargo.c.
    // If set, it says what a name means to any assembly but the stubs. It may report an error, and then gives null.
    Assembly *(*resolve)(void *context, Assembly *referrer, const char *name);
    void *resolve_context;
    VECTOR(Assembly *) open;
    BytesMap by_name; // In lower case.
    StringList pdb_files, pdb_warnings;
} AssemblySet;

// Both return null after an error. The bytes must outlive the program. Neither adds to the AssemblySet.
Assembly *assembly_from_bytes(Frontend *frontend, const char *path, Cursor bytes, bool is_framework);
Assembly *assembly_from_packed(Frontend *frontend, const char *path, PackedFile *file, bool is_framework);
// Reads the headers of `pe.file`. Returns null, or why the file is of no use.
const char *assembly_read(Assembly *assembly);
// What the manifest's attributes say of Assembly.wraps_exceptions.
bool wraps_exceptions(const Metadata *metadata);
// The one place that gives an assembly the rights that only the framework has.
void mark_as_framework(Assembly *assembly);

// What a name has been found to mean so far, or null.
Assembly *assembly_named(Frontend *frontend, const char *name);
void set_assembly_named(Frontend *frontend, const char *name, Assembly *assembly);
// Asks the source. Null if there is none.
Assembly *assembly_find(Frontend *frontend, const char *name);
// What the name means to the referrer. The stubs never get an assembly that only shares its name with the framework's.
Assembly *assembly_find_for(Assembly *referrer, const char *name);
// Whether the assembly's version is at least the one that `reference`, an AssemblyRef of the referrer, asks for.
bool assembly_satisfies(const Assembly *assembly, const Assembly *referrer, Token reference);
// As Assembly.FullName, for a row of Assembly or AssemblyRef.
const char *assembly_display_name(const Assembly *assembly, Token row);
// Likewise its four numbers, the first in the top bits.
uint64_t assembly_version(const Metadata *metadata, Token row);
