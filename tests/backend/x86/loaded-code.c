#include "tests/backend/x86/loaded-code.h"

#include <setjmp.h>

#include <cmocka.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "abi/thread.h"
#include "backend/x86/x86.h"

enum { IMAGE_SIZE = 32 << 20, CARD_COUNT = 1 << (32 - CARD_SHIFT), OBJECTS_PER_RUN = 2 };

typedef struct Placed {
    const Code *code;
    uint8_t *start;
} Placed;

// Helpers and the signal handler have no other way to find it.
static struct {
    Arena *arena;
    uint8_t *image, *cursor;
    VECTOR(Placed) functions; // By method id.
    Map addresses;            // Of types and data.
    ThreadState thread;
    Outcome outcome;
    jmp_buf escape;
} loaded;

// enter_code(arguments, code, thread) returns the code's result, with the callee-saved registers checked.
// A gate has its C function in r11 and a number for it in r10. It calls that with (rdi, rsi, rdx, r10, rbp).
int64_t enter_code(const int64_t *arguments, const void *code, ThreadState *thread);
void pass_gate(void);
_Noreturn void enter_handler(int64_t exception, const void *entry, const void *frame, ThreadState *thread);
__asm__(".pushsection .text\n"
        ".intel_syntax noprefix\n"
        "enter_code: push rbp; mov rbp, rsp\n"
        ".irp r, rbx, r12, r13, r14, r15, r15; push \\r; .endr\n"
        ".irp r, rbx, r12, r13, r14; mov \\r, rbp; .endr\n"
        "mov r15, rdx; mov rax, rsi; mov rsi, [rdi+8]; mov rdx, [rdi+16]; mov rcx, [rdi+24]; mov r8, [rdi+32]\n"
        "mov rdi, [rdi]; call rax\n"
        ".irp r, rbx, r12, r13, r14; cmp \\r, rbp; jne broken_convention; .endr\n"
        ".irp r, r15, r15, r14, r13, r12, rbx, rbp; pop \\r; .endr\n"
        "ret\n"
        "pass_gate: push rbp; mov rbp, rsp; test spl, 15; jnz broken_convention\n"
        "mov rcx, r10; mov r8, rbp; call r11\n"
        ".irp r, rcx, rdx, rsi, rdi, r8, r9, r10, r11; mov \\r, -77; .endr\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15; movq xmm\\n, rcx; .endr\n"
        "pop rbp; ret\n"
        "enter_handler: mov rbp, rdx; mov rax, rdi; mov rdx, rdi; mov r15, rcx\n"
        ".irp r, rbx, r12, r13, r14; mov \\r, -78; .endr\n"
        "jmp rsi\n"
        "broken_convention: ud2\n"
        ".att_syntax\n"
        ".popsection");

typedef struct Link {
    const struct Link *caller;
    const uint8_t *return_address;
} Link;

static const Placed *function_holding(const uint8_t *address) {
    for (uint32_t i = 0; i < loaded.functions.count; i++) {
        const Placed *placed = &loaded.functions.items[i];
        if (placed->code && address >= placed->start && address < placed->start + placed->code->bytes.size)
            return placed;
    }
    return NULL;
}

static _Noreturn void unwind(int64_t exception, const Link *link) {
    for (const Placed *placed; (placed = function_holding(link->return_address - 1)); link = link->caller) {
        int32_t handler = NO_HANDLER;
        FOR_EACH (range, &placed->code->ranges)
            if (placed->start + range.start_offset < link->return_address) handler = range.handler;
        if (handler == NO_HANDLER) continue;
        enter_handler(exception, placed->start + placed->code->handlers.items[handler].entry_offset, link->caller,
                      &loaded.thread);
    }
    loaded.outcome.exception = exception;
    longjmp(loaded.escape, 1);
}

static void on_fault(int signal, siginfo_t *fault, void *context) {
    struct {
        const Link *rbp;
        const uint8_t *const *rsp;
        const uint8_t *rip;
    } at;
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    memcpy(&at, (greg_t[]){registers[REG_RBP], registers[REG_RSP], registers[REG_RIP]}, sizeof at);
    const Placed *placed = function_holding(at.rip);
    if (!placed || (uintptr_t)fault->si_addr >= NULL_PAGE_SIZE) unwind(-signal, &(Link){NULL, loaded.image});
    unwind(OP_CHECK_NULL, &(Link){at.rbp, placed->code->is_frameless ? *at.rsp : at.rip + 1});
}

// Leaves a short run behind, so that both the fast and the slow path get their turns.
static void *allocate(const TypeDescriptor *type, size_t size) {
    uint8_t *object = arena_allocate(loaded.arena, OBJECTS_PER_RUN * size);
    if (size <= LARGEST_INLINE_ALLOCATION)
        loaded.thread.runs[size / 8 - 2] = (AllocationRun){object + size, object + OBJECTS_PER_RUN * size};
    return memcpy(object, &type, sizeof type);
}

static void *serve(void *a, void *b, size_t c, Helper helper, const Link *link) {
    const TypeDescriptor *type = a;
    switch (helper) {
    case HELPER_NEW_OBJECT: return allocate(type, type->base_size);
    case HELPER_NEW_VECTOR: {
        uint8_t *vector = allocate(type, align_up(VECTOR_DATA_OFFSET + (uintptr_t)b * type->element_size, 8));
        memcpy(vector + LENGTH_OFFSET, &b, sizeof(int32_t));
        return vector;
    }
    case HELPER_COPY_BYTES:
    case HELPER_COPY_REFERENCES: return memmove(a, b, c);
    case HELPER_CLEAR_BYTES: return memset(a, 0, (uintptr_t)b);
    case HELPER_THROW: unwind(OP_THROW, link);
    case HELPER_RESUME: unwind((intptr_t)a, link);
    case HELPER_THROW_INDEX_OUT_OF_RANGE: unwind(OP_CHECK_BOUNDS, link);
    case HELPER_THROW_OVERFLOW: unwind(OP_CHECK_OVERFLOW, link);
    case HELPER_THROW_DIVIDE_BY_ZERO: unwind(OP_CHECK_DIVISOR, link);
    case HELPER_COUNT:
        loaded.outcome.log = hash_combine(loaded.outcome.log + 1, (uint64_t)(int32_t)(intptr_t)a);
        return NULL;
    default: unwind(-1, link);
    }
}

static uint8_t *place(const void *bytes, size_t size) {
    uint8_t *start = loaded.cursor;
    loaded.cursor += align_up(size + 1, 32);
    assert_true(loaded.cursor <= loaded.image + IMAGE_SIZE);
    return bytes ? memcpy(start, bytes, size) : memset(start, 0, size);
}

// HELPER_COUNT stands for a native method.
static uint8_t *place_gate(Helper helper) {
    Buffer gate = {.arena = loaded.arena};
    buffer_print(&gate, "\x49\xba"); // mov r10
    buffer_append_integer(&gate, helper, 8);
    buffer_print(&gate, "\x49\xbb"); // mov r11
    buffer_append_integer(&gate, (uintptr_t)serve, 8);
    buffer_print(&gate, "\x48\xb8"); // mov rax
    buffer_append_integer(&gate, (uintptr_t)pass_gate, 8);
    buffer_print(&gate, "\xff\xe0"); // jmp rax
    return place(gate.bytes, gate.size);
}

static uint8_t *place_once(const void *key, const void *bytes, size_t size) {
    if (!map_get(&loaded.addresses, (uintptr_t)key))
        map_put(loaded.arena, &loaded.addresses, (uintptr_t)key, place(bytes, size));
    return map_get(&loaded.addresses, (uintptr_t)key);
}

static uint8_t *fixup_target(const Fixup *fixup) {
    switch (fixup->kind) {
    case FIXUP_METHOD:
        return fixup->method->body ? loaded.functions.items[fixup->method->id].start : place_gate(HELPER_COUNT);
    case FIXUP_HELPER: return place_gate(fixup->helper);
    case FIXUP_DATA: return place_once(fixup->data, NULL, fixup->data->size);
    case FIXUP_CONSTANT: return place(fixup->constant, fixup->constant_size);
    default: break;
    }
    const Type *type = fixup->type;
    TypeDescriptor descriptor = {.base_size = type->instance_size,
                                 .element_size = type->element ? type->element->size : 0};
    return place_once(type, &descriptor, sizeof descriptor);
}

static uint8_t *map_memory(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(memory != MAP_FAILED);
    return memory;
}

void load_code(Program *program, bool prefers_size, Arena *arena) {
    uint8_t *image = loaded.image ? loaded.image : map_memory(IMAGE_SIZE);
    uint8_t *cards = loaded.image ? loaded.thread.cards : map_memory(CARD_COUNT);
    memset(&loaded, 0, sizeof loaded);
    loaded.arena = arena;
    loaded.image = loaded.cursor = image;
    loaded.thread.cards = cards;
    CodeOptions options = {.processor = &x86_processor, .prefers_size = prefers_size};
    FOR_EACH (method, &program->methods) {
        const Code *code = method->body ? generate_code(method->body, &options, arena) : NULL;
        PUSH(arena, &loaded.functions, (Placed){code, code ? place(code->bytes.bytes, code->bytes.size) : NULL});
    }
    FOR_EACH (placed, &loaded.functions) {
        if (!placed.code) continue;
        FOR_EACH (fixup, &placed.code->fixups) {
            int32_t distance = (int32_t)(fixup_target(&fixup) + fixup.addend - (placed.start + fixup.offset));
            memcpy(placed.start + fixup.offset, &distance, sizeof distance);
        }
    }
}

const Code *loaded_code_of(const Method *method) { return loaded.functions.items[method->id].code; }

Outcome run_code(const Method *method, const int64_t arguments[RUN_ARGUMENT_COUNT]) {
    struct sigaction previous;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER}, &previous);
    loaded.outcome = (Outcome){0};
    loaded.thread.cards[(uint32_t)arguments[0] >> CARD_SHIFT] = 0;
    if (!setjmp(loaded.escape))
        loaded.outcome.result = enter_code(arguments, loaded.functions.items[method->id].start, &loaded.thread);
    sigaction(SIGSEGV, &previous, NULL);
    loaded.outcome.is_card_marked = loaded.thread.cards[(uint32_t)arguments[0] >> CARD_SHIFT];
    return loaded.outcome;
}
