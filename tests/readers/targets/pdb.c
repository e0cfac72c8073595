// Portable PDBs: reads one whole, then each method's lines and locals, and the sources that it embeds.
#include "frontend/read/pdb.h"

#include "frontend/debug/source-text.h"
#include "tests/readers/targets/common.h"

enum { PDB_ID_SIZE = 20, LOCAL_COUNT = 16 };

// A PDB is read only if it has its assembly's id, which is zero in one without debug entries. Gives its method count.
static uint32_t clear_id(uint8_t *bytes, size_t size, Arena *arena) {
    Metadata metadata = {.path = "", .diagnostics = &(Diagnostics){.arena = arena}};
    if (metadata_read(&metadata, (Cursor){.bytes = bytes, .size = size}) || metadata.pdb.size < PDB_ID_SIZE) return 0;
    memset(bytes + (metadata.pdb.bytes - bytes), 0, PDB_ID_SIZE);
    return metadata_row_count(&metadata, TABLE_METHOD_DEBUG);
}

static void read_method(Assembly *assembly, Token method, Arena *arena) {
    SequencePointList points = pdb_sequence_points(assembly, method);
    FOR_EACH (point, &points) {
        if (!point.document->embedded.size) continue;
        point.document->hash.size = 0; // So that no path in the input is looked for on this machine.
        document_lines(point.document);
    }
    pdb_local_names(assembly, method, LOCAL_COUNT, arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    uint8_t *copy = arena_copy(&arena, bytes, size);
    uint32_t method_count = clear_id(copy, size, &arena);
    write_input("input.pdb", copy, size);
    Assembly assembly = {.frontend = &(Frontend){.arena = &arena, .assemblies = &(AssemblySet){0}},
                         .path = "input.dll"};
    for (uint32_t row = 1; row <= method_count + 1; row++)
        read_method(&assembly, token_new(TABLE_METHOD_DEF, row), &arena);
    arena_free(&arena);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t largest_size, unsigned seed) {
    return mutate_in_place(bytes, size, largest_size, seed);
}
