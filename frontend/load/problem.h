// Why a type or a member cannot be used. Loading goes on, since a problem matters only if code that can run meets it.
#pragma once

#include "frontend/context.h"

// As LoadFailures.Kind in the stubs.
typedef enum LoadFailureKind { LACKS_ASSEMBLY, LACKS_TYPE, LACKS_METHOD, LACKS_FIELD } LoadFailureKind;

// An exception that .NET throws when something is missing.
typedef struct LoadFailure {
    LoadFailureKind kind;
    const char *name, *message;
    Assembly *home; // Of a type that it lacks.
} LoadFailure;

typedef struct Problem {
    const char *message;
    bool is_fatal;              // The input is damaged. Otherwise it is a warning and a throw.
    bool needs_system;          // A kernel has reached a system call.
    bool needs_late_compiler;   // An open program would not have the problem.
    const LoadFailure *failure; // Null if it is pencil that lacks something, and not the program.
} Problem;

__attribute__((format(printf, 3, 4))) static inline const Problem *new_problem(Frontend *frontend, bool is_fatal,
                                                                               const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Problem problem = {.message = arena_vformat(frontend->arena, format, arguments), .is_fatal = is_fatal};
    va_end(arguments);
    return arena_copy(frontend->arena, &problem, sizeof problem);
}

// `what` is the subject of the message, as in "DynamicMethod". Code that meets the problem opens the program.
static inline const Problem *new_late_problem(Frontend *frontend, const char *what) {
    Problem problem = {arena_format(frontend->arena, "%s needs the late compiler", what), .needs_late_compiler = true};
    return arena_copy(frontend->arena, &problem, sizeof problem);
}
