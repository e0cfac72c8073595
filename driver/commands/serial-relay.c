#include "driver/commands/serial-relay.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "abi/emulator.h"

typedef struct Relay {
    bool has_started, holds_return, has_input_ended;
    // A pipe that has room takes this much without waiting.
    uint8_t input[PIPE_BUF];
    size_t input_size;
} Relay;

static void show(Relay *relay, uint8_t byte) {
    if (!relay->has_started) {
        relay->has_started = byte == START_SIGNAL;
        return;
    }
    if (relay->holds_return && byte != '\n') putchar('\r');
    relay->holds_return = byte == '\r';
    if (!relay->holds_return) putchar(byte);
}

// At the end of the input the kernel gets END_OF_INPUT twice. As on a terminal, the first ends a line that has no
// newline, and the second then ends the input.
static void take_input(Relay *relay) {
    ssize_t size = read(STDIN_FILENO, relay->input, sizeof relay->input);
    relay->has_input_ended = size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
    relay->input_size = size > 0 ? (size_t)size : 0;
    while (relay->has_input_ended && relay->input_size < 2) relay->input[relay->input_size++] = END_OF_INPUT;
}

bool relay_serial_port(int from_kernel, int to_kernel) {
    Relay relay = {.has_input_ended = to_kernel < 0};
    for (;;) {
        bool wants_input = relay.has_started && !relay.has_input_ended && !relay.input_size;
        struct pollfd files[] = {{.fd = from_kernel, .events = POLLIN},
                                 {.fd = wants_input ? STDIN_FILENO : -1, .events = POLLIN},
                                 {.fd = relay.input_size ? to_kernel : -1, .events = POLLOUT}};
        if (poll(files, 3, -1) < 0) continue;
        if (files[1].revents) take_input(&relay);
        if (files[2].revents && write(to_kernel, relay.input, relay.input_size) > 0) relay.input_size = 0;
        if (!files[0].revents) continue;
        uint8_t bytes[4096];
        ssize_t size = read(from_kernel, bytes, sizeof bytes);
        for (ssize_t i = 0; i < size; i++) show(&relay, bytes[i]);
        if (size <= 0 && relay.holds_return) putchar('\r');
        if (fflush(stdout) != 0) return false;
        if (size <= 0) return true;
    }
}
