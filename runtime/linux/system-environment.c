// Facts about the process, its user and its machine.
#include <errno.h>
#include <mntent.h>
#include <pwd.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

// Through the offset table, since an output file has no copy relocations.
extern char **environ __attribute__((nodirect_extern_access));

enum { ARCHITECTURE_X64 = 1, SETTING_CLOCK_TICKS = 1, SETTING_PAGE_SIZE = 2 };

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

const char *pencil_environment_variable(const char *name) { return getenv(name); }

// NAME=VALUE, or null after the last.
const char *pencil_environment_entry(int32_t index) { return environ ? environ[index] : NULL; }

int32_t SystemNative_GetPid(void) { return getpid(); }

uint32_t SystemNative_TryGetUInt32OSThreadId(void) { return (uint32_t)gettid(); }

uint64_t ThreadNative_GetCurrentOSThreadId(void) { return (uint64_t)gettid(); }

// The caller frees it.
char *SystemNative_GetProcessPath(void) { return realpath("/proc/self/exe", NULL); }

uint32_t SystemNative_GetEUid(void) { return geteuid(); }

uint32_t SystemNative_GetEGid(void) { return getegid(); }

int32_t SystemNative_GetGroups(int32_t capacity, uint32_t *groups) { return getgroups(capacity, groups); }

// Gives 0, an errno, or -1 if there is no such user. The texts are in the buffer.
int32_t SystemNative_GetPwUidR(uint32_t id, User *user, char *buffer, int32_t size) {
    struct passwd entry;
    struct passwd *found;
    int error;
    do error = getpwuid_r(id, &entry, buffer, (size_t)size, &found);
    while (error == EINTR);
    *user = (User){0};
    if (error) return error;
    if (!found) return -1;
    *user = (User){entry.pw_name,  entry.pw_passwd, entry.pw_uid,  entry.pw_gid,
                   entry.pw_gecos, entry.pw_dir,    entry.pw_shell};
    return 0;
}

int32_t SystemNative_GetHostName(char *name, int32_t size) { return gethostname(name, (size_t)size); }

int32_t SystemNative_GetOSArchitecture(void) { return ARCHITECTURE_X64; }

// The caller frees it.
char *SystemNative_GetUnixRelease(void) {
    struct utsname system;
    return uname(&system) == 0 ? strdup(system.release) : NULL;
}

// If the text does not fit, it fails and sets `size` to what is needed.
int32_t SystemNative_GetUnixVersion(char *text, int32_t *size) {
    struct utsname system;
    if (uname(&system) != 0) return -1;
    int length = snprintf(text, (size_t)*size, "%s %s %s", system.sysname, system.release, system.version);
    if (length < *size) return 0;
    *size = length + 1;
    return -1;
}

int64_t SystemNative_SysConf(int32_t setting) {
    if (setting == SETTING_CLOCK_TICKS) return sysconf(_SC_CLK_TCK);
    if (setting == SETTING_PAGE_SIZE) return sysconf(_SC_PAGESIZE);
    errno = EINVAL;
    return -1;
}

int32_t SystemNative_GetAllMountPoints(void (*found)(void *context, const char *folder), void *context) {
    FILE *table = setmntent("/proc/mounts", "re");
    if (!table) return -1;
    struct mntent entry;
    char line[8192];
    while (getmntent_r(table, &entry, line, sizeof line)) found(context, entry.mnt_dir);
    endmntent(table);
    return 0;
}
