// Waits for sockets and pipes to be ready.
#include "runtime/linux/network/sockets.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

// Interop.Sys.SocketEvent
typedef struct SocketEvent {
    uint64_t data;
    uint32_t events;
} SocketEvent;

// By the bit of Interop.Sys.SocketEvents.
static const uint32_t native_events[] = {EPOLLIN, EPOLLOUT, EPOLLRDHUP, EPOLLHUP, EPOLLERR};
enum { EVENT_KINDS = sizeof native_events / sizeof *native_events };

_Static_assert(POLLIN == 1 && POLLPRI == 2 && POLLOUT == 4 && POLLERR == 8 && POLLHUP == 16 && POLLNVAL == 32,
               "Interop.PollEvents");

int32_t SystemNative_Poll(struct pollfd *files, uint32_t count, int32_t milliseconds, uint32_t *ready_count) {
    int result;
    RETRY(result, poll(files, count, milliseconds));
    *ready_count = result > 0 ? (uint32_t)result : 0;
    return error_of(result);
}

// Each descriptor in the three lists becomes whether it is ready.
int32_t SystemNative_Select(int *reading, int32_t reading_count, int *writing, int32_t writing_count, int *failing,
                            int32_t failing_count, int32_t microseconds, int32_t highest, int32_t *ready_count) {
    if (highest >= FD_SETSIZE) return portable_error(EINVAL);
    int *lists[] = {reading, writing, failing};
    const int32_t counts[] = {reading_count, writing_count, failing_count};
    fd_set sets[3] = {0};
    for (int kind = 0; kind < 3; kind++)
        for (int32_t i = 0; i < counts[kind]; i++) FD_SET(lists[kind][i], &sets[kind]);
    struct timeval span = {microseconds / 1000000, microseconds % 1000000};
    RETRY(*ready_count, select(highest + 1, &sets[0], &sets[1], &sets[2], microseconds < 0 ? NULL : &span));
    for (int kind = 0; kind < 3; kind++)
        for (int32_t i = 0; i < counts[kind]; i++) lists[kind][i] = FD_ISSET(lists[kind][i], &sets[kind]);
    return error_of(*ready_count);
}

int32_t SystemNative_CreateSocketEventPort(intptr_t *port) { return error_of(*port = epoll_create1(EPOLL_CLOEXEC)); }

int32_t SystemNative_CloseSocketEventPort(intptr_t port) { return error_of(close((int)port)); }

int32_t SystemNative_CreateSocketEventBuffer(int32_t count, SocketEvent **buffer) {
    *buffer = calloc((size_t)count, sizeof **buffer);
    return *buffer ? 0 : portable_error(ENOMEM);
}

int32_t SystemNative_FreeSocketEventBuffer(SocketEvent *buffer) {
    free(buffer);
    return 0;
}

int32_t SystemNative_TryChangeSocketEventRegistration(intptr_t port, intptr_t socket, int32_t old, int32_t wanted,
                                                      uint64_t data) {
    if (old == wanted) return 0;
    struct epoll_event event = {.events = EPOLLET, .data.u64 = data};
    for (int i = 0; i < EVENT_KINDS; i++)
        if (wanted >> i & 1) event.events |= native_events[i];
    return error_of(epoll_ctl((int)port,
                              !old     ? EPOLL_CTL_ADD
                              : wanted ? EPOLL_CTL_MOD
                                       : EPOLL_CTL_DEL,
                              (int)socket, &event));
}

int32_t SystemNative_WaitForSocketEvents(intptr_t port, SocketEvent *buffer, int32_t *count) {
    _Static_assert(sizeof(struct epoll_event) <= sizeof(SocketEvent), "they are converted in place, from the last");
    const struct epoll_event *events = (void *)buffer;
    int result;
    RETRY(result, epoll_wait((int)port, (void *)buffer, *count, -1));
    *count = result > 0 ? result : 0;
    for (int32_t i = *count; i-- > 0;) {
        struct epoll_event event = events[i];
        // A socket that is not yet connected also counts as hung up. The next read or write tells which it is.
        if (event.events & EPOLLHUP) event.events = (event.events & ~(uint32_t)EPOLLHUP) | EPOLLIN | EPOLLOUT;
        buffer[i] = (SocketEvent){event.data.u64, 0};
        for (int kind = 0; kind < EVENT_KINDS; kind++)
            if (event.events & native_events[kind]) buffer[i].events |= 1U << kind;
    }
    return error_of(result);
}
