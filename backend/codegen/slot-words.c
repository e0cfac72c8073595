// Finds the words of each slot that can keep an object alive: from its type or, if it has none, from how it is used.
#include "backend/codegen/call-sites.h"

// A slot with more runs than this is described as one, which keeps frame maps short.
enum { WORD_SIZE = 8, MOST_RUNS = 16 };

// In rising order of caution.
typedef enum WordKind { WORD_PLAIN, WORD_REFERENCE, WORD_POINTER } WordKind;

// What the function's own loads and stores show of a slot without a type.
typedef struct SlotUse {
    uint8_t *kinds; // A WordKind for each word, or null.
    bool is_opaque; // Other code can reach it, or it is copied whole.
} SlotUse;

// Larger slots are buffers, whose uses would show little.
enum { LARGEST_STUDIED_SLOT = 4096 };

static void note_access(Arena *arena, SlotUse *uses, const Location *access) {
    if (!access || access->kind != LOCATION_SLOT || access->slot->type) return;
    SlotUse *use = &uses[access->slot->id];
    uint32_t word_count = access->slot->size / WORD_SIZE;
    if (access->storage == STORAGE_STRUCT || storage_is_vector(access->storage) ||
        access->slot->size > LARGEST_STUDIED_SLOT) {
        use->is_opaque = true;
    } else if (storage_is_word(access->storage)) {
        if (!use->kinds) use->kinds = NEW_ARRAY(arena, uint8_t, word_count);
        WordKind kind = access->storage == STORAGE_REF ? WORD_REFERENCE : WORD_POINTER;
        uint32_t first = access->index ? 0 : (uint32_t)access->offset / WORD_SIZE;
        for (uint32_t i = first; i < word_count && (access->index || i == first); i++)
            if (use->kinds[i] < kind) use->kinds[i] = (uint8_t)kind;
    }
}

static SlotUse *find_uses(const Machine *machine) {
    const Function *function = machine->function;
    SlotUse *uses = NEW_ARRAY(machine->arena, SlotUse, function->slots.count);
    FOR_EACH (block, &machine->graph->order) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            bool stores_constant = instruction->op == OP_MOVE && location_is_constant(instruction->sources[0]);
            if (!stores_constant) note_access(machine->arena, uses, instruction->destination);
            for (uint32_t i = 0; i < instruction->source_count; i++)
                note_access(machine->arena, uses, instruction->sources[i]);
            FOR_EACH_USE (use, instruction)
                if ((*use)->kind == LOCATION_SLOT_ADDRESS) uses[(*use)->slot->id].is_opaque = true;
        }
    }
    return uses;
}

static void add_words(Arena *arena, WordRunList *runs, uint32_t first, uint32_t end, WordKind kind) {
    if (kind == WORD_PLAIN || first >= end) return;
    bool is_pointer = kind == WORD_POINTER;
    if (runs->count && LAST(runs).is_pointer == is_pointer && LAST(runs).first + LAST(runs).count == first)
        LAST(runs).count += end - first;
    else
        PUSH(arena, runs, (WordRun){first, end - first, is_pointer});
}

// A ref struct's type does not list its managed pointers, so any word that is no reference may be one.
static void add_struct_words(Arena *arena, WordRunList *runs, const Slot *slot) {
    WordKind others = slot->type->flags & TYPE_IS_BYREF_LIKE ? WORD_POINTER : WORD_PLAIN;
    uint32_t next = 0;
    FOR_EACH (offset, &slot->type->reference_offsets) {
        add_words(arena, runs, next, offset / WORD_SIZE, others);
        next = offset / WORD_SIZE + 1;
        add_words(arena, runs, next - 1, next, WORD_REFERENCE);
    }
    add_words(arena, runs, next, slot->size / WORD_SIZE, others);
}

static WordRunList words_of(Arena *arena, const Slot *slot, const SlotUse *use) {
    WordRunList runs = {0};
    uint32_t word_count = slot->size / WORD_SIZE;
    if (!slot->type) {
        WordKind unseen = use->is_opaque || slot->is_exposed ? WORD_POINTER : WORD_PLAIN;
        if (!use->kinds) add_words(arena, &runs, 0, word_count, unseen);
        for (uint32_t i = 0; use->kinds && i < word_count; i++)
            add_words(arena, &runs, i, i + 1, use->kinds[i] ? use->kinds[i] : unseen);
    } else if (slot->type->storage == STORAGE_STRUCT) {
        add_struct_words(arena, &runs, slot);
    } else if (storage_is_word(slot->type->storage)) {
        add_words(arena, &runs, 0, word_count, slot->type->storage == STORAGE_REF ? WORD_REFERENCE : WORD_POINTER);
    }
    if (runs.count <= MOST_RUNS) return runs;
    WordRun whole = {0, word_count, false};
    FOR_EACH (run, &runs) whole.is_pointer |= run.is_pointer;
    runs.count = 0;
    PUSH(arena, &runs, whole);
    return runs;
}

WordRunList *find_slot_words(const Machine *machine) {
    const SlotUse *uses = find_uses(machine);
    WordRunList *lists = NEW_ARRAY(machine->arena, WordRunList, machine->function->slots.count);
    FOR_EACH (slot, &machine->function->slots) lists[slot->id] = words_of(machine->arena, slot, &uses[slot->id]);
    return lists;
}
