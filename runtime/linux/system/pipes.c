// Descriptors that are not files: pipes, and the queues of changes to folders.
#include "runtime/linux/system/system-call.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

int32_t SystemNative_Pipe(int ends[2], int32_t closes_on_exec) { return pipe2(ends, closes_on_exec ? O_CLOEXEC : 0); }

int32_t SystemNative_FcntlCanGetSetPipeSz(void) { return 1; }

int32_t SystemNative_FcntlGetPipeSz(intptr_t file) { return fcntl((int)file, F_GETPIPE_SZ); }

int32_t SystemNative_FcntlSetPipeSz(intptr_t file, int32_t size) { return fcntl((int)file, F_SETPIPE_SZ, size); }

int32_t SystemNative_FcntlGetFD(intptr_t file) { return fcntl((int)file, F_GETFD); }

int32_t SystemNative_FcntlSetFD(intptr_t file, int32_t closes_on_exec) {
    return fcntl((int)file, F_SETFD, closes_on_exec ? FD_CLOEXEC : 0);
}

int32_t SystemNative_FcntlGetIsNonBlocking(intptr_t file, int32_t *never_blocks) {
    int flags = fcntl((int)file, F_GETFL);
    *never_blocks = flags >= 0 && (flags & O_NONBLOCK);
    return flags < 0 ? -1 : 0;
}

int32_t SystemNative_FcntlSetIsNonBlocking(intptr_t file, int32_t never_blocks) {
    int flags = fcntl((int)file, F_GETFL);
    return flags < 0 ? -1 : fcntl((int)file, F_SETFL, never_blocks ? flags | O_NONBLOCK : flags & ~O_NONBLOCK);
}

// Interop.Sys.NotifyEvents has Linux's values.

intptr_t SystemNative_INotifyInit(void) { return inotify_init1(IN_CLOEXEC); }

int32_t SystemNative_INotifyAddWatch(intptr_t watcher, const char *path, uint32_t events) {
    return inotify_add_watch((int)watcher, path, events);
}

int32_t SystemNative_INotifyRemoveWatch(intptr_t watcher, int32_t watch) {
    return inotify_rm_watch((int)watcher, watch);
}
