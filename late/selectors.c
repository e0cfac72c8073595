#include "late/selectors.h"

#include "late/early-names.h"

typedef struct LateSelectors {
    IndexList numbers, slots; // By the id of the method.
    Map is_added;             // Likewise.
    MethodList methods;       // By number, after the image's.
} LateSelectors;

void open_selectors(Late *late) { late->selectors = NEW(late->arena, LateSelectors); }

uint32_t slot_of_selector(uint32_t number) {
    const EarlySelector *early = relative_target(&late_index()->selectors);
    return number < late_index()->selector_count ? early[number].slot : NO_SLOT;
}

Method *method_of_selector(Late *late, uint32_t number) {
    const EarlySelector *early = relative_target(&late_index()->selectors);
    if (number < late_index()->selector_count) return method_of_name(late, early[number].method);
    return late->selectors->methods.items[number - late_index()->selector_count];
}

void add_selector(Late *late, Method *method, LinkFacts *facts) {
    LateSelectors *selectors = late->selectors;
    if (!map_get(&selectors->is_added, method->id)) {
        map_put(late->arena, &selectors->is_added, method->id, method);
        while (selectors->numbers.count <= method->id) {
            PUSH(late->arena, &selectors->numbers, 0);
            PUSH(late->arena, &selectors->slots, NO_SLOT);
        }
        const IndexEntry *early = early_selector(late, method);
        uint32_t number = early ? (uint32_t)early->value : late_index()->selector_count + selectors->methods.count;
        if (!early) PUSH(late->arena, &selectors->methods, method);
        selectors->numbers.items[method->id] = number;
        selectors->slots.items[method->id] = slot_of_selector(number);
    }
    facts->selector_numbers = selectors->numbers.items;
    facts->selector_slots = selectors->slots.items;
}
