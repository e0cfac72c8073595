// Starts the late compiler, runs one request at a time on its stack, and turns a failure into an exception.
#include <stdlib.h>
#include <string.h>

#include "frontend/bodies.h"
#include "frontend/load/recovery.h"
#include "late/compile.h"
#include "late/early-names.h"
#include "late/emit/awaited-types.h"
#include "late/link.h"
#include "late/loading/references.h"
#include "late/platform.h"
#include "late/processor.h"
#include "late/selectors.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/exceptions/traces.h"
#include "runtime/platform.h"
#include "runtime/threading.h"

// In corlib-stubs/Late/Late.cs.
Object *pencil_new_late_failure(int32_t kind, const char *name, const char *message);

typedef struct LateFailure {
    LateFailureKind kind;
    char *name, *message; // From malloc. A request has failed if it has a message.
    AwaitedType awaited;
} LateFailure;

typedef struct Request {
    LateWork *work;
    const void *details;
    const Answer *answers;
    uintptr_t result;
    Reference *wanted;
    LateFailure failure;
} Request;

static Late the_late;
static void *stack_top;
static Request *current;

static _Noreturn void cannot_go_on(const char *reason) {
    write_error("The late compiler cannot go on: ");
    write_error(reason);
    write_error("\n");
    platform_abort();
}

static char *copy_text(const char *text) {
    char *copy = text ? strdup(text) : NULL;
    if (text && !copy) cannot_go_on("out of memory");
    return copy;
}

uintptr_t late_fail(Late *late, LateFailureKind kind, const char *name, const char *message) {
    (void)late;
    if (!current->failure.message)
        current->failure = (LateFailure){kind, copy_text(name), .message = copy_text(message)};
    return 0;
}

uintptr_t late_fail_for(Late *late, const Problem *problem) {
    const LoadFailure *failure = problem->failure;
    if (!failure)
        return late_fail(late, problem->is_fatal ? FAILS_AS_BAD_IMAGE : FAILS_AS_TYPE_LOAD, NULL, problem->message);
    if (current->failure.message) return 0;
    late_fail(late, (LateFailureKind)failure->kind, failure->name, failure->message);
    current->failure.awaited = awaited_type(late, problem);
    return 0;
}

bool late_has_failed(const Late *late) { return current->failure.message || late->diagnostics.error; }

static bool runtime_defines(void *context, const char *symbol) {
    const Late *late = context;
    return early_symbol(symbol) || (program_target(&late->program).is_privileged && names_an_instruction(symbol));
}

static void start(Late *late) {
    late->arena = late->diagnostics.arena = &late->program.arena;
    open_early_names(late);
    open_late_linker(late);
    open_selectors(late);
    open_late_compiler(late);
    FrontendOptions options = {.cargo = relative_target(&late_index()->cargo),
                               .context = late,
                               .runtime_defines = runtime_defines,
                               .place_static = place_late_static,
                               .simplify = simplify_late};
    late->frontend = open_on_demand(&late->program, &options, &late->diagnostics);
    if (!late->frontend) cannot_go_on(late->diagnostics.error);
    open_references(late);
}

static void forget_failure(LateFailure *failure) {
    free(failure->name);
    free(failure->message);
    *failure = (LateFailure){0};
}

static void serve(void *context) {
    Late *late = &the_late;
    Request *request = current = context;
    if (!late->frontend) start(late);
    use_answers(late, request->answers);
    request->result = request->work(late, request->details);
    compile_urgent_methods(late);
    request->wanted = wanted_reference(late);
    const Problem *cause = cause_of_error(late->frontend);
    if (request->wanted || cause) forget_failure(&request->failure);
    if (cause) late_fail_for(late, cause);
    if (late->diagnostics.error && !request->wanted) late_fail(late, FAILS_AS_BAD_IMAGE, NULL, late->diagnostics.error);
    recover(late->frontend);
    if (request->wanted) prepare_to_ask(late, request->wanted);
    arena_reset(&late->scratch);
}

static uintptr_t attempt(LateWork *work, const void *details, const Answer *answers) {
    Request request = {.work = work, .details = details, .answers = answers};
    begin_blocking();
    late_platform_lock();
    if (!stack_top) stack_top = late_platform_new_stack();
    if (!stack_top) cannot_go_on("out of memory");
    call_on_stack(serve, &request, stack_top);
    late_platform_unlock();
    end_blocking();
    if (request.wanted) return attempt(work, details, &(Answer){request.wanted, ask_context(request.wanted), answers});
    LateFailure failure = request.failure;
    if (!failure.message) return request.result;
    if (ask_for_creation(failure.awaited, failure.name)) {
        forget_failure(&failure);
        return attempt(work, details, answers);
    }
    Object *exception = pencil_new_late_failure(failure.kind, failure.name, failure.message);
    forget_failure(&failure);
    pencil_throw(exception);
}

uintptr_t late_request(LateWork *work, const void *details) { return attempt(work, details, NULL); }
