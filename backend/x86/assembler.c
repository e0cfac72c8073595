// Jumps start short, and those that do not reach become long, round by round, until every gap has its size.
#include "backend/x86/assembler.h"

#include <string.h>

enum {
    SHORT_JUMP_SIZE = 2,
    LARGEST_ALIGNED_LOOP = 3 * LOOP_ALIGNMENT,
    MOST_PADDING = 24,
    // Padded code starts a line of the cache, so that its speed does not depend on the size of what comes before it.
    CACHE_LINE_SIZE = 64,
    // Jumps can push each other out of range one by one. After this many rounds the rest all become long.
    MOST_RELAXATION_ROUNDS = 16,
};

typedef enum GapKind { GAP_JUMP, GAP_BEFORE_LOOP, GAP_BEFORE_JUMP } GapKind;

// Padding is for the code from there to `label`.
struct Gap {
    uint32_t offset; // Among the fixed bytes.
    GapKind kind;
    FlagTest test;
    Label label;
    uint32_t size;
    uint32_t total; // Of this gap and those before it.
};

// An int32 to fill in: by the linker if it has a symbol, else with addend + target - origin.
struct Patch {
    Mark place, origin;
    const Fixup *symbol;
    Label target;
    int32_t addend;
};

static Mark here(const Assembler *assembler) { return (Mark){assembler->bytes.count, assembler->gaps.count}; }

static uint32_t mark_offset(const Assembler *assembler, Mark mark) {
    return mark.offset + (mark.gap_count ? assembler->gaps.items[mark.gap_count - 1].total : 0);
}

uint32_t label_offset(const Assembler *assembler, Label label) {
    return mark_offset(assembler, assembler->labels.items[label]);
}

Label new_label(Assembler *assembler) {
    PUSH(assembler->arena, &assembler->labels, (Mark){0});
    return assembler->labels.count - 1;
}

void place_label(Assembler *assembler, Label label) {
    assembler->labels.items[label] = here(assembler);
    assembler->fusable_size = 0;
}

Label label_here(Assembler *assembler) {
    Label label = new_label(assembler);
    place_label(assembler, label);
    return label;
}

Label mark_here(Assembler *assembler) {
    PUSH(assembler->arena, &assembler->labels, here(assembler));
    return assembler->labels.count - 1;
}

static void append(Assembler *assembler, const uint8_t *bytes, uint32_t size) {
    for (uint32_t i = 0; i < size; i++) PUSH(assembler->arena, &assembler->bytes, bytes[i]);
}

// Pads, if need be, before the last `size` bytes. Pass the result to end_jump.
static Label begin_jump(Assembler *assembler, uint32_t size) {
    if (!assembler->pads_jumps) return 0;
    Gap gap = {.offset = assembler->bytes.count - size, .kind = GAP_BEFORE_JUMP, .label = new_label(assembler)};
    PUSH(assembler->arena, &assembler->gaps, gap);
    return gap.label;
}

static void end_jump(Assembler *assembler, Label end) {
    if (assembler->pads_jumps) place_label(assembler, end);
    assembler->fusable_size = 0;
}

static bool can_fuse(const X86Instruction *instruction) {
    Mnemonic mnemonic = instruction->mnemonic;
    const Operand *operands = instruction->operands;
    if (mnemonic == X86_CMP || mnemonic == X86_TEST)
        return operands[0].kind == OPERAND_REGISTER || operands[1].kind == OPERAND_REGISTER;
    return (mnemonic == X86_ADD || mnemonic == X86_SUB || mnemonic == X86_AND) && operands[0].kind == OPERAND_REGISTER;
}

void assemble(Assembler *assembler, const X86Instruction *instruction) {
    Encoding encoding = x86_encode(instruction, assembler->has_vex);
    bool is_jump = instruction->mnemonic == X86_RET || mnemonic_form(instruction->mnemonic) == FORM_INDIRECT;
    Label end = is_jump ? begin_jump(assembler, 0) : 0;
    if (encoding.relative_offset) {
        const Operand *operand = instruction->operands;
        while (operand->anchor == ANCHOR_NONE) operand++;
        Patch patch = {.place = here(assembler),
                       .addend = operand->offset + encoding.relative_offset - encoding.length};
        patch.place.offset += encoding.relative_offset;
        patch.origin = patch.place;
        if (operand->anchor == ANCHOR_SYMBOL)
            patch.symbol = operand->symbol;
        else
            patch.target = operand->label;
        PUSH(assembler->arena, &assembler->patches, patch);
    }
    append(assembler, encoding.bytes, encoding.length);
    if (is_jump) end_jump(assembler, end);
    assembler->fusable_size = can_fuse(instruction) && !encoding.relative_offset ? encoding.length : 0;
}

static void append_patch(Assembler *assembler, Patch patch) {
    patch.place = here(assembler);
    PUSH(assembler->arena, &assembler->patches, patch);
    append(assembler, (const uint8_t[4]){0}, 4);
}

void assemble_transfer(Assembler *assembler, Mnemonic mnemonic, const Fixup *symbol) {
    Label end = begin_jump(assembler, 0);
    PUSH(assembler->arena, &assembler->bytes, mnemonic == X86_CALL ? 0xe8 : 0xe9);
    append_patch(assembler, (Patch){.symbol = symbol, .addend = -4});
    end_jump(assembler, end);
}

void assemble_table_entry(Assembler *assembler, Label table, Label target) {
    append_patch(assembler, (Patch){.origin = assembler->labels.items[table], .target = target});
}

static void add_jump(Assembler *assembler, FlagTest test, Label target) {
    Label end = begin_jump(assembler, test == ALWAYS ? 0 : assembler->fusable_size);
    Gap gap = {.offset = assembler->bytes.count, .test = test, .label = target, .size = SHORT_JUMP_SIZE};
    PUSH(assembler->arena, &assembler->gaps, gap);
    end_jump(assembler, end);
}

void assemble_jump(Assembler *assembler, FlagTest test, Label target) {
    if (test == IF_FLOATS_DIFFER) {
        add_jump(assembler, IF_NOT_EQUAL, target);
        add_jump(assembler, IF_PARITY, target);
    } else if (test == IF_FLOATS_EQUAL) {
        Label unordered = new_label(assembler);
        add_jump(assembler, IF_PARITY, unordered);
        add_jump(assembler, IF_EQUAL, target);
        place_label(assembler, unordered);
    } else {
        add_jump(assembler, test, target);
    }
}

void align_loop(Assembler *assembler, Label end) {
    PUSH(assembler->arena, &assembler->gaps,
         (Gap){.offset = assembler->bytes.count, .kind = GAP_BEFORE_LOOP, .label = end});
    assembler->fusable_size = 0;
}

// The size of the code that this padding is for, without other padding. Zero if it is too large to gain from it.
static uint32_t padded_size(const Assembler *assembler, uint32_t gap_index) {
    Mark end = assembler->labels.items[assembler->gaps.items[gap_index].label];
    uint32_t size = end.offset - assembler->gaps.items[gap_index].offset;
    for (uint32_t i = gap_index + 1; i < end.gap_count && size <= LARGEST_ALIGNED_LOOP; i++)
        if (assembler->gaps.items[i].kind == GAP_JUMP) size += assembler->gaps.items[i].size;
    return size <= LARGEST_ALIGNED_LOOP ? size : 0;
}

static uint32_t padding_for(uint32_t start, uint32_t size) {
    uint32_t excess = start % LOOP_ALIGNMENT;
    bool gains = size && align_up(excess + size, LOOP_ALIGNMENT) > align_up(size, LOOP_ALIGNMENT);
    return gains && LOOP_ALIGNMENT - excess <= MOST_PADDING ? LOOP_ALIGNMENT - excess : 0;
}

static void sum_gaps(Assembler *assembler) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < assembler->gaps.count; i++) {
        Gap *gap = &assembler->gaps.items[i];
        // The byte after a jump must lie in the same block as the jump.
        if (gap->kind != GAP_JUMP)
            gap->size = padding_for(gap->offset + total, padded_size(assembler, i) + (gap->kind == GAP_BEFORE_JUMP));
        total += gap->size;
        gap->total = total;
    }
}

static int64_t jump_distance(const Assembler *assembler, const Gap *gap) {
    return (int64_t)label_offset(assembler, gap->label) - (gap->offset + gap->total);
}

static void relax(Assembler *assembler) {
    bool has_grown = true;
    for (uint32_t round = 0; has_grown; round++) {
        sum_gaps(assembler);
        has_grown = false;
        for (uint32_t i = 0; i < assembler->gaps.count; i++) {
            Gap *gap = &assembler->gaps.items[i];
            if (gap->kind != GAP_JUMP || gap->size != SHORT_JUMP_SIZE) continue;
            if (round < MOST_RELAXATION_ROUNDS && fits_int8(jump_distance(assembler, gap))) continue;
            gap->size = gap->test == ALWAYS ? 5 : 6;
            has_grown = true;
        }
    }
}

static void store_int32(uint8_t *place, int64_t value) {
    for (uint32_t i = 0; i < 4; i++) place[i] = (uint8_t)((uint64_t)value >> 8 * i);
}

static void write_padding(uint8_t *place, uint32_t size) {
    static const uint8_t nops[][11] = {{0x90},
                                       {0x66, 0x90},
                                       {0x0f, 0x1f, 0x00},
                                       {0x0f, 0x1f, 0x40},
                                       {0x0f, 0x1f, 0x44},
                                       {0x66, 0x0f, 0x1f, 0x44},
                                       {0x0f, 0x1f, 0x80},
                                       {0x0f, 0x1f, 0x84},
                                       {0x66, 0x0f, 0x1f, 0x84},
                                       {0x66, 0x2e, 0x0f, 0x1f, 0x84},
                                       {0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84}};
    while (size) {
        uint32_t piece = size < COUNT_OF(nops) ? size : COUNT_OF(nops);
        memcpy(place, nops[piece - 1], piece);
        place += piece;
        size -= piece;
    }
}

static void write_jump(uint8_t *place, const Gap *gap, int64_t distance) {
    if (gap->size == SHORT_JUMP_SIZE) {
        place[0] = gap->test == ALWAYS ? 0xeb : (uint8_t)(0x70 + gap->test);
        place[1] = (uint8_t)distance;
        return;
    }
    place[0] = gap->test == ALWAYS ? 0xe9 : 0x0f;
    place[1] = (uint8_t)(0x80 + gap->test);
    store_int32(place + gap->size - 4, distance);
}

void assembler_finish(Assembler *assembler, Code *code, Arena *arena) {
    relax(assembler);
    code->bytes = (Buffer){.arena = arena};
    uint8_t *bytes = buffer_extend(&code->bytes, mark_offset(assembler, here(assembler)));
    uint8_t *place = bytes;
    uint32_t copied = 0;
    FOR_EACH (gap, &assembler->gaps) {
        while (copied < gap.offset) *place++ = assembler->bytes.items[copied++];
        if (gap.kind != GAP_JUMP && padded_size(assembler, gap_index)) code->alignment = CACHE_LINE_SIZE;
        if (gap.kind != GAP_JUMP)
            write_padding(place, gap.size);
        else
            write_jump(place, &gap, jump_distance(assembler, &gap));
        place += gap.size;
    }
    while (copied < assembler->bytes.count) *place++ = assembler->bytes.items[copied++];
    FOR_EACH (patch, &assembler->patches) {
        uint32_t offset = mark_offset(assembler, patch.place);
        if (patch.symbol) {
            Fixup fixup = *patch.symbol;
            fixup.offset = offset;
            fixup.addend = patch.addend;
            PUSH(arena, &code->fixups, fixup);
        } else {
            int64_t distance = (int64_t)label_offset(assembler, patch.target) - mark_offset(assembler, patch.origin);
            store_int32(bytes + offset, distance + patch.addend);
        }
    }
}
