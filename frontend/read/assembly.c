#include "frontend/read/assembly.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "base/unicode.h"
#include "frontend/read/framework.h"
#include "frontend/read/key-token.h"
#include "frontend/read/metal-assembly.h"

// Assembly names ignore letter case.
static const char *name_key(Arena *arena, const char *name) {
    char *key = arena_format(arena, "%s", name);
    for (char *next = key; *next; next++) *next = (char)tolower((unsigned char)*next);
    return key;
}

uint64_t assembly_version(const Metadata *metadata, Token row) {
    int first = row == MANIFEST_ROW ? ASSEMBLY_VERSION : ASSEMBLY_REF_VERSION;
    uint64_t version = 0;
    for (int i = 0; i < 4; i++) version = version << 16 | metadata_cell(metadata, row, first + i);
    return version;
}

const char *assembly_display_name(const Assembly *assembly, Token row) {
    enum { HAS_WHOLE_KEY = 1 };
    const Metadata *metadata = &assembly->metadata;
    bool is_own = row == MANIFEST_ROW;
    Buffer text = {.arena = assembly->frontend->arena};
    buffer_format(&text, "%s, Version=", metadata_text(metadata, row, is_own ? ASSEMBLY_NAME : ASSEMBLY_REF_NAME));
    for (int i = 0; i < 4; i++)
        buffer_format(&text, i ? ".%u" : "%u", (uint16_t)(assembly_version(metadata, row) >> (3 - i) * 16));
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

// The stubs and Pencil.Metal are pencil's own, and fit any version. So does what a running program has chosen.
bool assembly_satisfies(const Assembly *assembly, const Assembly *referrer, Token reference) {
    bool is_resolved = referrer->frontend->assemblies->resolve && !(referrer->cargo_number && assembly->cargo_number);
    return is_resolved || referrer->is_trusted || !strcasecmp(assembly->name, METAL_ASSEMBLY_NAME) ||
           assembly_version(&assembly->metadata, MANIFEST_ROW) >= assembly_version(&referrer->metadata, reference);
}

// The attribute's only property is WrapNonExceptionThrows.
bool wraps_exceptions(const Metadata *metadata) {
    Cursor arguments;
    if (!metadata_attribute(metadata, MANIFEST_ROW, "RuntimeCompatibilityAttribute", &arguments)) return false;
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
    if (!metadata_attribute(&assembly->metadata, MANIFEST_ROW, "TargetFrameworkAttribute", &arguments)) return NULL;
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

const char *assembly_read(Assembly *assembly) {
    Metadata *metadata = &assembly->metadata;
    const char *fault = pe_read(&assembly->pe);
    if (!fault) fault = metadata_read(metadata, assembly->pe.metadata);
    if (fault) return fault;
    if (!metadata_row_count(metadata, TABLE_ASSEMBLY)) return "it is a module with no manifest, not an assembly";
    if (metadata_attribute(metadata, MANIFEST_ROW, "ReferenceAssemblyAttribute", NULL))
        return "it is a reference assembly, which has no code. Give the one from the build's output folder";
    return assembly->is_framework ? NULL : check_target_framework(assembly);
}

void mark_as_framework(Assembly *assembly) {
    assembly->is_framework = true;
    assembly->is_trusted = true;
    assembly->may_bind_to_runtime = true;
}

static Assembly *new_assembly(Frontend *frontend, const char *path, PeFile pe, bool is_framework) {
    Arena *arena = frontend->arena;
    Assembly *assembly = NEW(arena, Assembly);
    *assembly = (Assembly){.frontend = frontend, .path = path, .pe = pe};
    if (is_framework) mark_as_framework(assembly);
    Metadata *metadata = &assembly->metadata;
    *metadata = (Metadata){.path = path, .diagnostics = frontend->diagnostics, .packed = pe.packed};
    const char *fault = assembly_read(assembly);
    if (fault) {
        report_error(frontend->diagnostics, "%s: %s", path, fault);
        return NULL;
    }
    assembly->name = metadata_text(metadata, MANIFEST_ROW, ASSEMBLY_NAME);
    assembly->display_name = assembly_display_name(assembly, MANIFEST_ROW);
    assembly->wraps_exceptions = wraps_exceptions(metadata);
    return has_failed(frontend) ? NULL : assembly;
}

Assembly *assembly_from_bytes(Frontend *frontend, const char *path, Cursor bytes, bool is_framework) {
    return new_assembly(frontend, path, (PeFile){.file = bytes}, is_framework);
}

Assembly *assembly_from_packed(Frontend *frontend, const char *path, PackedFile *file, bool is_framework) {
    PeFile pe = {.packed = file, .file = {.bytes = file->bytes, .size = file->size}};
    return new_assembly(frontend, path, pe, is_framework);
}

Assembly *assembly_named(Frontend *frontend, const char *name) {
    return string_map_get(&frontend->assemblies->by_name, name_key(frontend->arena, name));
}

void set_assembly_named(Frontend *frontend, const char *name, Assembly *assembly) {
    string_map_put(frontend->arena, &frontend->assemblies->by_name, name_key(frontend->arena, name), assembly);
}

Assembly *assembly_find(Frontend *frontend, const char *name) {
    return frontend->assemblies->source->find(frontend, name);
}

Assembly *assembly_find_for(Assembly *referrer, const char *name) {
    Frontend *frontend = referrer->frontend;
    const AssemblySet *set = frontend->assemblies;
    if (set->resolve && referrer != frontend->stubs) return set->resolve(set->resolve_context, referrer, name);
    Assembly *assembly = assembly_find(frontend, name);
    if (referrer != frontend->stubs || !assembly || assembly->is_framework) return assembly;
    Assembly *genuine = frontend->assemblies->source->find_in_framework(frontend, name);
    return genuine ? genuine : assembly;
}
