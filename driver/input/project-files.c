#include "driver/input/project-files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/input/implicit-files.h"
#include "driver/input/xml.h"
#include "driver/support/files.h"

enum { MOST_FILES = 1000, LONGEST_VALUE = 1 << 16 };

// Stands in a value for a part that only MSBuild knows. XML cannot hold it.
#define UNKNOWN "\1"

static void read_file(ProjectFiles *files, const char *path, Diagnostics *diagnostics);

static const char *name_key(const ProjectFiles *files, const char *name) {
    return lower_case(files->stamp->arena, name, strlen(name));
}

static bool starts_with(const char *text, const char *start) { return strncasecmp(text, start, strlen(start)) == 0; }

// Whether a function such as $([MSBuild]::Add(1, 2)) depends on nothing but its arguments.
static bool is_pure(const char *call) {
    static const char *const pure[] = {
        "[MSBuild]::",     "[System.IO.Path]::", "[System.String]::", "[System.Version]::",
        "[System.Math]::", "[System.Convert]::", "[System.Char]::",   "[System.Text.RegularExpressions.Regex]::"};
    static const char *const impure[] = {"Above", "Exists", "Registry", "Temp", "Random"};
    size_t length = strcspn(call, "()");
    for (size_t i = 0; i < COUNT_OF(impure); i++) {
        const char *found = strcasestr(call, impure[i]);
        if (found && found < call + length) return false;
    }
    for (size_t i = 0; i < COUNT_OF(pure); i++)
        if (starts_with(call, pure[i])) return true;
    return false;
}

static void add_text(ProjectFiles *files, const char *text, const char *file, bool must_resolve) {
    PUSH(files->stamp->arena, &files->texts, (ProjectText){text, file, must_resolve});
}

// Notes what evaluating the text looks at: properties, functions, and the paths in Exists('...').
static void read_expression(ProjectFiles *files, const char *text, const char *file) {
    add_mentioned_variables(files->variables, text, "$(");
    for (const char *call = text; (call = strstr(call, "$("));) {
        call += 2 + strspn(call + 2, " \t\r\n");
        if (*call == '[' && !is_pure(call)) files->is_unpredictable = true;
    }
    for (const char *next = text; (next = strcasestr(next, "Exists"));) {
        next += strlen("Exists");
        next += strspn(next, " ");
        if (*next != '(') continue;
        next += 1 + strspn(next + 1, " ");
        const char *end = *next == '\'' ? strchr(next + 1, '\'') : NULL;
        add_text(files, end ? arena_format(files->stamp->arena, "%.*s", (int)(end - next - 1), next + 1) : UNKNOWN,
                 file, true);
    }
}

static const char *value_of(ProjectFiles *files, const char *key, const char *file) {
    Arena *arena = files->stamp->arena;
    if (strcmp(key, "msbuildthisfiledirectory") == 0) return folder_of(arena, file);
    if (strcmp(key, "msbuildthisfilename") == 0) return stem_of(arena, file);
    if (strcmp(key, "msbuildthisfilefullpath") == 0) return file;
    if (strcmp(key, "msbuildprojectdirectory") == 0) return files->folder;
    const char *value = string_map_get(&files->fixed_values, key);
    if (value) return value;
    value = string_map_get(&files->values, key);
    if (value) string_map_put(arena, &files->used_values, key, files);
    return value ? value : UNKNOWN;
}

// The arguments of a function may hold a wildcard or an import, which its unknown result would hide.
static bool hides_files(const char *expression) {
    return strpbrk(expression, "*?") || strcasestr(expression, ".props") || strcasestr(expression, ".targets") ||
           strcasestr(expression, ".rsp");
}

// With properties in their places, and backslashes turned. Functions, item lists and metadata are unknown.
static char *expand(ProjectFiles *files, const char *text, const char *file) {
    Buffer result = {.arena = files->stamp->arena};
    for (; *text && result.size < LONGEST_VALUE; text++) {
        if (!strchr("$@%", *text) || text[1] != '(') {
            buffer_append(&result, *text == '\\' ? "/" : text, 1);
            continue;
        }
        const char *start = text;
        for (int depth = 0; text[1] && (depth || text == start);) {
            text++;
            depth += (*text == '(') - (*text == ')');
        }
        const char *key = lower_case(result.arena, start + 2, (size_t)(text - start - 1 - (*text == ')')));
        files->is_unpredictable |= hides_files(key);
        buffer_print(&result, *start == '$' ? value_of(files, key, file) : UNKNOWN);
    }
    if (*text) files->is_unpredictable = true;
    return arena_format(result.arena, "%s", buffer_text(&result));
}

// A property that is given two values is unknown, since conditions and the order of imports choose between them.
static void set_property(ProjectFiles *files, const char *name, const char *text, const char *file) {
    const char *key = name_key(files, name);
    bool was_used = string_map_get(&files->used_values, key);
    const char *value = expand(files, text, file);
    if (!was_used) string_map_put(files->stamp->arena, &files->used_values, key, NULL);
    const char *old = string_map_get(&files->values, key);
    bool differs = old && strcmp(old, value) != 0;
    if (differs && was_used && !strstr(old, UNKNOWN)) files->is_unpredictable = true;
    string_map_put(files->stamp->arena, &files->values, key, (void *)(differs ? UNKNOWN : value));
    add_text(files, text, file, false);
}

void fix_property(ProjectFiles *files, const char *name, const char *value) {
    string_map_put(files->stamp->arena, &files->fixed_values, name_key(files, name), (void *)value);
}

void add_outside_property(ProjectFiles *files, const char *setting) {
    char *value = arena_format(files->stamp->arena, "%s", setting);
    const char *name = strsep(&value, "=");
    const char *file = arena_format(files->stamp->arena, "%s/", files->folder);
    if (!value) return;
    read_expression(files, value, file);
    set_property(files, name, value, file);
}

// As MSBuild makes a full path: escapes such as %20 are undone, and `..` cancels the name before it, link or not.
static const char *full_path(Arena *arena, const char *folder, const char *path) {
    Buffer whole = {.arena = arena};
    if (*path != '/') buffer_format(&whole, "%s/", folder);
    for (; *path; path++) {
        bool is_escape = *path == '%' && isxdigit((unsigned char)path[1]) && isxdigit((unsigned char)path[2]);
        buffer_format(&whole, "%c", is_escape ? (char)strtol((char[]){path[1], path[2], 0}, NULL, 16) : *path);
        if (is_escape) path += 2;
    }
    StringList names = {0};
    for (char *name, *rest = (char *)whole.bytes; (name = strsep(&rest, "/"));) {
        if (strcmp(name, "..") == 0)
            names.count -= names.count > 0;
        else if (*name && strcmp(name, ".") != 0)
            PUSH(arena, &names, name);
    }
    Buffer result = {.arena = arena};
    FOR_EACH (name, &names) buffer_format(&result, "/%s", name);
    return names.count ? buffer_text(&result) : "/";
}

// Other SDKs come from packages, by rules of their own.
static void check_sdk(ProjectFiles *files, const char *name) {
    if (*name && (!starts_with(name, "Microsoft.NET.Sdk") || strpbrk(name, "/;$"))) files->is_unpredictable = true;
}

static void read_import(ProjectFiles *files, const char *importer, const char *text) {
    Arena *arena = files->stamp->arena;
    const char *name = expand(files, text, importer);
    if (strpbrk(name, UNKNOWN "*?;"))
        files->is_unpredictable = true;
    else
        read_project_import(files, full_path(arena, folder_of(arena, importer), name));
}

// These look at nothing but their arguments.
static bool is_pure_step(const xmlNode *element) {
    static const char *const names[] = {"PropertyGroup", "ItemGroup",         "Message",         "Warning",
                                        "Error",         "WriteCodeFragment", "WriteLinesToFile"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (xml_is(element, names[i])) return true;
    return false;
}

static bool is_for_publishing(Arena *arena, const xmlNode *target) {
    const char *hook = arena_format(arena, "%s%s", xml_attribute(arena, target, "BeforeTargets"),
                                    xml_attribute(arena, target, "AfterTargets"));
    return strcasecmp(hook, "Publish") == 0 || strcasecmp(hook, "ComputeFilesToPublish") == 0;
}

static void read_item(ProjectFiles *files, const char *path, xmlNode *item) {
    Arena *arena = files->stamp->arena;
    const char *include = xml_attribute(arena, item, "Include");
    if (xml_is(item, "CompilerVisibleProperty"))
        add_mentioned_variables(files->variables, arena_format(arena, ";%s", include), ";");
    if (strpbrk(include, "*?$") || xml_is(item, "Reference")) add_text(files, include, path, false);
    const xmlNode *hint = xml_find(item, "HintPath");
    add_text(files, hint ? xml_text(arena, hint) : xml_attribute(arena, item, "HintPath"), path, false);
}

static void read_element(ProjectFiles *files, const char *path, xmlNode *element) {
    Arena *arena = files->stamp->arena;
    if (xml_is(element, "Target") && is_for_publishing(arena, element)) return;
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next)
        read_expression(files, xml_text(arena, (const xmlNode *)attribute), path);
    if (!xmlFirstElementChild(element)) read_expression(files, xml_text(arena, element), path);
    if (xml_is(element, "UsingTask") || xml_is(element, "PreBuildEvent") || xml_is(element, "PostBuildEvent"))
        files->is_unpredictable = true;
    const char *sdk = xml_attribute(arena, element, xml_is(element, "Sdk") ? "Name" : "Sdk");
    check_sdk(files, sdk);
    if (xml_is(element, "Import") && !*sdk) read_import(files, path, xml_attribute(arena, element, "Project"));
    FOR_EACH_ELEMENT (child, element) {
        if (xml_is(element, "Target") && !is_pure_step(child)) files->is_unpredictable = true;
        if (xml_is(element, "ItemGroup")) read_item(files, path, child);
        if (xml_is(element, "PropertyGroup")) {
            string_map_put(arena, &files->places, name_key(files, (const char *)child->name),
                           (void *)xml_place(arena, shortest_path(arena, path), child));
            set_property(files, (const char *)child->name, xml_text(arena, child), path);
        }
        read_element(files, path, child);
    }
}

static void read_file(ProjectFiles *files, const char *path, Diagnostics *diagnostics) {
    Arena *arena = files->stamp->arena;
    if (string_map_get(&files->seen, path)) return;
    string_map_put(arena, &files->seen, path, files);
    stamp_add(files->stamp, ON_FILE, path);
    if (access(path, F_OK) != 0) return;
    xmlNode *root = files->seen.count < MOST_FILES ? xml_read(shortest_path(arena, path), diagnostics) : NULL;
    if (root && !xml_is(root, "Project"))
        report_error(diagnostics, "%s: it is no project, since it starts with <%s>",
                     xml_place(arena, shortest_path(arena, path), root), root->name);
    if (root)
        read_element(files, path, root);
    else
        files->is_unpredictable = true;
    xml_free(root);
}

void read_project_import(ProjectFiles *files, const char *path) {
    read_file(files, path, &(Diagnostics){.arena = files->stamp->arena});
}

// A response file may hold any flag of MSBuild or the compiler.
static bool read_by_kind(ProjectFiles *files, const char *path) {
    bool is_import = has_extension(path, ".props") || has_extension(path, ".targets");
    if (is_import) read_project_import(files, path);
    if (has_extension(path, ".rsp") && access(path, F_OK) == 0) files->is_unpredictable = true;
    return is_import;
}

void read_project_files(ProjectFiles *files, const char *path, Diagnostics *diagnostics) {
    Arena *arena = files->stamp->arena;
    files->folder = parent_of(arena, path);
    fix_property(files, "MSBuildProjectName", stem_of(arena, path));
    StringList settings = settings_around(arena, files->folder);
    for (uint32_t i = settings.count; i--;)
        if (!has_extension(settings.items[i], ".targets")) read_by_kind(files, settings.items[i]);
    if (!has_extension(path, ".cs")) read_file(files, path, diagnostics);
    read_project_import(files, arena_format(arena, "%s.user", path));
    FOR_EACH (setting, &settings)
        if (!read_by_kind(files, setting)) stamp_add(files->stamp, ON_FILE, setting);
}

static bool ends_like_a_file(const char *value) {
    const char *dot = strrchr(basename(value), '.');
    return dot && isalpha((unsigned char)dot[1]) && !strstr(dot, UNKNOWN) && !strchr(dot, ' ') && !strstr(value, "://");
}

// A relative path starts from the project's folder, or for an import from that of the file.
static void resolve_value(ProjectFiles *files, char *value, ProjectText text, StringList *paths, StringList *trees) {
    Arena *arena = files->stamp->arena;
    value += strspn(value, " \t\r\n");
    for (size_t length = strlen(value); length && isspace((unsigned char)value[length - 1]);) value[--length] = '\0';
    char *wildcard = strstr(value, "://") ? NULL : strpbrk(value, "*?");
    if (strstr(value, UNKNOWN)) {
        files->is_unpredictable |= text.must_resolve || wildcard || ends_like_a_file(value);
    } else if (wildcard) {
        *wildcard = '\0';
        PUSH(arena, trees, full_path(arena, files->folder, folder_of(arena, value)));
    } else if (*value && (text.must_resolve || ends_like_a_file(value))) {
        const char *starts[] = {files->folder, folder_of(arena, text.file)};
        for (size_t i = 0; i < COUNT_OF(starts); i++) {
            const char *path = full_path(arena, starts[i], value);
            if (!read_by_kind(files, path)) PUSH(arena, paths, path);
        }
    }
}

void find_named_paths(ProjectFiles *files, StringList *paths, StringList *trees) {
    FOR_EACH (text, &files->texts)
        for (char *value, *rest = expand(files, text.text, text.file); (value = strsep(&rest, ";"));)
            resolve_value(files, value, text, paths, trees);
}

const char *place_of_property(const ProjectFiles *files, const char *name) {
    return string_map_get(&files->places, name_key(files, name));
}
