// dead-stores: removes a store whose bytes are stored again later in its block, with nothing between that may read
// them or throw. Needs: SSA.
//   before:  this.count = move 1          after:  this.count = move 2
//            this.count = move 2
#include "opt/alias.h"
#include "opt/passes.h"

enum { MOST_TRACKED = 16 };

// The memory that is about to be overwritten.
typedef struct Overwritten {
    const Location *items[MOST_TRACKED];
    uint32_t count;
} Overwritten;

static bool is_overwritten(const Overwritten *overwritten, const Location *memory) {
    FOR_EACH (later, overwritten)
        if (same_bytes(later, memory)) return true;
    return false;
}

static void forget_what_is_read(Overwritten *overwritten, const Aliases *aliases, const Instruction *instruction) {
    uint32_t count = 0;
    FOR_EACH (memory, overwritten)
        if (!may_read(aliases, instruction, memory)) overwritten->items[count++] = memory;
    overwritten->count = count;
}

bool remove_dead_stores(Function *function, const PassContext *context) {
    Values values = values_new(function, context->scratch);
    Aliases aliases = aliases_new(&values);
    bool has_changed = false;
    FOR_EACH (block, &function->blocks) {
        Overwritten overwritten = {0};
        for (Instruction *instruction = block->last; instruction; instruction = instruction->previous) {
            const Location *stored = instruction_stored(instruction);
            if (stored && !(instruction_effects(instruction) & IS_PINNED)) {
                if (is_overwritten(&overwritten, stored)) {
                    instruction_unlink(instruction);
                    has_changed = true;
                    continue;
                }
                if (overwritten.count < MOST_TRACKED) overwritten.items[overwritten.count++] = stored;
            }
            forget_what_is_read(&overwritten, &aliases, instruction);
        }
    }
    return has_changed;
}
