#include "runtime/linux/control-groups.h"

#include "runtime/linux/kernel-text.h"

#include <string.h>

#ifndef PROCESS_FOLDER
#define PROCESS_FOLDER "/proc/self"
#endif

typedef struct GroupSearch {
    const char *controller;
    ControlGroup *group;
    char path[LONGEST_LINE]; // Of the group, in its hierarchy.
} GroupSearch;

// Whether a list that commas separate has the word.
static bool lists(char *list, const char *word) {
    for (const char *item; (item = strsep(&list, ","));)
        if (strcmp(item, word) == 0) return true;
    return false;
}

// A line is "N:CONTROLLERS:PATH", and for version 2 it has no controllers. Where both versions are in use, a
// controller that version 1 has belongs to that.
static bool take_path(char *line, void *context) {
    GroupSearch *search = context;
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line || (*controllers && !lists(controllers, search->controller))) return false;
    search->group->is_version_2 = !*controllers;
    join_texts(search->path, sizeof search->path, line, "");
    return !search->group->is_version_2;
}

// See proc(5): "ID PARENT DEVICE ROOT FOLDER OPTIONS [TAGS] - TYPE SOURCE OPTIONS". ROOT is the group that FOLDER
// shows, which in a container is often the container's own.
static bool take_mount(char *line, void *context) {
    const GroupSearch *search = context;
    ControlGroup *group = search->group;
    const char *path = search->path;
    enum { ROOT = 3, FOLDER, MOST_FIELDS = 16 };
    char *fields[MOST_FIELDS];
    int count = 0;
    while (count < MOST_FIELDS && (fields[count] = strsep(&line, " "))) count++;
    if (count < FOLDER + 4 || strcmp(fields[count - 3], group->is_version_2 ? "cgroup2" : "cgroup") != 0 ||
        (!group->is_version_2 && !lists(fields[count - 1], search->controller)))
        return false;
    const char *root = fields[ROOT][1] ? fields[ROOT] : "";
    for (; *root && *root == *path; root++) path++;
    bool is_below = !*root && (!*path || *path == '/');
    bool fits = join_texts(group->folder, PATH_MAX, fields[FOLDER], is_below ? path : "");
    group->top_length = fits ? strlen(fields[FOLDER]) : 0;
    return is_below;
}

// If no mount has the group below it, the top of the last one stands in.
bool find_control_group(const char *controller, ControlGroup *group) {
    GroupSearch search;
    search.controller = controller;
    search.group = group;
    search.path[0] = '\0';
    group->top_length = 0;
    find_line(PROCESS_FOLDER "/cgroup", take_path, &search);
    if (search.path[0]) find_line(PROCESS_FOLDER "/mountinfo", take_mount, &search);
    return group->top_length;
}

// As read_labelled_number does, from a file whose name starts with a slash. "max" and -1 give NO_GROUP_VALUE.
static uint64_t read_group_value(const ControlGroup *group, const char *file, const char *label, int skipped_words) {
    char path[PATH_MAX + NAME_MAX + 1];
    join_texts(path, sizeof path, group->folder, file);
    uint64_t value = NO_GROUP_VALUE;
    read_labelled_number(path, label, skipped_words, &value);
    return value;
}

uint64_t group_memory_limit(void) {
    ControlGroup group;
    uint64_t least = NO_GROUP_VALUE;
    if (!find_control_group("memory", &group)) return least;
    // Version 1 knows the limits of the groups above, even of those that a container cannot see.
    if (!group.is_version_2) return read_group_value(&group, "/memory.stat", "hierarchical_memory_limit ", 0);
    for (size_t length = strlen(group.folder); length >= group.top_length; length--) {
        if (group.folder[length] && group.folder[length] != '/') continue;
        group.folder[length] = '\0';
        uint64_t limit = read_group_value(&group, "/memory.max", "", 0);
        if (limit < least) least = limit;
    }
    return least;
}

uint64_t group_memory_use(void) {
    ControlGroup group;
    if (!find_control_group("memory", &group)) return NO_GROUP_VALUE;
    uint64_t use = read_group_value(&group, group.is_version_2 ? "/memory.current" : "/memory.usage_in_bytes", "", 0);
    uint64_t cached =
        read_group_value(&group, "/memory.stat", group.is_version_2 ? "inactive_file " : "total_inactive_file ", 0);
    return use != NO_GROUP_VALUE && cached <= use ? use - cached : use;
}

uint64_t group_processor_limit(void) {
    ControlGroup group;
    if (!find_control_group("cpu", &group)) return NO_GROUP_VALUE;
    uint64_t quota = read_group_value(&group, group.is_version_2 ? "/cpu.max" : "/cpu.cfs_quota_us", "", 0);
    uint64_t period = group.is_version_2 ? read_group_value(&group, "/cpu.max", "", 1)
                                         : read_group_value(&group, "/cpu.cfs_period_us", "", 0);
    bool is_limited = quota && quota != NO_GROUP_VALUE && period && period != NO_GROUP_VALUE;
    return is_limited ? (quota + period - 1) / period : NO_GROUP_VALUE;
}
