// Reads single keys. The terminal keeps its own line editing and echo until the program first asks for one.
#include "runtime/linux/newer-calls.h"
#include "runtime/linux/system/signals.h"
#include "runtime/linux/system/system-call.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

_Static_assert(VERASE == 2 && VEOF == 4 && VEOL == 11 && VEOL2 == 16, "Interop.Sys.ControlCharacterNames");

void (*resume_terminal)(void);
static pthread_once_t once = PTHREAD_ONCE_INIT;
static struct termios original;
static bool is_terminal;
static volatile bool is_changed, is_reading, reads_control_c;
static volatile bool wants_keys;     // The program has read a key, and from then on the terminal is in its mode.
static volatile bool is_lent;        // To a child process.
static volatile bool is_handed_back; // To the shell, since the process is being suspended or is ending.

static struct termios mode_for(bool is_by_keys, uint8_t least_count, uint8_t tenths_of_second) {
    struct termios mode = original;
    mode.c_lflag = reads_control_c ? mode.c_lflag & ~(tcflag_t)ISIG : mode.c_lflag | ISIG;
    if (!is_by_keys) return mode;
    mode.c_iflag &= ~(tcflag_t)(IXON | IXOFF | ICRNL | INLCR | IGNCR);
    mode.c_lflag &= ~(tcflag_t)(ECHO | ICANON | IEXTEN);
    mode.c_cc[VMIN] = least_count;
    mode.c_cc[VTIME] = tenths_of_second;
    return mode;
}

// Sets the mode that the flags above call for. A job in the background leaves the terminal alone.
// Ctrl+C ends a child and its parent at once, and the child's end must not undo the parent's last change. So threads
// take turns, with signals blocked since their handlers come here too.
static void settle(void) {
    static atomic_flag is_busy = ATOMIC_FLAG_INIT;
    sigset_t all, blocked;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &blocked);
    while (atomic_flag_test_and_set(&is_busy)) __builtin_ia32_pause();
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    bool is_ours = wants_keys && !is_handed_back;
    if ((is_ours || is_changed) && (foreground < 0 || foreground == getpgrp())) {
        tcsetattr(STDIN_FILENO, TCSANOW, (struct termios[]){is_ours ? mode_for(!is_lent, 1, 0) : original});
        is_changed = is_ours;
    }
    atomic_flag_clear(&is_busy);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
}

static void restore(void) {
    is_handed_back = true;
    settle();
}

// A child that has the terminal sets its own mode again.
static void resume(void) {
    is_handed_back = false;
    if (!is_lent) settle();
}

static void remember_original(void) {
    is_terminal = tcgetattr(STDIN_FILENO, &original) == 0;
    if (!is_terminal) return;
    reads_control_c = !(original.c_lflag & ISIG);
    restore_terminal = restore;
    resume_terminal = resume;
    call_at_exit(restore);
    static const uint8_t watched[] = {SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT};
    for (size_t i = 0; i < sizeof watched; i++) catch_signal(watched[i]);
}

// In the background this stops the job until it has the terminal.
static bool read_by_keys(uint8_t least_count, uint8_t tenths_of_second) {
    pthread_once(&once, remember_original);
    struct termios mode = mode_for(true, least_count, tenths_of_second);
    wants_keys = is_changed = is_terminal;
    is_lent = is_handed_back = false;
    errno = ENOTTY;
    return is_terminal && tcsetattr(STDIN_FILENO, TCSANOW, &mode) == 0;
}

void SystemNative_InitializeConsoleBeforeRead(uint8_t least_count, uint8_t tenths_of_second) {
    is_reading = true;
    read_by_keys(least_count, tenths_of_second);
}

// The mode stays, so that keys which come before the next read are not echoed.
void SystemNative_UninitializeConsoleAfterRead(void) { is_reading = false; }

int32_t SystemNative_ReadStdin(void *bytes, int32_t count) {
    ssize_t done;
    RETRY(done, read(STDIN_FILENO, bytes, (size_t)count));
    return (int32_t)done;
}

int32_t SystemNative_StdinReady(void) {
    read_by_keys(1, 0);
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

int32_t SystemNative_GetSignalForBreak(void) {
    pthread_once(&once, remember_original);
    return !reads_control_c;
}

// Says whether it succeeded.
int32_t SystemNative_SetSignalForBreak(int32_t signals) {
    pthread_once(&once, remember_original);
    reads_control_c = is_terminal && !signals;
    return read_by_keys(1, 0);
}

// The character at such an index of c_cc, or _POSIX_VDISABLE.
int32_t pencil_control_character(int32_t index) {
    pthread_once(&once, remember_original);
    return original.c_cc[index];
}

void SystemNative_ConfigureTerminalForChildProcess(int32_t child_uses_terminal) {
    if (is_reading) return;
    is_lent = child_uses_terminal;
    settle();
}
