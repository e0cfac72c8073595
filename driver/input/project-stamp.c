// Three sources cover one another. MSBuild's notes have the items that the build really used. The project's files say
// what else it could look at: imports, paths in properties, wildcards and variables. And every other file under the
// project's folder counts too, since the SDK has conventions that neither of those shows.
#include "driver/input/project-stamp.h"

#include <string.h>
#include <unistd.h>

#include "driver/input/git-commit.h"
#include "driver/input/implicit-files.h"
#include "driver/input/project-files.h"
#include "driver/input/xml.h"
#include "driver/support/files.h"

typedef struct Survey {
    Stamp *stamp;
    Arena *arena;
    const NotesList *projects;
    VariableNames variables;
    StringList owned_folders; // The SDK writes what is under these.
    StringList files, nearby_files, trees;
} Survey;

static const char *without_slash(Arena *arena, const char *folder) {
    int length = (int)strlen(folder);
    return arena_format(arena, "%.*s", length - (length > 1 && folder[length - 1] == '/'), folder);
}

static bool is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

static bool is_owned(const Survey *survey, const char *path) {
    FOR_EACH (folder, &survey->owned_folders)
        if (is_within(path, folder)) return true;
    return false;
}

// An output folder that holds a project, as with <OutputPath>.</OutputPath>, is not the SDK's alone.
static void add_owned_folder(Survey *survey, const char *folder) {
    folder = without_slash(survey->arena, folder);
    FOR_EACH (notes, survey->projects)
        if (is_within(note_value(survey->arena, &notes, "Project"), folder)) return;
    PUSH(survey->arena, &survey->owned_folders, folder);
    stamp_add(survey->stamp, ON_NOTHING, folder);
}

static void add_results(Survey *survey, const Notes *notes) {
    StringList folders = note_values(survey->arena, notes, "Owned");
    FOR_EACH (folder, &folders) add_owned_folder(survey, folder);
    StringList results = note_values(survey->arena, notes, "Result");
    FOR_EACH (path, &results) stamp_add(survey->stamp, ON_RESULT, path);
}

// MSBuild imports PROJECT.*.props and .targets from this folder. NuGet's import those of the packages.
static void read_extensions(Survey *survey, ProjectFiles *files, const char *folder) {
    StringList names = list_whole_folder(survey->arena, folder);
    FOR_EACH (name, &names) {
        const char *path = arena_format(survey->arena, "%s/%s", folder, name);
        if (!is_folder(path)) stamp_add(survey->stamp, ON_RESULT, path);
        if (has_extension(name, ".props") || has_extension(name, ".targets")) read_project_import(files, path);
    }
    stamp_add(survey->stamp, ON_RESULT, folder);
}

// A .resx may link to other files, with a value like: PATH;TYPE;ENCODING
static void read_resource_links(Survey *survey, const char *path) {
    Arena *arena = survey->arena;
    xmlNode *root = xml_read(path, &(Diagnostics){.arena = arena});
    if (!root) survey->stamp->is_partial = true;
    FOR_EACH_ELEMENT (data, root) {
        if (!strstr(xml_attribute(arena, data, "type"), "ResXFileRef")) continue;
        char *rest = arena_format(arena, "%s", xml_text(arena, xml_find(data, "value")));
        bool is_quoted = *rest == '"';
        rest += is_quoted;
        char *link = strsep(&rest, is_quoted ? "\"" : ";");
        for (char *slash = link; (slash = strchr(slash, '\\'));) *slash = '/';
        PUSH(arena, &survey->files,
             absolute_path(arena, arena_format(arena, "%s%s", *link == '/' ? "" : folder_of(arena, path), link)));
    }
    xml_free(root);
}

static bool has_notes(const Survey *survey, const char *project) {
    FOR_EACH (notes, survey->projects)
        if (strcmp(note_value(survey->arena, &notes, "Project"), project) == 0) return true;
    return false;
}

// A source that is gone has been removed during the build.
static void read_items(Survey *survey, const Notes *notes) {
    Arena *arena = survey->arena;
    StringList sources = note_values(arena, notes, "Source");
    FOR_EACH (path, &sources) {
        PUSH(arena, &survey->files, path);
        if (access(path, F_OK) != 0) survey->stamp->is_partial = true;
        if (has_extension(path, ".resx")) read_resource_links(survey, path);
    }
    StringList sought = note_values(arena, notes, "Sought");
    FOR_EACH (path, &sought) PUSH(arena, &survey->files, path);
    StringList references = note_values(arena, notes, "ProjectReference");
    FOR_EACH (path, &references)
        if (!has_notes(survey, path)) survey->stamp->is_partial = true;
}

// The values in NuGet's settings may hold variables, as in %HOME%.
static void read_nuget_settings(Survey *survey, const char *folder) {
    StringList paths = nuget_settings_around(survey->arena, folder);
    FOR_EACH (path, &paths) {
        PUSH(survey->arena, &survey->trees, path);
        Diagnostics unread = {.arena = survey->arena};
        Buffer text = {.arena = survey->arena};
        if (!check_regular_file(path, LARGEST_XML_FILE, &unread) || !read_whole_file(path, &text, &unread)) continue;
        PUSH(survey->arena, &survey->files, path);
        add_mentioned_variables(&survey->variables, buffer_text(&text), "%");
    }
}

static void read_project(Survey *survey, const Notes *notes, const StringList *properties) {
    Arena *arena = survey->arena;
    ProjectFiles files = {.stamp = survey->stamp, .variables = &survey->variables};
    StringList fixed = note_values(arena, notes, "Property");
    FOR_EACH (setting, &fixed) {
        char *value = arena_format(arena, "%s", setting);
        const char *name = strsep(&value, "=");
        if (value) fix_property(&files, name, value);
    }
    const char *project = note_value(arena, notes, "Project");
    read_project_files(&files, project, &(Diagnostics){.arena = arena});
    read_extensions(survey, &files, without_slash(arena, note_value(arena, notes, "Extensions")));
    FOR_EACH (setting, properties) add_outside_property(&files, setting);
    StringList variables = variables_named(arena, buffer_text(&survey->variables.list));
    FOR_EACH (setting, &variables) add_outside_property(&files, setting);
    find_named_paths(&files, &survey->nearby_files, &survey->trees);
    survey->stamp->is_partial |= files.is_unpredictable;

    // The project of a single C# file exists only in the SDK's memory, and takes no files from its folder unless it is
    // told to.
    if (access(project, F_OK) == 0 || *note_value(arena, notes, "TakesItems"))
        PUSH(arena, &survey->trees, files.folder);
    read_items(survey, notes);
    read_nuget_settings(survey, files.folder);
    stamp_add_commit(survey->stamp, files.folder);
}

// The SDK's programs read these by themselves.
static void add_variables_of_tools(VariableNames *variables) {
    static const char *const names[] = {"HOME",    "XDG_DATA_HOME",   "LIB",         "MSBUILD*",
                                        "NUGET_*", "DOTNET_CLI_HOME", "DOTNETSDK_*", "DOTNET_MSBUILD*"};
    for (size_t i = 0; i < COUNT_OF(names); i++) add_variable_name(variables, names[i], strlen(names[i]));
}

// The build may have written these, as when NuGet unpacks a package.
static void mark_owned_files(Survey *survey) {
    FOR_EACH (entry, &survey->stamp->entries)
        if ((entry->dependence == ON_FILE || entry->dependence == ON_NEARBY_FILE) && is_owned(survey, entry->name))
            stamp_add(survey->stamp, ON_RESULT, entry->name);
}

void stamp_add_projects(Stamp *stamp, const NotesList *projects, const StringList *properties) {
    Arena *arena = stamp->arena;
    Survey survey = {.stamp = stamp, .arena = arena, .projects = projects, .variables = {.list = {.arena = arena}}};
    FOR_EACH (notes, projects) add_results(&survey, &notes);
    add_variables_of_sdk(&survey.variables, note_value(arena, &projects->items[0], "Sdk"));
    FOR_EACH (notes, projects) read_project(&survey, &notes, properties);
    add_variables_of_tools(&survey.variables);
    stamp_add(stamp, ON_VARIABLES, buffer_text(&survey.variables.list));
    stamp_add(stamp, ON_FILE, user_extensions_folder(arena));
    if (is_folder(user_extensions_folder(arena))) stamp->is_partial = true;

    FOR_EACH (path, &survey.files) stamp_add(stamp, ON_FILE, path);
    FOR_EACH (path, &survey.nearby_files) stamp_add(stamp, ON_NEARBY_FILE, path);
    mark_owned_files(&survey);
    FOR_EACH (folder, &survey.trees) stamp_add_tree(stamp, folder);
}
