// Users and groups.
#include "runtime/linux/system/system-call.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Interop.Sys.Passwd
typedef struct User {
    char *name;
    char *password;
    uint32_t user_id;
    uint32_t group_id;
    char *description;
    char *home;
    char *shell;
} User;

uint32_t SystemNative_GetEUid(void) { return geteuid(); }

int32_t SystemNative_SetEUid(uint32_t id) { return seteuid(id); }

uint32_t SystemNative_GetEGid(void) { return getegid(); }

int32_t SystemNative_GetGroups(int32_t capacity, uint32_t *groups) { return getgroups(capacity, groups); }

static int32_t describe_user(int error, const struct passwd *found, User *user) {
    *user = (User){0};
    if (error && error != ENOENT) return error; // A container may have no /etc/passwd, and so has no users.
    if (error || !found) return -1;
    *user = (User){found->pw_name,  found->pw_passwd, found->pw_uid,  found->pw_gid,
                   found->pw_gecos, found->pw_dir,    found->pw_shell};
    return 0;
}

// These two give 0, an errno, or -1 if there is no such user. The texts are in the buffer.

int32_t SystemNative_GetPwUidR(uint32_t id, User *user, char *buffer, int32_t size) {
    struct passwd entry, *found;
    int error;
    do error = getpwuid_r(id, &entry, buffer, (size_t)size, &found);
    while (error == EINTR);
    // The class library's certificates need a home, if only to find no files there. Container engines give this one.
    if (error == ENOENT && id == geteuid()) {
        *user = (User){"", "", id, getegid(), "", "/", ""};
        return 0;
    }
    return describe_user(error, found, user);
}

int32_t SystemNative_GetPwNamR(const char *name, User *user, char *buffer, int32_t size) {
    struct passwd entry, *found;
    int error;
    do error = getpwnam_r(name, &entry, buffer, (size_t)size, &found);
    while (error == EINTR);
    return describe_user(error, found, user);
}

// If they do not fit, it fails and sets `count` to what is needed.
int32_t SystemNative_GetGroupList(const char *user, uint32_t first, uint32_t *groups, int32_t *count) {
    return getgrouplist(user, first, groups, count);
}

// The caller frees it.
char *SystemNative_GetGroupName(uint32_t id) {
    char *name = NULL;
    int error = ERANGE;
    for (size_t size = 1024; error == ERANGE || error == EINTR; size *= 2) {
        char *buffer = malloc(size);
        struct group entry, *found = NULL;
        error = buffer ? getgrgid_r(id, &entry, buffer, size, &found) : ENOMEM;
        if (found) name = strdup(found->gr_name);
        free(buffer);
    }
    errno = error == ENOENT ? 0 : error;
    return name;
}
