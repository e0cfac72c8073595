#include "driver/input/run-sdk.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/support/progress.h"

void add_arguments(Arena *arena, StringList *arguments, ...) {
    va_list rest;
    va_start(rest, arguments);
    for (const char *next; (next = va_arg(rest, const char *));) PUSH(arena, arguments, next);
    va_end(rest);
}

// The first of two equal names wins, so the user's own settings hold.
static StringList sdk_environment(Arena *arena) {
    StringList variables = {0};
    for (char **next = environ; *next; next++) PUSH(arena, &variables, *next);
    PUSH(arena, &variables, "DOTNET_NOLOGO=1");
    PUSH(arena, &variables, NULL);
    return variables;
}

// Returns 0 or an errno.
static int spawn_dotnet(Arena *arena, const char *folder, const StringList *arguments, int log, pid_t *child) {
    StringList command = {0};
    PUSH(arena, &command, "dotnet");
    FOR_EACH (argument, arguments) PUSH(arena, &command, argument);
    PUSH(arena, &command, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    // An action that changes the child's folder needs glibc 2.29, so pencil itself goes there and back.
    int home = open(".", O_PATH | O_CLOEXEC);
    int fault = home < 0 || chdir(folder) ? errno : 0;
    if (!fault)
        fault = posix_spawnp(child, command.items[0], &actions, NULL, (char *const *)command.items,
                             (char *const *)sdk_environment(arena).items);
    if (fchdir(home) && !fault) fault = errno;
    close(home);
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

// The output goes to a file in memory: a pipe would stay open for as long as the build servers that the SDK leaves.
bool run_dotnet(const Options *options, const char *folder, const StringList *arguments, Buffer *output,
                Diagnostics *diagnostics) {
    int log = memfd_create("dotnet", MFD_CLOEXEC);
    pid_t child = 0;
    int fault = log < 0 ? errno : spawn_dotnet(diagnostics->arena, folder, arguments, log, &child);
    if (fault)
        report_error(diagnostics, "%s: it needs the .NET 10 SDK, but 'dotnet' cannot be run: %s", options->input,
                     strerror(fault));
    int status = -1;
    Progress progress;
    progress_start(&progress, "compiling with the .NET SDK", options->start_time);
    while (!fault && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    progress_stop(&progress);
    char chunk[BUFSIZ];
    for (ssize_t size, offset = 0; (size = pread(log, chunk, sizeof chunk, offset)) > 0; offset += size)
        buffer_append(output, chunk, (size_t)size);
    if (log >= 0) close(log);
    return status == 0;
}
