// The standard streams. As in .NET, nothing is held back: what a program has printed survives any crash, and keeps its
// order with what goes to the other stream.
#include "runtime/console.h"
#include "runtime/linux/system/system-call.h"
#include "runtime/threading.h"

#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

// Gives 0 or an errno. That nobody reads a pipe any longer is not an error.
int32_t pencil_console_write(int32_t file, const uint8_t *bytes, int32_t count) {
    while (count > 0) {
        begin_blocking();
        ssize_t written = write(file, bytes, (size_t)count);
        end_blocking();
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

// Gives a count of bytes, or a negated errno.
int32_t pencil_console_read(int32_t file, uint8_t *bytes, int32_t count) {
    ssize_t done;
    begin_blocking();
    RETRY(done, read(file, bytes, (size_t)count));
    end_blocking();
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
