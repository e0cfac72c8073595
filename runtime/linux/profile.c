// Counts the targets of calls in an instrumented program, and adds what it has counted to a file at its end.
#include "abi/profile.h"

#include "runtime/late-runtime.h"
#include "runtime/linux/newer-calls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct LateMethod {
    struct LateMethod *next;
    char recipe[];
} LateMethod;

static ProfilePlan *plan;
static char *path;
static pid_t process;
static LateMethod *late_methods;

// A target that finds no room wears down the rarest, so those that are frequent end up listed. Threads may lose counts.
void pencil_count_target(CallCounters *call, uint64_t address) {
    call->total++;
    int rarest = 0;
    for (int i = 0; i < COUNTED_TARGETS; i++) {
        if (call->targets[i].address == address) {
            call->targets[i].count++;
            return;
        }
        if (call->targets[i].count < call->targets[rarest].count) rarest = i;
    }
    uint64_t count = call->targets[rarest].count;
    if (count <= 1) call->targets[rarest].address = address;
    call->targets[rarest].count = count <= 1 ? 1 : count - 1;
}

// The late compiler's lock is held.
static void keep_late_method(const char *recipe) {
    LateMethod *method = malloc(sizeof *method + strlen(recipe) + 1);
    if (!method) return;
    memcpy(method->recipe, recipe, strlen(recipe) + 1);
    method->next = late_methods;
    __atomic_store_n(&late_methods, method, __ATOMIC_RELEASE);
}

static int compare_names(const void *a, const void *b) {
    uint64_t first = ((const TargetName *)a)->address, second = ((const TargetName *)b)->address;
    return (first > second) - (first < second);
}

static void print_call(FILE *text, const char *line, int length, const CallCounters *call) {
    if (!call->total) return;
    (void)fprintf(text, "%.*s %lu\n", length, line, call->total);
    for (int i = 0; i < COUNTED_TARGETS && call->targets[i].count; i++) {
        TargetName wanted = {.address = call->targets[i].address};
        const TargetName *found = bsearch(&wanted, plan->names, plan->name_count, sizeof wanted, compare_names);
        if (found) (void)fprintf(text, "target %lu %s\n", call->targets[i].count, found->name);
    }
}

static void print_profile(FILE *text) {
    static const char method[] = "method";
    qsort(plan->names, plan->name_count, sizeof *plan->names, compare_names);
    (void)fputs(PROFILE_HEADING " " PROFILE_VERSION "\n", text);
    const uint64_t *counter = plan->counters;
    bool has_run = false;
    for (const char *line = plan->lines; *line; line = strchr(line, '\n') + 1) {
        int length = (int)(strchr(line, '\n') - line), word_length = sizeof method - 1;
        if (*line == 'm') {
            has_run = *counter;
            if (has_run)
                (void)fprintf(text, "%s %lu%.*s\n", method, *counter, length - word_length, line + word_length);
            counter++;
        } else if (*line == 'b') {
            if (has_run && (counter[0] || counter[1]))
                (void)fprintf(text, "%.*s %lu %lu\n", length, line, counter[1], counter[0]);
            counter += 2;
        } else {
            if (has_run) print_call(text, line, length, (const CallCounters *)counter);
            counter += sizeof(CallCounters) / sizeof *counter;
        }
    }
    for (const LateMethod *late = __atomic_load_n(&late_methods, __ATOMIC_ACQUIRE); late; late = late->next)
        (void)fprintf(text, "late %s\n", late->recipe);
    (void)fputs("end\n", text);
}

// One write at the end of the file keeps the runs of several processes apart. Gives null, or what went wrong.
static const char *add_to_file(int file, const char *text, size_t size) {
    char start[sizeof PROFILE_HEADING + sizeof "\xef\xbb\xbf"];
    if (lockf(file, F_LOCK, 0) && errno == EDEADLK) return strerror(errno);
    ssize_t start_size = pread(file, start, sizeof start, 0);
    if (start_size > 0 && !memmem(start, (size_t)start_size, PROFILE_HEADING, sizeof PROFILE_HEADING - 1))
        return "it is not a profile, so it is left as it is";
    off_t old_size = lseek(file, 0, SEEK_END);
    errno = ENOSPC;
    if (write(file, text, size) == (ssize_t)size) return NULL;
    const char *fault = strerror(errno);
    return ftruncate(file, old_size) ? "only a part of the profile could be written" : fault;
}

static void write_profile(void) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = getpid() == process ? open_memstream(&text, &size) : NULL;
    if (!stream) return;
    print_profile(stream);
    int file = fclose(stream) ? -1 : open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    const char *fault = file < 0 ? strerror(errno) : add_to_file(file, text, size);
    if (fault) dprintf(STDERR_FILENO, "%s: the profile cannot be written: %s\n", path, fault);
}

// The path is settled now, since the program may change its folder. A set-user-id program writes nothing.
void pencil_start_profile(ProfilePlan *given) {
    const char *name = getenv("PENCIL_PROFILE");
    if (!name || !*name) name = given->default_file;
    char *folder = *name == '/' ? NULL : getcwd(NULL, 0);
    bool has_path = asprintf(&path, "%s%s%s", folder ? folder : "", folder ? "/" : "", name) >= 0;
    free(folder);
    if (!has_path || getuid() != geteuid() || getgid() != getegid()) return;
    plan = given;
    process = getpid();
    note_late_method = keep_late_method;
    call_at_exit(write_profile);
}
