// All the state of a throw is in its frames and its token, so throws nest freely and an abandoned one leaves nothing.
#include "runtime/exceptions/exceptions.h"

#include "runtime/exceptions/frames.h"
#include "runtime/exceptions/transfers.h"
#include "runtime/managed.h"
#include "runtime/platform.h"
#include "runtime/thread.h"

enum { TRACE_BATCH_SIZE = 32 };

// Return addresses that are not yet in the exception.
typedef struct TraceBatch {
    int32_t count;
    uintptr_t addresses[TRACE_BATCH_SIZE];
} TraceBatch;

// The token of an exception that nothing catches. It matches no handler, so every cleanup runs.
static const uint64_t NO_CATCH = 0;

// Names a handler in one activation of its function. The program and a stack are each smaller than 4 GB.
static uint64_t token_of(const Frame *owner, const HandlerEntry *handler) {
    return (uint64_t)(uintptr_t)owner / 8 << 32 | (uint32_t)((uintptr_t)handler - (uintptr_t)&pencil_image);
}

// An exception that leaves a filter ends there, and the filter's answer is no.
static bool is_called_as_filter(const Frame *frame) { return frame->return_address == (uintptr_t)filter_return; }

static void flush_trace(Object *exception, TraceBatch *batch) {
    if (batch->count) pencil_extend_trace(exception, batch->addresses, batch->count);
    batch->count = 0;
}

static bool takes(const HandlerEntry *handler, const Frame *owner, Object *exception, TraceBatch *batch) {
    if (handler->kind == HANDLER_CLEANUP) return false;
    const void *test = relative_target(&handler->test);
    if (handler->kind == HANDLER_CATCH) return derives_from(exception->type, test);
    flush_trace(exception, batch);
    return call_filter(exception, (uint8_t *)owner + handler->shared_offset, test) != 0;
}

// Gives the token of the catch. Before a rethrow, the trace has the first frame already.
static uint64_t search(Object *exception, const Frame *frame, bool is_rethrow) {
    TraceBatch batch;
    batch.count = 0;
    for (; frame; frame = frame_caller(frame)) {
        if (is_called_as_filter(frame)) {
            flush_trace(exception, &batch);
            return NO_CATCH;
        }
        const HandlerEntry *handler;
        if (!find_handler(frame->return_address, &handler)) continue;
        if (batch.count == TRACE_BATCH_SIZE) flush_trace(exception, &batch);
        if (!is_rethrow) batch.addresses[batch.count++] = frame->return_address;
        is_rethrow = false;
        for (; handler; handler = relative_target(&handler->outer)) {
            if (!takes(handler, frame->caller, exception, &batch)) continue;
            flush_trace(exception, &batch);
            return token_of(frame->caller, handler);
        }
    }
    flush_trace(exception, &batch);
    pencil_report_unhandled(exception);
    return NO_CATCH;
}

// Enters the first cleanup from a frame outwards, or the catch if that comes first.
static _Noreturn void unwind(Object *exception, const Frame *frame, uint64_t token) {
    for (; frame; frame = frame_caller(frame)) {
        if (is_called_as_filter(frame)) enter_handler(exception, frame->caller, token, filter_failure);
        const HandlerEntry *handler;
        if (!find_handler(frame->return_address, &handler)) continue;
        for (; handler; handler = relative_target(&handler->outer)) {
            if (handler->kind != HANDLER_CLEANUP && token_of(frame->caller, handler) != token) continue;
            const char *code = relative_target(&function_at(frame->return_address - 1)->code);
            enter_handler(exception, frame->caller, token, code + handler->entry_offset);
        }
    }
    platform_abort();
}

uintptr_t pencil_first_managed_address(const void *frame) {
    const Frame *outer = frame;
    while (outer && !function_at(outer->return_address - 1)) outer = frame_caller(outer);
    return outer ? outer->return_address : 0;
}

void pencil_throw(Object *thrown) {
    const Frame *frame = __builtin_frame_address(0);
    Object *exception = pencil_begin_throw(thrown, frame);
    unwind(exception, frame, search(exception, frame, false));
}

void pencil_rethrow(Object *exception) {
    const Frame *frame = __builtin_frame_address(0);
    pencil_begin_rethrow(exception);
    unwind(exception, frame, search(exception, frame, true));
}

// A cleanup calls this from outside its own protected region, so the walk goes on with the next handler.
void pencil_resume(Object *exception, uint64_t token) { unwind(exception, __builtin_frame_address(0), token); }

void throw_failure(Failure failure) { pencil_throw(pencil_new_failure(failure, NULL, NULL)); }

void throw_invalid_cast(const TypeDescriptor *actual, const TypeDescriptor *wanted) {
    pencil_throw(pencil_new_failure(FAILURE_INVALID_CAST, actual, wanted));
}

void pencil_throw_unsupported(Object *message) { pencil_throw(pencil_new_failure(FAILURE_UNSUPPORTED, message, NULL)); }
void pencil_throw_null_reference(void) { throw_failure(FAILURE_NULL_REFERENCE); }
void pencil_throw_index_out_of_range(void) { throw_failure(FAILURE_INDEX_OUT_OF_RANGE); }
void pencil_throw_overflow(void) { throw_failure(FAILURE_CHECKED_OVERFLOW); }
void pencil_throw_divide_by_zero(void) { throw_failure(FAILURE_DIVIDE_BY_ZERO); }
