// Mounted file systems, and devices.
#include "runtime/linux/newer-calls.h"
#include "runtime/linux/system/system-call.h"

#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

// Interop.Sys.MountPointInformation, in bytes.
typedef struct Space {
    uint64_t available, free, total;
} Space;

int32_t SystemNative_GetAllMountPoints(void (*found)(void *context, const char *folder), void *context) {
    FILE *table = setmntent("/proc/mounts", "re");
    if (!table) return -1;
    struct mntent entry;
    char line[8192];
    while (getmntent_r(table, &entry, line, sizeof line)) found(context, entry.mnt_dir);
    endmntent(table);
    return 0;
}

int32_t SystemNative_GetSpaceInfoForMountPoint(const char *folder, Space *space) {
    struct statfs system = {0};
    int result = statfs(folder, &system);
    uint64_t unit = (uint64_t)system.f_bsize;
    *space = (Space){system.f_bavail * unit, system.f_bfree * unit, system.f_blocks * unit};
    return result;
}

// Linux gives the file system's magic number, and no name.
int32_t SystemNative_GetFileSystemTypeNameForMountPoint(const char *folder, char *name, int32_t size, int64_t *magic) {
    struct statfs system = {0};
    int result = statfs(folder, &system);
    if (size) *name = '\0';
    *magic = system.f_type;
    return result;
}

void SystemNative_GetDeviceIdentifiers(uint64_t device, uint32_t *major_number, uint32_t *minor_number) {
    *major_number = major(device);
    *minor_number = minor(device);
}

int32_t SystemNative_MkNod(const char *path, uint32_t mode, uint32_t major_number, uint32_t minor_number) {
    return linux_mknod(path, mode, makedev(major_number, minor_number));
}
