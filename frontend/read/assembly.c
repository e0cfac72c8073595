#include "frontend/read/assembly.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "base/unicode.h"
#include "frontend/read/framework.h"
#include "frontend/read/key-token.h"
#include "frontend/read/mapped-files.h"
#include "frontend/read/metal-assembly.h"

static const Token manifest = (uint32_t)TABLE_ASSEMBLY << 24 | 1;

// Assembly names ignore letter case.
static const char *name_key(Arena *arena, const char *name) {
    char *key = arena_format(arena, "%s", name);
    for (char *next = key; *next; next++) *next = (char)tolower((unsigned char)*next);
    return key;
}

static uint64_t version_of(const Metadata *metadata, Token row) {
    int first = row == manifest ? ASSEMBLY_VERSION : ASSEMBLY_REF_VERSION;
    uint64_t version = 0;
    for (int i = 0; i < 4; i++) version = version << 16 | metadata_cell(metadata, row, first + i);
    return version;
}

const char *assembly_display_name(const Assembly *assembly, Token row) {
    enum { HAS_WHOLE_KEY = 1 };
    const Metadata *metadata = &assembly->metadata;
    bool is_own = row == manifest;
    Buffer text = {.arena = assembly->frontend->arena};
    buffer_format(&text, "%s, Version=", metadata_text(metadata, row, is_own ? ASSEMBLY_NAME : ASSEMBLY_REF_NAME));
    for (int i = 0; i < 4; i++)
        buffer_format(&text, i ? ".%u" : "%u", (uint16_t)(version_of(metadata, row) >> (3 - i) * 16));
    const char *culture = metadata_text(metadata, row, is_own ? ASSEMBLY_CULTURE : ASSEMBLY_REF_CULTURE);
    buffer_format(&text, ", Culture=%s, PublicKeyToken=", *culture ? culture : "neutral");
    Cursor key = metadata_blob(metadata, row, is_own ? ASSEMBLY_PUBLIC_KEY : ASSEMBLY_REF_KEY);
    if (!key.size)
        buffer_print(&text, "null");
    else if (is_own || (metadata_cell(metadata, row, ASSEMBLY_REF_FLAGS) & HAS_WHOLE_KEY))
        buffer_format(&text, "%016" PRIx64, public_key_token(key));
    else
        while (cursor_left(&key)) buffer_format(&text, "%02x", cursor_u8(&key));
    return buffer_text(&text);
}

// The stubs and Pencil.Metal are pencil's own, and fit any version.
bool assembly_satisfies(const Assembly *assembly, const Assembly *referrer, Token reference) {
    return referrer->is_trusted || !strcasecmp(assembly->name, METAL_ASSEMBLY_NAME) ||
           version_of(&assembly->metadata, manifest) >= version_of(&referrer->metadata, reference);
}

// The attribute's only property is WrapNonExceptionThrows.
static bool wraps_exceptions(const Metadata *metadata) {
    Cursor arguments;
    if (!metadata_attribute(metadata, manifest, "RuntimeCompatibilityAttribute", &arguments)) return false;
    if (cursor_u16(&arguments) == 0) return false;
    cursor_take(&arguments, 2);
    cursor_blob(&arguments);
    return cursor_u8(&arguments) != 0;
}

// The attribute's text is like ".NETCoreApp,Version=v8.0". Returns null, or why the assembly is of no use.
static const char *check_target_framework(const Assembly *assembly) {
    static const char *const families[] = {".NETCoreApp,", ".NETStandard,", ".NETFramework,", ".NETPortable,"};
    Arena *arena = assembly->frontend->arena;
    Cursor arguments;
    if (!metadata_attribute(&assembly->metadata, manifest, "TargetFrameworkAttribute", &arguments)) return NULL;
    Cursor text = cursor_blob(&arguments);
    const char *name = printable(arena, arena_format(arena, "%.*s", (int)text.size, text.bytes));
    const char *version = strstr(name, "=v");
    if (!version) return NULL;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (!strncasecmp(name, families[i], strlen(families[i])) && strtol(version + 2, NULL, 10) <= FRAMEWORK_VERSION)
            return NULL;
    return arena_format(arena, "it is built for %s, and pencil compiles for .NET %d and what runs on that", name,
                        FRAMEWORK_VERSION);
}

static const char *read_assembly(Assembly *assembly, Cursor bytes) {
    Metadata *metadata = &assembly->metadata;
    const char *fault = pe_read(&assembly->pe, bytes);
    if (!fault) fault = metadata_read(metadata, assembly->pe.metadata);
    if (fault) return fault;
    if (!metadata_row_count(metadata, TABLE_ASSEMBLY)) return "it is a module with no manifest, not an assembly";
    if (metadata_attribute(metadata, manifest, "ReferenceAssemblyAttribute", NULL))
        return "it is a reference assembly, which has no code. Give the one from the build's output folder";
    return assembly->is_framework ? NULL : check_target_framework(assembly);
}

// The one place that gives an assembly these rights. Only the framework has them.
static void mark_as_framework(Assembly *assembly) {
    assembly->is_framework = true;
    assembly->is_trusted = true;
    assembly->may_bind_to_runtime = true;
}

Assembly *assembly_from_bytes(Frontend *frontend, const char *path, Cursor bytes, bool is_framework) {
    Arena *arena = frontend->arena;
    Assembly *assembly = NEW(arena, Assembly);
    *assembly = (Assembly){.frontend = frontend, .path = path};
    if (is_framework) mark_as_framework(assembly);
    Metadata *metadata = &assembly->metadata;
    *metadata = (Metadata){.path = path, .diagnostics = frontend->diagnostics};
    const char *fault = read_assembly(assembly, bytes);
    if (fault) {
        report_error(frontend->diagnostics, "%s: %s", path, fault);
        return NULL;
    }
    assembly->name = metadata_text(metadata, manifest, ASSEMBLY_NAME);
    assembly->display_name = assembly_display_name(assembly, manifest);
    assembly->wraps_exceptions = wraps_exceptions(metadata);
    return has_failed(frontend) ? NULL : assembly;
}

typedef struct Identity {
    uint64_t version;
    Cursor key;
} Identity;

static Identity identity_of(Arena *arena, const Metadata *metadata) {
    Cursor key = metadata_blob(metadata, manifest, ASSEMBLY_PUBLIC_KEY);
    if (key.size) key.bytes = arena_copy(arena, key.bytes, key.size);
    return (Identity){version_of(metadata, manifest), key};
}

// Zeroed if the path is null, or is no assembly that has code.
static Identity read_identity(Frontend *frontend, const char *path) {
    Diagnostics unread = {.arena = frontend->arena};
    Assembly file = {.frontend = frontend, .is_framework = true, .metadata = {.path = path, .diagnostics = &unread}};
    Cursor bytes = {0};
    Identity identity = {0};
    if (path && !map_file(path, &bytes) && !read_assembly(&file, bytes))
        identity = identity_of(frontend->arena, &file.metadata);
    unmap_file(bytes);
    return identity;
}

static const char *find_in_folder(Arena *arena, const char *folder, const char *name) {
    if (strchr(name, '/')) return NULL;
    const char *path = find_file(arena, folder, arena_format(arena, "%s.dll", name));
    return path ? path : find_file(arena, folder, arena_format(arena, "%s.exe", name));
}

// An assembly with the name and the key of a part of the framework is another build of the same sources. It needs the
// same stubs and native entry points, and earns the same trust.
static bool is_build_of_framework(Frontend *frontend, const Assembly *assembly) {
    Cursor key = metadata_blob(&assembly->metadata, manifest, ASSEMBLY_PUBLIC_KEY);
    if (!key.size || !frontend->assemblies->framework) return false;
    Cursor other =
        read_identity(frontend, find_in_folder(frontend->arena, frontend->assemblies->framework, assembly->name)).key;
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
    const char *key = name_key(frontend->arena, assembly->name);
    if (!string_map_get(&frontend->assemblies->by_name, key))
        string_map_put(frontend->arena, &frontend->assemblies->by_name, key, assembly);
    return assembly;
}

void assembly_close(Assembly *assembly) { unmap_file(assembly->pe.file); }

Assembly *assembly_find(Frontend *frontend, const char *name) {
    Arena *arena = frontend->arena;
    const char *key = name_key(arena, name);
    Assembly *assembly = string_map_get(&frontend->assemblies->by_name, key);
    if (!strcasecmp(name, METAL_ASSEMBLY_NAME) && !(assembly && assembly->is_framework)) {
        size_t size = (size_t)(embedded_metal_assembly_end - embedded_metal_assembly);
        assembly = assembly_from_bytes(frontend, name, (Cursor){.bytes = embedded_metal_assembly, .size = size}, true);
        string_map_put(arena, &frontend->assemblies->by_name, key, assembly);
    }
    if (assembly) return assembly;
    const char *path = find_in_folder(arena, frontend->assemblies->framework, name);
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
    if (assembly) string_map_put(arena, &frontend->assemblies->by_name, key, assembly);
    return assembly;
}

Assembly *assembly_find_for(Assembly *referrer, const char *name) {
    Frontend *frontend = referrer->frontend;
    Assembly *assembly = assembly_find(frontend, name);
    if (referrer != frontend->stubs || !assembly || assembly->is_framework) return assembly;
    const char *path = find_in_folder(frontend->arena, frontend->assemblies->framework, name);
    FOR_EACH (open, &frontend->assemblies->open)
        if (path && !strcmp(open->path, path)) return open;
    return path ? assembly_open(frontend, path, true) : assembly;
}
