#include "frontend/read/satellites.h"

#include <dirent.h>
#include <stdlib.h>
#include <strings.h>

#include "frontend/read/assembly-files.h"
#include "frontend/read/mapped-files.h"
#include "frontend/settings.h"

static const char *culture_of(const Assembly *assembly) {
    return metadata_text(&assembly->metadata, token_new(TABLE_ASSEMBLY, 1), ASSEMBLY_CULTURE);
}

static bool is_satellite(const Assembly *assembly, const char *name, const char *culture) {
    return !strcasecmp(assembly->name, name) && !strcasecmp(culture_of(assembly), culture);
}

static bool is_open(const Frontend *frontend, const char *name, const char *culture) {
    FOR_EACH (assembly, &frontend->assemblies->open)
        if (is_satellite(assembly, name, culture)) return true;
    return false;
}

// A copy in a folder that is not named for its culture, such as a backup, is never loaded.
static bool holds_satellite(Frontend *frontend, const char *path, const char *name, const char *culture) {
    Cursor bytes = {0};
    const char *fault = map_file(path, &bytes);
    if (fault) report_error(frontend->diagnostics, "%s: %s", path, fault);
    const Assembly *assembly = fault ? NULL : assembly_from_bytes(frontend, path, bytes, false);
    bool is_wanted = assembly && is_satellite(assembly, name, culture);
    unmap_file(bytes);
    return is_wanted;
}

static void open_those_beside(Frontend *frontend, const char *neighbour, const char *name) {
    Arena *arena = frontend->arena;
    const char *folder = arena_format(arena, "%.*s", (int)(basename(neighbour) - neighbour), neighbour);
    const char *file_name = arena_format(arena, "%s.dll", name);
    struct dirent **entries = NULL;
    int count = scandir(*folder ? folder : ".", &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *culture = entries[i]->d_name;
        bool may_be_culture = *culture != '.' && entries[i]->d_type != DT_REG && !has_failed(frontend);
        const char *path = may_be_culture && !is_open(frontend, name, culture)
                               ? find_file(arena, arena_format(arena, "%s%s", folder, culture), file_name)
                               : NULL;
        if (path && holds_satellite(frontend, path, name, culture)) assembly_open(frontend, path, false);
        free(entries[i]);
    }
    free(entries);
}

void open_satellites(Assembly *assembly) {
    Frontend *frontend = assembly->frontend;
    if (*culture_of(assembly) || strchr(assembly->name, '/') || !may_name_cultures(frontend)) return;
    const char *name = arena_format(frontend->arena, "%s.resources", assembly->name);
    open_those_beside(frontend, frontend->input->path, name);
    if (assembly != frontend->input) open_those_beside(frontend, assembly->path, name);
}
