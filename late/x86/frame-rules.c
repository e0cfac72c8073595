// How a debugger unwinds a late function (DWARF 4, 6.4). There is no decoder of instructions here, so the rules are
// exact only at a function's start, at its calls, and wherever a function with a frame has that frame.
#include "backend/debug/dwarf-writer.h"
#include "late/processor.h"

// The registers have the numbers of the x86-64 psABI, 3.6.2.
enum { RBP = 6, RSP = 7, RETURN_ADDRESS = 16, WORD = 8 };
enum { ADVANCE = 0x04, SAME_VALUE = 0x08, FRAME_IS_AT = 0x0c, SAVED = 0x80 };

typedef struct Rules {
    Buffer bytes;
    uint32_t offset; // In the code.
} Rules;

static const uint8_t without_frame[] = {FRAME_IS_AT, RSP, WORD, SAME_VALUE, RBP};
static const uint8_t after_push[] = {FRAME_IS_AT, RSP, 2 * WORD, SAVED | RBP, 2};
static const uint8_t with_frame[] = {FRAME_IS_AT, RBP, 2 * WORD, SAVED | RBP, 2};

static void add_rule(Rules *rules, uint32_t offset, const uint8_t rule[sizeof with_frame]) {
    buffer_append_integer(&rules->bytes, ADVANCE, 1);
    buffer_append_integer(&rules->bytes, offset - rules->offset, sizeof(uint32_t));
    buffer_append(&rules->bytes, rule, sizeof with_frame);
    rules->offset = offset;
}

// A function without a frame links one for each call. A caller is looked up at the last byte of its call, where no
// instruction starts. So the rule for a frame can go on the last byte of everything that the function refers to.
static void describe_calls(Arena *arena, Rules *rules, const Piece *code) {
    bool *is_last = NEW_ARRAY(arena, bool, code->size);
    FOR_EACH (reference, &code->references)
        if (reference.kind == REFERENCE_RELATIVE) is_last[reference.offset + sizeof(int32_t) - 1] = true;
    for (uint32_t offset = 0; offset < code->size; offset++) {
        if (!is_last[offset]) continue;
        add_rule(rules, offset, with_frame);
        add_rule(rules, offset + 1, without_frame);
    }
}

Buffer frame_rules(Arena *arena, const Piece *code) {
    // The version, no augmentation, and the units of code and of data. Then where the return address is.
    static const uint8_t common[] = {1, 0, 1, 0x80 - WORD, RETURN_ADDRESS, SAVED | RETURN_ADDRESS, 1};
    enum { PUSH_SIZE = 1, PROLOGUE_SIZE = 4 }; // push rbp; mov rbp, rsp
    Rules rules = {.bytes = {.arena = arena}};
    Buffer *bytes = &rules.bytes;
    buffer_extend(bytes, sizeof(uint32_t));
    buffer_append_integer(bytes, UINT32_MAX, sizeof(uint32_t));
    buffer_append(bytes, common, sizeof common);
    buffer_append(bytes, without_frame, sizeof without_frame);
    buffer_align(bytes, WORD);
    close_length(bytes, 0);

    size_t start = bytes->size;
    buffer_extend(bytes, 2 * sizeof(uint32_t)); // The length, and the offset of the common part.
    buffer_append_integer(bytes, (uintptr_t)code->address, WORD);
    buffer_append_integer(bytes, code->size, WORD);
    if (code->is_frameless) {
        describe_calls(arena, &rules, code);
    } else {
        add_rule(&rules, PUSH_SIZE, after_push);
        add_rule(&rules, PROLOGUE_SIZE, with_frame);
    }
    buffer_align(bytes, WORD);
    close_length(bytes, start);
    return rules.bytes;
}
