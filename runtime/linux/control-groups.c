#include "runtime/linux/control-groups.h"

#include <stdio.h>
#include <string.h>

#ifndef PROCESS_FOLDER
#define PROCESS_FOLDER "/proc/self"
#endif

// A line of mountinfo has two paths. One that is longer than this is read in parts, which match nothing.
enum { LONGEST_LINE = 3 * PATH_MAX };

// Whether a list that commas separate has the word.
static bool lists(char *list, const char *word) {
    for (const char *item; (item = strsep(&list, ","));)
        if (strcmp(item, word) == 0) return true;
    return false;
}

// A line is "N:CONTROLLERS:PATH", and for version 2 it has no controllers. Where both versions are in use, a
// controller that version 1 has belongs to that.
static bool find_path(const char *controller, char path[LONGEST_LINE], bool *is_version_2) {
    FILE *file = fopen(PROCESS_FOLDER "/cgroup", "re");
    if (!file) return false;
    char line[LONGEST_LINE];
    *path = '\0';
    *is_version_2 = true;
    while (*is_version_2 && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (!rest || (*controllers && !lists(controllers, controller))) continue;
        *is_version_2 = !*controllers;
        (void)snprintf(path, LONGEST_LINE, "%s", strsep(&rest, "\n"));
    }
    (void)fclose(file);
    return *path;
}

// See proc(5): "ID PARENT DEVICE ROOT FOLDER OPTIONS [TAGS] - TYPE SOURCE OPTIONS". ROOT is the group that FOLDER
// shows, which in a container is often the container's own.
static bool take_mount(char *line, const char *controller, const char *path, ControlGroup *group) {
    enum { ROOT = 3, FOLDER, MOST_FIELDS = 16 };
    char *fields[MOST_FIELDS];
    int count = 0;
    while (count < MOST_FIELDS && (fields[count] = strsep(&line, " \n")) && line) count++;
    if (count < FOLDER + 4 || strcmp(fields[count - 3], group->is_version_2 ? "cgroup2" : "cgroup") != 0 ||
        (!group->is_version_2 && !lists(fields[count - 1], controller)))
        return false;
    const char *root = fields[ROOT][1] ? fields[ROOT] : "";
    for (; *root && *root == *path; root++) path++;
    bool is_below = !*root && (!*path || *path == '/');
    bool fits = snprintf(group->folder, PATH_MAX, "%s%s", fields[FOLDER], is_below ? path : "") < PATH_MAX;
    group->top_length = fits ? strlen(fields[FOLDER]) : 0;
    return is_below;
}

// If no mount has the group below it, the top of the last one stands in.
bool find_control_group(const char *controller, ControlGroup *group) {
    char path[LONGEST_LINE], line[LONGEST_LINE];
    FILE *file = find_path(controller, path, &group->is_version_2) ? fopen(PROCESS_FOLDER "/mountinfo", "re") : NULL;
    if (!file) return false;
    group->top_length = 0;
    while (fgets(line, sizeof line, file) && !take_mount(line, controller, path, group)) continue;
    (void)fclose(file);
    return group->top_length;
}

uint64_t read_group_value(const ControlGroup *group, const char *file_name, const char *format) {
    char text[PATH_MAX + NAME_MAX + 1];
    (void)snprintf(text, sizeof text, "%s/%s", group->folder, file_name);
    uint64_t value = NO_GROUP_VALUE;
    FILE *file = fopen(text, "re");
    if (!file) return value;
    while (fgets(text, sizeof text, file) && sscanf(text, format, &value) != 1) continue;
    (void)fclose(file);
    return value;
}

uint64_t group_memory_limit(void) {
    ControlGroup group;
    uint64_t least = NO_GROUP_VALUE;
    if (!find_control_group("memory", &group)) return least;
    // Version 1 knows the limits of the groups above, even of those that a container cannot see.
    if (!group.is_version_2) return read_group_value(&group, "memory.stat", "hierarchical_memory_limit %lu");
    for (size_t length = strlen(group.folder); length >= group.top_length; length--) {
        if (group.folder[length] && group.folder[length] != '/') continue;
        group.folder[length] = '\0';
        uint64_t limit = read_group_value(&group, "memory.max", "%lu");
        if (limit < least) least = limit;
    }
    return least;
}

uint64_t group_memory_use(void) {
    ControlGroup group;
    if (!find_control_group("memory", &group)) return NO_GROUP_VALUE;
    uint64_t use = read_group_value(&group, group.is_version_2 ? "memory.current" : "memory.usage_in_bytes", "%lu");
    uint64_t cached =
        read_group_value(&group, "memory.stat", group.is_version_2 ? "inactive_file %lu" : "total_inactive_file %lu");
    return use != NO_GROUP_VALUE && cached <= use ? use - cached : use;
}

uint64_t group_processor_limit(void) {
    ControlGroup group;
    if (!find_control_group("cpu", &group)) return NO_GROUP_VALUE;
    uint64_t quota = read_group_value(&group, group.is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", "%lu");
    uint64_t period = group.is_version_2 ? read_group_value(&group, "cpu.max", "%*s %lu")
                                         : read_group_value(&group, "cpu.cfs_period_us", "%lu");
    bool is_limited = quota && quota != NO_GROUP_VALUE && period && period != NO_GROUP_VALUE;
    return is_limited ? (quota + period - 1) / period : NO_GROUP_VALUE;
}
