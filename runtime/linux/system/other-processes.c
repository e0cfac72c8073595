// Other processes.
#include "runtime/linux/system/system-call.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STANDARD_FILE_COUNT = 3, CHILD_STACK_SIZE = 32 << 10, SIGNALLED_STATUS = 128 };

_Static_assert(SIGKILL == 9 && SIGSTOP == 19, "Interop.Sys.Signals");
_Static_assert(PRIO_PROCESS == 0 && PRIO_PGRP == 1 && PRIO_USER == 2, "Interop.Sys.PriorityWhich");

typedef struct Credentials {
    uint32_t user_id, group_id;
    const uint32_t *groups;
    int32_t group_count;
    uint32_t *own_groups; // Room for as many again.
} Credentials;

typedef struct Child {
    const char *path, *folder;
    char *const *arguments, *const *environment;
    const Credentials *credentials; // Or null.
    int files[STANDARD_FILE_COUNT]; // -1 for one that it inherits.
    sigset_t blocked;
    int error;
} Child;

// Whether the process is in no group beyond those wanted. This runs in the child, which must not allocate.
static bool has_no_other_group(const Credentials *wanted) {
    int count = getgroups(wanted->group_count, wanted->own_groups);
    if (count < 0 || count > wanted->group_count) return false;
    for (int i = 0; i < count; i++) {
        int32_t at = 0;
        while (at < wanted->group_count && wanted->groups[at] != wanted->own_groups[i]) at++;
        if (at == wanted->group_count) return false;
    }
    return true;
}

// The C library's own functions would change every thread of the parent. Only root may set the groups.
static bool take_credentials(const Credentials *wanted) {
    bool has_groups = syscall(SYS_setgroups, wanted->group_count, wanted->groups) == 0 ||
                      (errno == EPERM && has_no_other_group(wanted));
    return has_groups && syscall(SYS_setgid, wanted->group_id) == 0 && syscall(SYS_setuid, wanted->user_id) == 0;
}

// It shares the parent's memory, so none of the parent's signal handlers may run in it.
static int become_child(void *context) {
    Child *child = context;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
    pthread_sigmask(SIG_SETMASK, &child->blocked, NULL);
    bool is_ready = true;
    for (int i = 0; is_ready && i < STANDARD_FILE_COUNT; i++)
        if (child->files[i] >= 0)
            is_ready = (child->files[i] == i ? fcntl(i, F_SETFD, 0) : dup2(child->files[i], i)) >= 0;
    if (is_ready && (!child->credentials || take_credentials(child->credentials)) &&
        (!child->folder || chdir(child->folder) == 0))
        execve(child->path, child->arguments, child->environment);
    child->error = errno;
    return 1;
}

// Returns once the child runs its program, or has set `error`.
static pid_t start_child(Child *child) {
    _Alignas(16) char stack[CHILD_STACK_SIZE];
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &child->blocked);
    pid_t id = clone(become_child, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, child);
    if (id < 0) child->error = errno;
    if (id > 0 && child->error) waitpid(id, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &child->blocked, NULL);
    return child->error ? -1 : id;
}

int32_t SystemNative_ForkAndExecProcess(const char *path, char *const *arguments, char *const *environment,
                                        const char *folder, int32_t pipes_input, int32_t pipes_output,
                                        int32_t pipes_error, int32_t sets_user, uint32_t user_id, uint32_t group_id,
                                        const uint32_t *groups, int32_t group_count, int32_t *id, int32_t *input,
                                        int32_t *output, int32_t *error) {
    Credentials credentials = {user_id, group_id, groups, group_count, calloc((size_t)group_count + 1, sizeof *groups)};
    Child child = {path, folder, arguments, environment, sets_user ? &credentials : NULL, .files = {-1, -1, -1}};
    if (!credentials.own_groups) child.error = ENOMEM;
    const int32_t is_piped[] = {pipes_input, pipes_output, pipes_error};
    int32_t *own_ends[] = {input, output, error};
    for (int i = 0; i < STANDARD_FILE_COUNT; i++) {
        int ends[] = {-1, -1};
        if (is_piped[i] && pipe2(ends, O_CLOEXEC)) child.error = errno;
        child.files[i] = ends[i != STDIN_FILENO];
        *own_ends[i] = ends[i == STDIN_FILENO];
    }
    *id = child.error ? -1 : start_child(&child);
    for (int i = 0; i < STANDARD_FILE_COUNT; i++) {
        if (child.files[i] >= 0) close(child.files[i]);
        if (!child.error || *own_ends[i] < 0) continue;
        close(*own_ends[i]);
        *own_ends[i] = -1;
    }
    free(credentials.own_groups);
    errno = child.error;
    return child.error ? -1 : 0;
}

// A child that has ended, which stays to be waited for. Zero if there is none.
int32_t SystemNative_WaitIdAnyExitedNoHangNoWait(void) {
    siginfo_t ended = {0};
    int result;
    RETRY(result, waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT));
    return result == 0 ? ended.si_pid : errno == ECHILD ? 0 : -1;
}

int32_t SystemNative_WaitPidExitedNoHang(int32_t id, int32_t *exit_code) {
    int status, result;
    RETRY(result, waitpid(id, &status, WNOHANG));
    if (result > 0) *exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED_STATUS + WTERMSIG(status);
    return result;
}

int32_t SystemNative_Kill(int32_t id, int32_t signal) { return kill(id, signal); }

// Only errno tells of a failure.
int32_t SystemNative_GetPriority(int32_t kind, int32_t id) {
    errno = 0;
    return getpriority((enum __priority_which)kind, (id_t)id);
}

int32_t SystemNative_SetPriority(int32_t kind, int32_t id, int32_t niceness) {
    return setpriority((enum __priority_which)kind, (id_t)id, niceness);
}

// The class library knows of the first 64 processors.
int32_t SystemNative_SchedGetAffinity(int32_t id, uint64_t *mask) {
    cpu_set_t allowed;
    int result = sched_getaffinity(id, sizeof allowed, &allowed);
    *mask = 0;
    for (int i = 0; result == 0 && i < 64; i++) *mask |= (uint64_t)(CPU_ISSET(i, &allowed) != 0) << i;
    return result;
}

int32_t SystemNative_SchedSetAffinity(int32_t id, const uint64_t *mask) {
    return sched_setaffinity(id, sizeof *mask, (const cpu_set_t *)mask);
}
