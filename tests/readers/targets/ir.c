// IR text: parses and verifies it, and prints what was accepted.
#include "ir/text/parse.h"
#include "ir/text/print.h"
#include "tests/readers/targets/common.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Program program = {0};
    const char *text = arena_format(&arena, "%.*s", (int)size, (const char *)bytes);
    if (parse_and_verify(&program, "input.ir", text, &diagnostics))
        print_module(&(Buffer){.arena = &arena}, &program, &arena);
    else
        require_no_fault("input.ir", diagnostics.error ? NULL : "it was refused without a message");
    program_free(&program);
    arena_free(&arena);
    return 0;
}
