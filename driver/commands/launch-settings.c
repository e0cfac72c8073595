#include "driver/commands/launch-settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/input/settings-json.h"
#include "driver/support/files.h"

// As Environment.ExpandEnvironmentVariables: a %NAME% that is not set stays as it is.
static const char *expand_variables(Arena *arena, const char *text) {
    Buffer result = {.arena = arena};
    while (*text) {
        const char *end = *text == '%' ? strchr(text + 1, '%') : NULL;
        const char *value = end ? getenv(arena_format(arena, "%.*s", (int)(end - text - 1), text + 1)) : NULL;
        buffer_append(&result, value ? value : text, value ? strlen(value) : 1);
        text = value ? end + 1 : text + 1;
    }
    return buffer_text(&result);
}

// As ProcessStartInfo.Arguments. Backslashes are plain except before a quote, where they go in pairs and an odd one
// escapes it. Within quotes, two quotes are one.
static StringList split_arguments(Arena *arena, const char *text) {
    StringList arguments = {0};
    while (*(text += strspn(text, " \t"))) {
        Buffer word = {.arena = arena};
        for (bool is_quoted = false; *text && (is_quoted || !strchr(" \t", *text));) {
            size_t slashes = strspn(text, "\\");
            if (text[slashes] != '"') {
                buffer_append(&word, text++, 1);
                continue;
            }
            buffer_append(&word, text, slashes / 2);
            text += slashes + 1;
            bool is_doubled = slashes % 2 == 0 && is_quoted && *text == '"';
            text += is_doubled;
            if (slashes % 2 || is_doubled)
                buffer_print(&word, "\"");
            else
                is_quoted = !is_quoted;
        }
        PUSH(arena, &arguments, buffer_text(&word));
    }
    return arguments;
}

static json_t *read_profiles(const Options *options, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    const char *folder = folder_of(arena, options->input);
    const char *path = arena_format(arena, "%s%s/launchSettings.json", folder,
                                    has_extension(options->input, ".vbproj") ? "My Project" : "Properties");
    if (access(path, F_OK) != 0) path = arena_format(arena, "%s%s.run.json", folder, stem_of(arena, options->input));
    Diagnostics reading = {.arena = arena};
    json_t *root = read_json(path, &reading);
    if (reading.error)
        PUSH(arena, &diagnostics->warnings, arena_format(arena, "%s. No profile applies", reading.error));
    return root;
}

// Returns the profile's arguments. Each value is expanded before any is set.
static const char *apply_launch_profile(Arena *arena, const char *name, const json_t *profile) {
    const char *arguments = expand_variables(arena, text_at(profile, "commandLineArgs"));
    SwitchList variables = {0};
    PUSH(arena, &variables, (Switch){"DOTNET_LAUNCH_PROFILE", name});
    if (*text_at(profile, "applicationUrl"))
        PUSH(arena, &variables, (Switch){"ASPNETCORE_URLS", text_at(profile, "applicationUrl")});
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(profile, "environmentVariables"), key, value)
        if (json_is_string(value))
            PUSH(arena, &variables, (Switch){key, expand_variables(arena, json_string_value(value))});
    FOR_EACH (variable, &variables) setenv(variable.name, variable.value, true);
    return arguments;
}

StringList apply_launch_settings(const Options *options, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    if (!options->is_from_source) return options->arguments;
    json_t *root = read_profiles(options, diagnostics);
    const char *of_profile = NULL;
    const char *name;
    json_t *profile;
    json_object_foreach (json_object_get(root, "profiles"), name, profile)
        if (!of_profile && strcmp(text_at(profile, "commandName"), "Project") == 0)
            of_profile = apply_launch_profile(arena, name, profile);
    json_decref(root);
    if (options->run_folder && *options->run_folder && chdir(options->run_folder) != 0)
        report_error(diagnostics, "%s: the program cannot start in this folder: %s", options->run_folder,
                     strerror(errno));
    StringList arguments = split_arguments(arena, options->run_arguments ? options->run_arguments : "");
    FOR_EACH (argument, &options->arguments) PUSH(arena, &arguments, argument);
    return arguments.count || !of_profile ? arguments : split_arguments(arena, of_profile);
}
