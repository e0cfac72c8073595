#include "driver/input/build-notes.h"

#include <string.h>

#include "driver/input/project-files.h"
#include "driver/support/files.h"

typedef struct Spelling {
    const char *text;
    int value;
} Spelling;

typedef struct Setting {
    const char *property, *choices;
    const Spelling *spellings;
} Setting;

enum { CPU_NATIVE = -1 };

static const Setting cpu_setting = {
    "PencilCpu", "baseline, x86-64-v3 or native",
    (const Spelling[]){{"baseline", CPU_BASELINE}, {"x86-64-v3", CPU_X86_64_V3}, {"native", CPU_NATIVE}, {0}}};
static const Setting level_setting = {"PencilOptimize", "Speed, Size or None",
                                      (const Spelling[]){{"Speed", OPTIMIZE_SPEED},
                                                         {"Size", OPTIMIZE_SIZE},
                                                         {"None", OPTIMIZE_NONE},
                                                         {"true", OPTIMIZE_SPEED},
                                                         {"false", OPTIMIZE_NONE},
                                                         {"2", OPTIMIZE_SPEED},
                                                         {"s", OPTIMIZE_SIZE},
                                                         {"0", OPTIMIZE_NONE},
                                                         {0}}};

static const Spelling truth_values[] = {{"true", true}, {"false", false}, {0}};
static const Setting closed_setting = {"PencilClosed", "true or false", truth_values};
static const Setting instrument_setting = {"PencilInstrument", "true or false", truth_values};
static const Setting static_setting = {"PencilStatic", "true or false", truth_values};

static Setting target_setting(Arena *arena) {
    VECTOR(Spelling) spellings = {0};
    for (uint32_t i = 0; platform_name(i); i++) PUSH(arena, &spellings, (Spelling){platform_name(i), (int)i});
    PUSH(arena, &spellings, (Spelling){0});
    return (Setting){"PencilTarget", list_targets(arena, ", ", " or "), spellings.items};
}

Notes read_notes(const char *path, Diagnostics *diagnostics) {
    Buffer text = {.arena = diagnostics->arena};
    read_whole_file(path, &text, diagnostics);
    Notes notes = {0};
    for (char *line, *rest = (char *)text.bytes; (line = strsep(&rest, "\n"));) PUSH(diagnostics->arena, &notes, line);
    return notes;
}

StringList note_values(Arena *arena, const Notes *notes, const char *name) {
    StringList values = {0};
    size_t length = strlen(name);
    FOR_EACH (line, notes)
        if (strncmp(line, name, length) == 0 && line[length] == '=') PUSH(arena, &values, line + length + 1);
    return values;
}

const char *note_value(Arena *arena, const Notes *notes, const char *name) {
    StringList values = note_values(arena, notes, name);
    return values.count ? values.items[0] : "";
}

// The line that sets it, or else the project.
static const char *place_of_setting(Arena *arena, const Notes *notes, const char *property) {
    const char *project = note_value(arena, notes, "Project");
    ProjectFiles files = {.stamp = &(Stamp){.arena = arena}, .variables = &(VariableNames){.list = {.arena = arena}}};
    read_project_files(&files, project, &(Diagnostics){.arena = arena});
    const char *place = place_of_property(&files, property);
    return place ? place : shortest_path(arena, project);
}

// Null if the project leaves it open. A level may be spelled as its flag, as in -O2.
static const Spelling *read_setting(const Setting *setting, const Notes *notes, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    const char *text = note_value(arena, notes, setting->property);
    if (!*text) return NULL;
    for (const Spelling *spelling = setting->spellings; spelling->text; spelling++)
        if (strcasecmp(text + strspn(text, "-Oo"), spelling->text) == 0) return spelling;
    report_error(diagnostics, "%s: %s takes %s, not '%s'", place_of_setting(arena, notes, setting->property),
                 setting->property, setting->choices, text);
    return NULL;
}

// NativeAOT takes shared libraries among its NativeLibrary items too. Those are loaded when they are first called.
static void take_native_items(Options *options, const Notes *notes, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    const Spelling *is_static = read_setting(&static_setting, notes, diagnostics);
    if (is_static) options->is_static |= is_static->value;
    StringList paths = note_values(arena, notes, "NativeLibrary");
    FOR_EACH (path, &paths) {
        bool is_shared = has_extension(path, ".so") || strstr(basename(path), ".so.");
        if (!is_shared || options->is_static) PUSH(arena, &options->linked_files, shortest_path(arena, path));
        if (is_shared) PUSH(arena, &options->native_libraries, path);
    }
    StringList libraries = note_values(arena, notes, "DirectPInvoke");
    FOR_EACH (name, &libraries) PUSH(arena, &options->bound_libraries, name);
}

static void take_runtime(Options *options, const Notes *notes, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    const char *name = note_value(arena, notes, "RuntimeIdentifier");
    if (!*name) return;
    const char *place = arena_format(arena, "%s: ", place_of_setting(arena, notes, "RuntimeIdentifier"));
    take_runtime_identifier(options, name, place, diagnostics);
}

void apply_notes(Options *options, const Notes *notes, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    take_runtime(options, notes, diagnostics);
    Setting targets = target_setting(arena);
    const Spelling *platform = options->has_platform ? NULL : read_setting(&targets, notes, diagnostics);
    const Spelling *level = options->has_level ? NULL : read_setting(&level_setting, notes, diagnostics);
    const Spelling *cpu = options->has_cpu_level ? NULL : read_setting(&cpu_setting, notes, diagnostics);
    const Spelling *closed = options->is_open ? NULL : read_setting(&closed_setting, notes, diagnostics);
    if (closed) options->is_closed |= closed->value;
    const Spelling *instruments = read_setting(&instrument_setting, notes, diagnostics);
    if (instruments) options->instruments |= instruments->value;
    if (platform) options->platform = platform->value;
    if (level) options->level = level->value;
    if (cpu) options->cpu_level = cpu->value == CPU_NATIVE ? native_cpu_level() : (CpuLevel)cpu->value;
    options->has_cpu_level |= cpu != NULL;
    take_native_items(options, notes, diagnostics);
    StringList switches = note_values(arena, notes, "Switch");
    FOR_EACH (text, &switches) {
        int length = (int)strcspn(text, "=");
        PUSH(arena, &options->switches,
             (Switch){arena_format(arena, "%.*s", length, text), text + length + (text[length] == '=')});
    }
    options->project_frameworks = note_values(arena, notes, "Framework");
    StringList carried = note_values(arena, notes, "Carry");
    FOR_EACH (name, &carried) PUSH(arena, &options->carried, name);
    StringList profiles = options->profile_files.count ? (StringList){0} : note_values(arena, notes, "Profile");
    FOR_EACH (path, &profiles) PUSH(arena, &options->profile_files, shortest_path(arena, path));
    StringList descriptors = note_values(arena, notes, "Descriptor");
    FOR_EACH (path, &descriptors) PUSH(arena, &options->descriptors, shortest_path(arena, path));
    const char *project = shortest_path(arena, note_value(arena, notes, "Project"));
    StringList roots = note_values(arena, notes, "RootAssembly");
    FOR_EACH (root, &roots)
        PUSH(arena, &options->kept,
             (KeptName){project, has_extension(root, ".dll") ? stem_of(arena, root) : root, NULL});
}
