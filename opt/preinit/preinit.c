// preinit: runs at build time the static constructors that a function checks for, and removes those checks. The objects
// that a constructor made go into the data image, and its type's `static readonly` fields become constant data.
// Needs: an open program, on one thread.
//   before:  check_init Table             after:  n = @Table.Size
//            n = @Table.Size
//
// A constructor that the sandbox can finish has read only what never changes, and written only its own statics and new
// objects. No code can see those before the constructor has run, so no code can tell when it ran.
#include "opt/preinit/preinit.h"
#include "opt/preinit/sandbox.h"

typedef struct Limits {
    int64_t steps, allocated_bytes;
    uint64_t image_bytes, image_zeros;
} Limits;

// Every program pays for the library's constructors, and most of them never run. Zeros are cheap to make at run time.
static const Limits library_limits = {200000, 1 << 20, 16 << 10, 1 << 10};
static const Limits user_limits = {4000000, 8 << 20, 512 << 10, 32 << 10};

static void decide(Type *type, const Sandbox *outer) {
    if (type->startup->initialization != INITIALIZATION_UNDECIDED || !type->startup->constructor) return;
    const Limits *limits = type->startup->constructor->flags & METHOD_KEEPS_SMALL ? &library_limits : &user_limits;
    Sandbox sandbox = {
        .program = type->program,
        .type = type,
        .outer = outer,
        .decide = decide,
        .steps_left = limits->steps,
        .bytes_left = limits->allocated_bytes,
        .depth = outer ? outer->depth : 0,
    };
    sandbox_run(&sandbox, type->startup->constructor);
    if (!sandbox.obstacle) write_image(&sandbox, limits->image_bytes, limits->image_zeros);
    type->startup->initialization = sandbox.obstacle ? INITIALIZATION_AT_RUN_TIME : INITIALIZATION_DONE;
    if (sandbox.obstacle) type->startup->obstacle = arena_format(&type->program->arena, "%s", sandbox.obstacle);
    arena_free(&sandbox.arena);
}

void explain_static_constructors(const Program *program, const PassContext *context) {
    FOR_EACH (type, &program->types) {
        if (!type->startup->obstacle || (type->startup->constructor->flags & METHOD_IS_FRAMEWORK)) continue;
        const char *text = arena_format(context->scratch, "the static constructor of %s runs at run time: %s",
                                        type_name(context->scratch, type), type->startup->obstacle);
        Remark remark = {.method = type->startup->constructor, .pass = context->pass, .text = text};
        context->remark(context->remark_context, &remark);
    }
}

bool preinitialize(Function *function, const PassContext *context) {
    (void)context;
    bool has_changed = false;
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (instruction->op != OP_CHECK_INIT) continue;
            if (!function->program->is_complete) decide(instruction->type, NULL);
            if (instruction->type->startup->initialization != INITIALIZATION_DONE) continue;
            instruction_unlink(instruction);
            has_changed = true;
        }
    }
    return has_changed;
}
