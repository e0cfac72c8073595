#include "runtime/exceptions/traces.h"

#include "runtime/platform.h"

#include <string.h>

enum { MOST_FATAL_FRAMES = 100 };

typedef struct Writer {
    char *output; // Null if the text is only being measured.
    size_t size;
    bool is_standard_error, has_true_names;
    bool is_after_plain_method; // The last one was neither hidden nor async.
} Writer;

void write_error(const char *text) { platform_write_error(text, strlen(text)); }

static __attribute__((noinline)) void put_bytes(Writer *writer, const char *text, size_t size) {
    if (writer->is_standard_error) platform_write_error(text, size);
    if (writer->output) memcpy(writer->output + writer->size, text, size);
    writer->size += size;
}

static __attribute__((noinline)) void put(Writer *writer, const char *text) { put_bytes(writer, text, strlen(text)); }

static void put_number(Writer *writer, size_t number) {
    char digits[24] = "";
    char *first = digits + sizeof digits - 1;
    for (; number; number /= 10) *--first = (char)('0' + number % 10);
    put(writer, first);
}

static void put_method(Writer *writer, const MethodName *name, const SourceFrame *source) {
    const char *type = relative_target(&name->type);
    writer->is_after_plain_method = false;
    const char *method = relative_target(&name->method);
    if (!type || !method) return;
    size_t size = 0;
    while ((uint8_t)method[size] > (writer->has_true_names ? 0 : ASYNC_MARK)) size++;
    writer->is_after_plain_method = method[size] != ASYNC_MARK;
    put(writer, "   at ");
    put(writer, type);
    if (*type) put(writer, "."); // A dynamic method has no type.
    put_bytes(writer, method, size);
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

size_t pencil_format_trace(const uintptr_t *addresses, size_t count, char *output, int32_t has_true_names) {
    Writer writer = {.has_true_names = has_true_names};
    writer.output = output;
    for (size_t i = 0; i < count; i++) {
        if (addresses[i]) {
            put_frame(&writer, addresses[i]);
        } else if (writer.is_after_plain_method) {
            put(&writer, "--- End of stack trace from previous location ---\n");
            writer.is_after_plain_method = false;
        }
    }
    return writer.size;
}

const char *pencil_assembly_at(uintptr_t return_address) {
    const FunctionEntry *function = function_at(return_address - 1);
    const CodeSite *site = site_at(function, return_address - 1);
    const InlinedFrame *inlined = site ? relative_target(&site->inlined) : NULL;
    while (inlined && !inlined->name.type) inlined = relative_target(&inlined->caller);
    const char *type = relative_target(inlined ? &inlined->name.type : &function->name.type);
    return relative_target(&((const OwnerName *)(type - offsetof(OwnerName, text)))->assembly);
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

void write_fatal_trace(uintptr_t return_address, const Frame *frame) {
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
}

void abort_in_interrupt(void) {
    write_error("An interrupt handler threw an exception.\n");
    write_fatal_trace(0, __builtin_frame_address(0));
    platform_abort();
}
