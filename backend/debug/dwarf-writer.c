// Entries of the same shape share an abbreviation, which is made when the first of them ends.
#include "backend/debug/dwarf-writer.h"

#include <assert.h>
#include <string.h>

void put_signed(Buffer *buffer, int64_t value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7) buffer_append_integer(buffer, (uint64_t)value | 0x80, 1);
    buffer_append_integer(buffer, (uint64_t)value & 0x7f, 1);
}

void put_address(Dwarf *dwarf, DebugSectionKind section, Place place) {
    DebugSection *holder = &dwarf->layout->debug_sections[section];
    PUSH(dwarf->arena, &holder->links, (DebugLink){(uint32_t)holder->bytes.size, place, 0});
    buffer_extend(&holder->bytes, ADDRESS_SIZE);
}

void put_section_offset(Dwarf *dwarf, DebugSectionKind section, DebugSectionKind target, uint32_t offset) {
    DebugSection *holder = &dwarf->layout->debug_sections[section];
    PUSH(dwarf->arena, &holder->links, (DebugLink){(uint32_t)holder->bytes.size, {NULL, (int32_t)offset}, target});
    buffer_append_integer(&holder->bytes, offset, sizeof offset);
}

void close_length(Buffer *buffer, size_t offset) {
    uint32_t length = (uint32_t)(buffer->size - offset - sizeof length);
    memcpy(buffer->bytes + offset, &length, sizeof length);
}

static void end_entry(Dwarf *dwarf) {
    Buffer *shape = &dwarf->shape;
    if (!shape->size) return;
    const uint8_t *code = bytes_map_get(&dwarf->abbreviations, shape->bytes, shape->size);
    if (!code) {
        assert(dwarf->abbreviations.count < 0x7f);
        uint8_t *added = arena_copy(dwarf->arena, &(uint8_t){(uint8_t)(dwarf->abbreviations.count + 1)}, 1);
        bytes_map_put(dwarf->arena, &dwarf->abbreviations, shape->bytes, shape->size, added);
        Buffer *table = &dwarf->layout->debug_sections[DEBUG_ABBREVIATIONS].bytes;
        buffer_append(table, code = added, 1);
        buffer_append(table, shape->bytes, shape->size);
        buffer_extend(table, 2);
    }
    dwarf->info->bytes[dwarf->entry_offset] = *code;
    shape->size = 0;
}

uint32_t begin_entry(Dwarf *dwarf, Tag tag, bool has_children) {
    end_entry(dwarf);
    dwarf->entry_offset = (uint32_t)dwarf->info->size;
    buffer_extend(dwarf->info, 1);
    buffer_append(&dwarf->shape, (const uint8_t[]){tag, has_children}, 2);
    return dwarf->entry_offset;
}

void end_children(Dwarf *dwarf) { buffer_extend(dwarf->info, 1); }

void end_entries(Dwarf *dwarf) {
    end_entry(dwarf);
    end_children(dwarf);
    close_length(dwarf->info, 0);
    buffer_extend(&dwarf->layout->debug_sections[DEBUG_ABBREVIATIONS].bytes, 1);
    FOR_EACH (reference, &dwarf->references)
        memcpy(dwarf->info->bytes + reference.offset, reference.entry, sizeof *reference.entry);
}

void add_attribute(Dwarf *dwarf, DwarfAttribute attribute, DwarfForm form) {
    buffer_append(&dwarf->shape, (const uint8_t[]){attribute, form}, 2);
}

void add_text(Dwarf *dwarf, DwarfAttribute attribute, const char *text) {
    add_attribute(dwarf, attribute, AS_TEXT);
    buffer_append(dwarf->info, text, strlen(text) + 1);
}

void add_number(Dwarf *dwarf, DwarfAttribute attribute, uint64_t value) {
    add_attribute(dwarf, attribute, AS_UNSIGNED);
    buffer_append_uleb128(dwarf->info, value);
}

void add_expression(Dwarf *dwarf, DwarfAttribute attribute, const uint8_t *bytes, size_t size_in_bytes) {
    add_attribute(dwarf, attribute, AS_EXPRESSION);
    buffer_append_uleb128(dwarf->info, size_in_bytes);
    buffer_append(dwarf->info, bytes, size_in_bytes);
}

void add_reference(Dwarf *dwarf, DwarfAttribute attribute, const uint32_t *entry) {
    add_attribute(dwarf, attribute, AS_ENTRY);
    PUSH(dwarf->arena, &dwarf->references, (EntryReference){(uint32_t)dwarf->info->size, entry});
    buffer_extend(dwarf->info, sizeof *entry);
}
