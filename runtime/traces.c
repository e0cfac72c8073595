#include "runtime/traces.h"

#include "runtime/platform.h"

#include <string.h>

enum { MOST_FATAL_FRAMES = 100 };

typedef struct Writer {
    char *output; // Null to measure.
    size_t size;
    bool is_standard_error;
} Writer;

void write_error(const char *text) { platform_write_error(text, strlen(text)); }

static void put(Writer *writer, const char *text) {
    size_t size = strlen(text);
    if (writer->is_standard_error) platform_write_error(text, size);
    if (writer->output) memcpy(writer->output + writer->size, text, size);
    writer->size += size;
}

static void put_number(Writer *writer, size_t number) {
    char digits[24] = "";
    char *first = digits + sizeof digits - 1;
    for (; number; number /= 10) *--first = (char)('0' + number % 10);
    put(writer, first);
}

static void put_method(Writer *writer, const MethodName *name, const SourceFrame *source) {
    if (!name->type) return;
    put(writer, "   at ");
    put(writer, relative_target(&name->type));
    put(writer, ".");
    put(writer, relative_target(&name->method));
    if (source) {
        put(writer, " in ");
        put(writer, relative_target(&source->frame.name.method));
        put(writer, ":line ");
        put_number(writer, source->line);
    }
    put(writer, "\n");
}

static void put_frame(Writer *writer, uintptr_t return_address) {
    const FunctionEntry *function = function_at(return_address - 1);
    if (!function) return;
    const CodeSite *site = site_at(function, return_address - 1);
    const InlinedFrame *inlined = site ? relative_target(&site->inlined) : NULL;
    const SourceFrame *source = NULL;
    for (; inlined; inlined = relative_target(&inlined->caller)) {
        put_method(writer, &inlined->name, source);
        source = inlined->name.type ? NULL : (const SourceFrame *)inlined;
    }
    put_method(writer, &function->name, source);
}

size_t pencil_format_trace(const uintptr_t *addresses, size_t count, char *output) {
    Writer writer = {0};
    writer.output = output;
    size_t part_start = 0;
    for (size_t i = 0; i < count; i++) {
        if (addresses[i]) {
            put_frame(&writer, addresses[i]);
        } else if (writer.size > part_start) {
            put(&writer, "--- End of stack trace from previous location ---\n");
            part_start = writer.size;
        }
    }
    return writer.size;
}

size_t pencil_capture_trace(uintptr_t *addresses, size_t capacity) {
    size_t count = 0;
    for (const Frame *frame = __builtin_frame_address(0); frame; frame = frame_caller(frame), count++)
        if (count < capacity) addresses[count] = frame->return_address;
    return count;
}

void pencil_abort(void) { platform_abort(); }

static void put_repeats(Writer *writer, size_t count) {
    put(writer, "   (");
    put_number(writer, count);
    put(writer, " times)\n");
}

void abort_with_trace(uintptr_t return_address, const Frame *frame) {
    Writer writer = {.is_standard_error = true};
    put_frame(&writer, return_address);
    for (int written = 0; frame && written < MOST_FATAL_FRAMES; written++) {
        uintptr_t address = frame->return_address;
        size_t count = 0;
        for (; frame && frame->return_address == address; frame = frame_caller(frame)) count++;
        put_frame(&writer, address);
        if (count > 1) put_repeats(&writer, count);
    }
    if (frame) write_error("   ...\n");
    platform_abort();
}

void abort_in_interrupt(void) {
    write_error("An interrupt handler threw an exception.\n");
    abort_with_trace(0, __builtin_frame_address(0));
}
