#include "driver/input/project-files.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "driver/files.h"
#include "driver/input/xml.h"

enum { MOST_FILES = 1000 };

static void read_file(ProjectFiles *files, const char *path, Diagnostics *diagnostics);

// MSBuild's names ignore letter case.
static const char *name_key(Arena *arena, const char *name) {
    char *key = arena_format(arena, "%s", name);
    for (char *next = key; *next; next++) *next = (char)tolower((unsigned char)*next);
    return key;
}

// A property that nothing sets comes from the environment. A function of a class, as in $([System.DateTime]::Now),
// may depend on anything.
static void note_properties(ProjectFiles *files, const char *text) {
    if (strcasestr(text, "Exists(") || strstr(text, "$([")) files->is_unpredictable = true;
    while ((text = strstr(text, "$("))) {
        text += 2;
        stamp_add(files->stamp, ON_VARIABLE, arena_format(files->stamp->arena, "%.*s", (int)strcspn(text, ".)"), text));
    }
}

static void read_import(ProjectFiles *files, const char *importer, const char *name) {
    static const char this_folder[] = "$(MSBuildThisFileDirectory)";
    Arena *arena = files->stamp->arena;
    if (strncasecmp(name, this_folder, strlen(this_folder)) == 0) name += strlen(this_folder);
    char *path = arena_format(arena, "%s%s", *name == '/' ? "" : folder_of(arena, importer), name);
    for (char *slash = path; (slash = strchr(slash, '\\'));) *slash = '/';
    if (strpbrk(name, "$*?;%"))
        files->is_unpredictable = true;
    else
        read_file(files, absolute_path(arena, path), &(Diagnostics){.arena = arena});
}

// The stamp lists the files under the project's folder, but for its output.
static bool may_match_unlisted_files(const char *pattern) {
    return strpbrk(pattern, "*?") && (strstr(pattern, "..") || strchr(pattern, '$') || *pattern == '/' ||
                                      strstr(pattern, "bin") || strstr(pattern, "obj"));
}

static void read_element(ProjectFiles *files, const char *path, xmlNode *element) {
    Arena *arena = files->stamp->arena;
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next)
        note_properties(files, xml_text(arena, (const xmlNode *)attribute));
    if (!xmlFirstElementChild(element)) note_properties(files, xml_text(arena, element));
    if (xml_is(element, "Target") || xml_is(element, "PreBuildEvent") || xml_is(element, "PostBuildEvent") ||
        may_match_unlisted_files(xml_attribute(arena, element, "Include")))
        files->is_unpredictable = true;
    if (xml_is(element, "Import") && !*xml_attribute(arena, element, "Sdk"))
        read_import(files, path, xml_attribute(arena, element, "Project"));
    FOR_EACH_ELEMENT (child, element) {
        if (xml_is(element, "PropertyGroup"))
            string_map_put(arena, &files->places, name_key(arena, (const char *)child->name),
                           (void *)xml_place(arena, shortest_path(arena, path), child));
        read_element(files, path, child);
    }
}

static bool is_new(ProjectFiles *files, const char *path) {
    if (string_map_get(&files->seen, path)) return false;
    string_map_put(files->stamp->arena, &files->seen, path, files);
    stamp_add(files->stamp, ON_FILE, path);
    return true;
}

static void read_file(ProjectFiles *files, const char *path, Diagnostics *diagnostics) {
    Arena *arena = files->stamp->arena;
    if (!is_new(files, path)) return;
    xmlNode *root = files->paths.count < MOST_FILES ? xml_read(shortest_path(arena, path), diagnostics) : NULL;
    if (root && !xml_is(root, "Project"))
        report_error(diagnostics, "%s: it is no project, since it starts with <%s>",
                     xml_place(arena, shortest_path(arena, path), root), root->name);
    if (root) {
        PUSH(arena, &files->paths, path);
        read_element(files, path, root);
    } else {
        files->is_unpredictable = true;
    }
    xml_free(root);
}

// The SDK looks for these in the project's folder and each one above it.
static void read_surroundings(ProjectFiles *files, const char *project) {
    static const char *const names[] = {"Directory.Build.props",
                                        "Directory.Build.targets",
                                        "Directory.Packages.props",
                                        "Directory.Build.rsp",
                                        "global.json",
                                        "nuget.config",
                                        "NuGet.config",
                                        "NuGet.Config",
                                        ".editorconfig",
                                        ".globalconfig"};
    Arena *arena = files->stamp->arena;
    char *folder = arena_format(arena, "%s", project);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            const char *path = arena_format(arena, "%s/%s", folder, names[i]);
            if ((has_extension(path, ".props") || has_extension(path, ".targets")) && access(path, F_OK) == 0)
                read_file(files, path, &(Diagnostics){.arena = arena});
            else
                is_new(files, path);
        }
    }
}

void read_project_files(ProjectFiles *files, const char *path, Diagnostics *diagnostics) {
    read_surroundings(files, path);
    if (!has_extension(path, ".cs")) read_file(files, path, diagnostics);
}

const char *place_of_property(const ProjectFiles *files, const char *name) {
    return string_map_get(&files->places, name_key(files->stamp->arena, name));
}
