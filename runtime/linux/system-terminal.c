// Reads single keys. The terminal keeps its own line editing and echo until the program first asks for one.
#include "runtime/linux/signals.h"
#include "runtime/linux/system-call.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

_Static_assert(VERASE == 2 && VEOF == 4 && VEOL == 11 && VEOL2 == 16, "Interop.Sys.ControlCharacterNames");

static pthread_once_t once = PTHREAD_ONCE_INIT;
static struct termios original;
static bool is_terminal;
static volatile bool is_changed, is_reading, reads_control_c;

// A job in the background would be stopped for touching the terminal.
static void restore(void) {
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    if (is_changed && (foreground < 0 || foreground == getpgrp())) tcsetattr(STDIN_FILENO, TCSANOW, &original);
    is_changed = false;
}

static void restore_at_exit(int status, void *nothing) {
    (void)status, (void)nothing;
    restore();
}

static void remember_original(void) {
    is_terminal = tcgetattr(STDIN_FILENO, &original) == 0;
    if (!is_terminal) return;
    restore_terminal = restore;
    on_exit(restore_at_exit, NULL);
    static const uint8_t endings[] = {SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    for (size_t i = 0; i < sizeof endings; i++) catch_signal(endings[i]);
}

static bool read_by_keys(uint8_t least_count, uint8_t tenths_of_second) {
    pthread_once(&once, remember_original);
    struct termios mode = original;
    mode.c_iflag &= ~(tcflag_t)(IXON | IXOFF | ICRNL | INLCR | IGNCR);
    mode.c_lflag &= ~(tcflag_t)(ECHO | ICANON | IEXTEN | (reads_control_c ? ISIG : 0));
    mode.c_cc[VMIN] = least_count;
    mode.c_cc[VTIME] = tenths_of_second;
    is_changed = is_terminal;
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

int32_t SystemNative_GetSignalForBreak(void) { return !reads_control_c; }

// Says whether it succeeded.
int32_t SystemNative_SetSignalForBreak(int32_t signals) {
    reads_control_c = !signals;
    return read_by_keys(1, 0);
}

// The character at such an index of c_cc, or _POSIX_VDISABLE.
int32_t pencil_control_character(int32_t index) {
    pthread_once(&once, remember_original);
    return original.c_cc[index];
}

void SystemNative_ConfigureTerminalForChildProcess(int32_t child_uses_terminal) {
    if (child_uses_terminal && !is_reading) restore();
}
