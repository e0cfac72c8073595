// A signal's handler only writes its number to a pipe. A thread reads that, and calls the class library.
#include "runtime/linux/system/signals.h"
#include "runtime/linux/process.h"
#include "runtime/linux/system/system-call.h"
#include "runtime/linux/threads/threads.h"

#include <fcntl.h>
#include <unistd.h>

// By the negated PosixSignal.
static const uint8_t named_signals[] = {0,       SIGHUP,   SIGINT,  SIGQUIT, SIGTERM, SIGCHLD,
                                        SIGCONT, SIGWINCH, SIGTTIN, SIGTTOU, SIGTSTP};

typedef struct Signal {
    struct sigaction original;
    bool is_caught;
    volatile bool is_registered;
} Signal;

static Signal signals[NSIG];
static pthread_mutex_t signals_lock = PTHREAD_MUTEX_INITIALIZER;
static int pipe_ends[2];
static bool has_thread;
// The first of these says whether the program has taken the signal over.
static int32_t (*volatile on_registered)(int32_t number, int32_t portable);
static int32_t (*volatile on_child_ended)(int32_t reaps_all, int32_t configures_terminal);

static void act_as_originally(int number) {
    if (number == SIGCHLD || number == SIGCONT || number == SIGWINCH) return;
    if (restore_terminal) restore_terminal();
    struct sigaction own;
    sigset_t only, blocked;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigaction(number, &signals[number].original, &own);
    pthread_sigmask(SIG_UNBLOCK, &only, &blocked);
    (void)raise(number);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    sigaction(number, &own, NULL);
    if (resume_terminal) resume_terminal(); // The process has survived, perhaps without having been suspended.
}

static void on_signal(int number) {
    int saved_errno = errno;
    if (number == SIGCONT && resume_terminal) resume_terminal();
    if (!signals[number].is_registered && !(number == SIGCHLD && on_child_ended))
        act_as_originally(number);
    else
        while (write(pipe_ends[1], &(uint8_t){(uint8_t)number}, 1) < 0 && errno == EINTR) continue;
    errno = saved_errno;
}

static bool is_shared_with_runtime(int number) {
    return number == STOP_SIGNAL || number == SIGSEGV || number == SIGBUS;
}

static bool is_for_runtime(int number, const siginfo_t *details) {
    if (number != STOP_SIGNAL) return details->si_code > 0; // The processor has faulted.
    const Thread *thread = find_thread();
    return details->si_code == SI_TKILL && thread && linux_thread(thread)->mode == THREAD_ASKED;
}

static void on_shared_signal(int number, siginfo_t *details, void *context) {
    if (signals[number].is_registered && !is_for_runtime(number, details)) on_signal(number);
    pass_signal_on(&signals[number].original, number, details, context);
}

// The runtime's handler goes on running, on the stack and with the mask that it has chosen.
static struct sigaction action_for(int number) {
    if (!is_shared_with_runtime(number)) return (struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART};
    struct sigaction action = signals[number].original;
    action.sa_sigaction = on_shared_signal;
    action.sa_flags |= SA_SIGINFO | SA_RESTART;
    return action;
}

bool catch_signal(int number) {
    Signal *signal = &signals[number];
    pthread_mutex_lock(&signals_lock);
    // Without a handler for SIGCHLD, the exit codes of children would be lost.
    if (!signal->is_caught && sigaction(number, NULL, &signal->original) == 0) {
        struct sigaction action = action_for(number);
        signal->is_caught =
            (signal->original.sa_handler == SIG_IGN && number != SIGCHLD) || sigaction(number, &action, NULL) == 0;
    }
    pthread_mutex_unlock(&signals_lock);
    return signal->is_caught;
}

// As on .NET, a program that has registered for a signal that would suspend it is not suspended.
void SystemNative_HandleNonCanceledPosixSignal(int32_t number) {
    if (number != SIGTSTP && number != SIGTTIN && number != SIGTTOU && !is_shared_with_runtime(number))
        act_as_originally(number);
}

static int32_t portable_signal(int number) {
    for (int32_t i = 1; i < (int32_t)sizeof named_signals; i++)
        if (named_signals[i] == number) return -i;
    return 0;
}

static void *serve_signals(void *nothing) {
    for (;;) {
        uint8_t number;
        ssize_t count;
        RETRY(count, read(pipe_ends[0], &number, 1));
        if (count != 1) return nothing;
        if (number == SIGCHLD && on_child_ended)
            on_child_ended(getpid() == 1 || signals[SIGCHLD].original.sa_handler == SIG_IGN, true);
        if (!signals[number].is_registered || !on_registered(number, portable_signal(number)))
            SystemNative_HandleNonCanceledPosixSignal(number);
    }
}

// Says whether it succeeded.
int32_t SystemNative_InitializeTerminalAndSignalHandling(void) {
    pthread_mutex_lock(&signals_lock);
    pthread_t thread;
    if (!has_thread && pipe2(pipe_ends, O_CLOEXEC) == 0) {
        errno = pthread_create(&thread, NULL, serve_signals, NULL);
        has_thread = errno == 0;
    }
    pthread_mutex_unlock(&signals_lock);
    return has_thread;
}

// Zero for none.
int32_t SystemNative_GetPlatformSignalNumber(int32_t portable) {
    if (portable < 0) return portable > -(int32_t)sizeof named_signals ? named_signals[-portable] : 0;
    return portable < NSIG ? portable : 0;
}

void SystemNative_SetPosixSignalHandler(int32_t (*handler)(int32_t, int32_t)) { on_registered = handler; }

// Says whether it succeeded.
int32_t SystemNative_EnablePosixSignalHandling(int32_t number) {
    return signals[number].is_registered = catch_signal(number);
}

void SystemNative_DisablePosixSignalHandling(int32_t number) { signals[number].is_registered = false; }

void SystemNative_RegisterForSigChld(int32_t (*handler)(int32_t, int32_t)) {
    on_child_ended = handler;
    catch_signal(SIGCHLD);
}

// Nothing is delayed here: the terminal takes the program's mode again when that next reads a key.
void SystemNative_SetDelayedSigChildConsoleConfigurationHandler(void (*handler)(void)) { (void)handler; }
