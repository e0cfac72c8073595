#include "driver/views/directory.h"

#include <string.h>

#include "frontend/debug/inspect.h"
#include "ir/display-name.h"

static void *entry_for(int32_t index) {
    return (void *)(uintptr_t)(index + 2); // NOLINT(performance-no-int-to-ptr)
}

int32_t index_on_page(Directory *directory, const Method *method) {
    void *entry = map_get(&directory->by_method, (uintptr_t)method);
    if (!entry) entry = string_map_get(&directory->by_name, method_name(directory->arena, method));
    if (!entry) entry = entry_for(thunk_target(method) ? index_on_page(directory, thunk_target(method)) : NOT_ON_PAGE);
    map_put(directory->arena, &directory->by_method, (uintptr_t)method, entry);
    return (int32_t)(uintptr_t)entry - 2;
}

static void add_callee(Directory *directory, IndexList *callees, const Method *method, Arena *arena) {
    int32_t index = index_on_page(directory, method);
    FOR_EACH (known, callees)
        if ((int32_t)known == index) return;
    if (index != NOT_ON_PAGE) PUSH(arena, callees, (uint32_t)index);
}

IndexList find_callees(Directory *directory, const Mention *mention, Arena *arena) {
    IndexList callees = {0};
    const Selector *selector = mention->is_virtual ? mention->method->selector : NULL;
    if (selector)
        FOR_EACH (target, &selector->targets) add_callee(directory, &callees, target.method, arena);
    if (!callees.count) add_callee(directory, &callees, mention->method, arena);
    return callees;
}

// Listings also have the calls that the program's own list lacks: those that were folded away or came with inlined
// code, and those of methods that the program does not reach.
static void add_listed_calls(Directory *directory, Method *caller, const Listing *listing, Arena *scratch) {
    FOR_EACH (line, &listing->lines) {
        FOR_EACH (mention, &line.mentions) {
            IndexList callees = mention.method ? find_callees(directory, &mention, scratch) : (IndexList){0};
            FOR_EACH (index, &callees) {
                MethodList *callers = &directory->callers[index];
                if (!callers->count || LAST(callers) != caller) PUSH(directory->arena, callers, caller);
            }
        }
    }
}

Directory make_directory(const HistoryList *histories, Arena *arena) {
    Directory directory = {arena, histories, .callers = NEW_ARRAY(arena, MethodList, histories->count + 1)};
    FOR_EACH (history, histories) {
        void *entry = entry_for((int32_t)history_index);
        map_put(arena, &directory.by_method, (uintptr_t)history->method, entry);
        string_map_put(arena, &directory.by_name, method_name(arena, history->method), entry);
        FOR_EACH (caller, &history->callers) PUSH(arena, &directory.callers[history_index], caller);
    }
    Arena scratch = {0};
    FOR_EACH (history, histories) {
        FOR_EACH (stage, &history->stages)
            if (stage.listing != stage.before) add_listed_calls(&directory, history->method, stage.listing, &scratch);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return directory;
}

// Of several generic instances, the one with the method's type arguments has a name that starts as the method's does.
int32_t index_of_move_next(const Directory *directory, const Method *method, Arena *scratch) {
    uint32_t row = method_input_row(method) ? move_next_row(method) : 0;
    if (!row) return NOT_ON_PAGE;
    const char *name = method_display_name(scratch, method);
    int32_t found = NOT_ON_PAGE;
    FOR_EACH (history, directory->histories) {
        if (method_input_row(history->method) != row || !method_has_cil(history->method)) continue;
        if (found == NOT_ON_PAGE || strncmp(history->name, name, strcspn(name, "(")) == 0)
            found = (int32_t)history_index;
    }
    return found;
}
