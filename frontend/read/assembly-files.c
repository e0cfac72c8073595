#include "frontend/read/assembly-files.h"

#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontend/read/framework.h"
#include "frontend/read/mapped-files.h"
#include "frontend/read/metal-assembly.h"

extern const uint8_t embedded_stubs[], embedded_stubs_end[];

typedef struct Identity {
    uint64_t version;
    Cursor key;
} Identity;

static Identity identity_of(Arena *arena, const Metadata *metadata) {
    Cursor key = metadata_blob(metadata, MANIFEST_ROW, ASSEMBLY_PUBLIC_KEY);
    if (key.size) key.bytes = arena_copy(arena, key.bytes, key.size);
    return (Identity){assembly_version(metadata, MANIFEST_ROW), key};
}

// Zeroed if the path is null, or is no assembly that has code.
static Identity read_identity(Frontend *frontend, const char *path) {
    Diagnostics unread = {.arena = frontend->arena};
    Assembly file = {.frontend = frontend, .is_framework = true, .metadata = {.path = path, .diagnostics = &unread}};
    Identity identity = {0};
    if (path && !map_file(path, &file.pe.file) && !assembly_read(&file))
        identity = identity_of(frontend->arena, &file.metadata);
    unmap_file(file.pe.file);
    return identity;
}

static const char *find_in_folder(Arena *arena, const char *folder, const char *name) {
    if (strchr(name, '/')) return NULL;
    const char *path = find_file(arena, folder, arena_format(arena, "%s.dll", name));
    return path ? path : find_file(arena, folder, arena_format(arena, "%s.exe", name));
}

static const char *framework_file(Frontend *frontend, const char *name) {
    FOR_EACH (folder, &frontend->options.upper_frameworks) {
        const char *path = find_in_folder(frontend->arena, folder, name);
        if (path) return path;
    }
    return find_in_folder(frontend->arena, frontend->assemblies->framework, name);
}

// An assembly with the name and the key of a part of the framework is another build of the same sources. It needs the
// same stubs and native entry points, and earns the same trust.
static bool is_build_of_framework(Frontend *frontend, const Assembly *assembly) {
    Cursor key = metadata_blob(&assembly->metadata, MANIFEST_ROW, ASSEMBLY_PUBLIC_KEY);
    if (!key.size || !frontend->assemblies->framework) return false;
    Cursor other = read_identity(frontend, framework_file(frontend, assembly->name)).key;
    return key.size == other.size && memcmp(key.bytes, other.bytes, key.size) == 0;
}

Assembly *assembly_open(Frontend *frontend, const char *path, bool is_framework) {
    Cursor bytes = {0};
    const char *fault = map_file(path, &bytes);
    if (fault) report_error(frontend->diagnostics, "%s: %s", path, fault);
    Assembly *assembly = fault ? NULL : assembly_from_bytes(frontend, path, bytes, is_framework);
    if (!assembly) {
        unmap_file(bytes);
        return NULL;
    }
    if (!is_framework && is_build_of_framework(frontend, assembly)) mark_as_framework(assembly);
    PUSH(frontend->arena, &frontend->assemblies->open, assembly);
    if (!assembly_named(frontend, assembly->name)) set_assembly_named(frontend, assembly->name, assembly);
    return assembly;
}

static void close_file(Assembly *assembly) { unmap_file(assembly->pe.file); }

static Assembly *find_file_of(Frontend *frontend, const char *name) {
    Arena *arena = frontend->arena;
    Assembly *assembly = assembly_named(frontend, name);
    if (!strcasecmp(name, METAL_ASSEMBLY_NAME) && !(assembly && assembly->is_framework)) {
        size_t size = (size_t)(embedded_metal_assembly_end - embedded_metal_assembly);
        assembly = assembly_from_bytes(frontend, name, (Cursor){.bytes = embedded_metal_assembly, .size = size}, true);
        set_assembly_named(frontend, name, assembly);
    }
    if (assembly) return assembly;
    const char *path = framework_file(frontend, name);
    bool is_framework = path != NULL;
    FOR_EACH (folder, &frontend->options.references) {
        const char *given = !path || is_framework ? find_in_folder(arena, folder, name) : NULL;
        if (!given || (path && read_identity(frontend, given).version <= read_identity(frontend, path).version))
            continue;
        path = given;
        is_framework = false;
    }
    if (!path) {
        const char *input = frontend->options.input;
        const char *slash = strrchr(input, '/');
        path = find_in_folder(arena, slash ? arena_format(arena, "%.*s", (int)(slash - input), input) : ".", name);
    }
    assembly = path ? assembly_open(frontend, path, is_framework) : NULL;
    if (assembly) set_assembly_named(frontend, name, assembly);
    return assembly;
}

static Assembly *find_in_framework(Frontend *frontend, const char *name) {
    const char *path = framework_file(frontend, name);
    FOR_EACH (open, &frontend->assemblies->open)
        if (path && !strcmp(open->path, path)) return open;
    return path ? assembly_open(frontend, path, true) : NULL;
}

static void open_framework(Frontend *frontend) {
    const char *folder = frontend->options.framework ? frontend->options.framework : find_framework(frontend->arena);
    if (!folder) {
        report_error(
            frontend->diagnostics,
            "%s: it needs the .NET 10 framework, which was not found. Install it, or name its folder with --framework",
            frontend->options.input);
        return;
    }
    frontend->assemblies->framework = folder;
    const char *core = arena_format(frontend->arena, "%s/System.Private.CoreLib.dll", folder);
    if (access(core, F_OK) == 0)
        frontend->core = assembly_open(frontend, core, true);
    else
        report_error(frontend->diagnostics,
                     "%s: it is no .NET 10 framework, since it has no System.Private.CoreLib.dll", folder);
}

// Opens the files, and leaves only the folders in the options.
static void open_references(Frontend *frontend) {
    StringList folders = {0};
    FOR_EACH (path, &frontend->options.references) {
        struct stat status;
        if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
            PUSH(frontend->arena, &folders, path);
        else
            assembly_open(frontend, path, false);
    }
    frontend->options.references = folders;
}

static void open_stubs(Frontend *frontend) {
    Cursor bytes = {.bytes = embedded_stubs, .size = (size_t)(embedded_stubs_end - embedded_stubs)};
    frontend->stubs = assembly_from_bytes(frontend, "pencil's stubs", bytes, true);
}

static void open_files(Frontend *frontend) {
    frontend->input = assembly_open(frontend, frontend->options.input, false);
    void (*const steps[])(Frontend *) = {open_framework, open_references, open_stubs};
    for (size_t i = 0; i < COUNT_OF(steps) && !has_failed(frontend); i++) steps[i](frontend);
}

static const char *read_pdb_beside(const Assembly *assembly, const char *file_name, Cursor *bytes) {
    Arena *arena = assembly->frontend->arena;
    const char *name = basename(assembly->path);
    const char *folder =
        name > assembly->path ? arena_format(arena, "%.*s", (int)(name - assembly->path - 1), assembly->path) : ".";
    const char *dot = strrchr(name, '.');
    const char *path = find_file(
        arena, folder, arena_format(arena, "%.*s.pdb", (int)(dot ? (size_t)(dot - name) : strlen(name)), name));
    if (!path && file_name && *file_name) path = find_file(arena, folder, file_name);
    Cursor mapped = {0};
    bytes->has_failed = path && map_file(path, &mapped);
    if (mapped.size) *bytes = (Cursor){.bytes = arena_copy(arena, mapped.bytes, mapped.size), .size = mapped.size};
    unmap_file(mapped);
    return path;
}

const AssemblySource assembly_files = {open_files, find_file_of, find_in_framework, read_pdb_beside, close_file};
