// The standard streams. As in .NET, nothing is held back: what a program has printed survives any crash, and keeps its
// order with what goes to the other stream.
#include "runtime/linux/system-call.h"

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD, LONGEST_ENCODING = 4 };

// Gives 0 or an errno. That nobody reads a pipe any longer is not an error.
int32_t pencil_console_write(int32_t file, const uint8_t *bytes, int32_t count) {
    while (count > 0) {
        ssize_t written = write(file, bytes, (size_t)count);
        if (written >= 0) {
            bytes += written;
            count -= (int32_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = file, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno == EPIPE ? 0 : errno;
        }
    }
    return 0;
}

typedef struct Encoder {
    int32_t file;
    int32_t error;
    int32_t count;
    uint8_t bytes[4096];
} Encoder;

// By descriptor: the first half of a surrogate pair that ended the last text, or zero.
static uint16_t waiting_surrogates[STDERR_FILENO + 1];

static void drain(Encoder *encoder) {
    if (!encoder->error) encoder->error = pencil_console_write(encoder->file, encoder->bytes, encoder->count);
    encoder->count = 0;
}

static void put_code_point(Encoder *encoder, uint32_t code) {
    if (encoder->count > (int32_t)sizeof encoder->bytes - LONGEST_ENCODING) drain(encoder);
    if (code < 0x80) {
        encoder->bytes[encoder->count++] = (uint8_t)code;
        return;
    }
    int following = 1 + (code >= 0x800) + (code >= 0x10000);
    encoder->bytes[encoder->count++] = (uint8_t)(0xFF80U >> following | code >> 6 * following);
    while (following--) encoder->bytes[encoder->count++] = (uint8_t)(0x80 | (code >> 6 * following & 0x3F));
}

static void put_text(Encoder *encoder, const uint16_t *text, int32_t length) {
    uint32_t high = waiting_surrogates[encoder->file];
    for (int32_t i = 0; i < length; i++) {
        uint32_t unit = text[i];
        bool is_high = (unit & 0xFC00) == 0xD800;
        bool is_low = (unit & 0xFC00) == 0xDC00;
        if (high && !is_low) put_code_point(encoder, REPLACEMENT_CHARACTER);
        if (is_low) unit = high ? 0x10000 + ((high & 0x3FF) << 10 | (unit & 0x3FF)) : REPLACEMENT_CHARACTER;
        if (!is_high) put_code_point(encoder, unit);
        high = is_high ? unit : 0;
    }
    waiting_surrogates[encoder->file] = (uint16_t)high;
}

// Writes two UTF-16 texts to standard output or error as UTF-8, so that a line and its end take one system call.
// Gives 0 or an errno.
int32_t pencil_console_print(int32_t file, const uint16_t *text, int32_t length, const uint16_t *end,
                             int32_t end_length) {
    Encoder encoder;
    encoder.file = file;
    encoder.error = encoder.count = 0;
    put_text(&encoder, text, length);
    put_text(&encoder, end, end_length);
    drain(&encoder);
    return encoder.error;
}

// Gives up waiting for the second half of a surrogate pair.
int32_t pencil_console_flush(int32_t file) {
    if (!waiting_surrogates[file]) return 0;
    waiting_surrogates[file] = 0;
    return pencil_console_print(file, &(uint16_t){REPLACEMENT_CHARACTER}, 1, NULL, 0);
}

// Gives a count of bytes, or a negated errno.
int32_t pencil_console_read(int32_t file, uint8_t *bytes, int32_t count) {
    ssize_t done;
    RETRY(done, read(file, bytes, (size_t)count));
    return done < 0 ? -errno : (int32_t)done;
}

int32_t SystemNative_IsATty(intptr_t file) { return isatty((int)file); }

int32_t SystemNative_GetWindowSize(intptr_t file, struct winsize *size) { return ioctl((int)file, TIOCGWINSZ, size); }

// For the capabilities in terminfo, whose parameters have printf's formats.

int32_t SystemNative_SNPrintF_1I(char *text, int32_t size, const char *format, int32_t value) {
    return snprintf(text, (size_t)size, format, value);
}

int32_t SystemNative_SNPrintF_1S(char *text, int32_t size, const char *format, const char *value) {
    return snprintf(text, (size_t)size, format, value);
}
