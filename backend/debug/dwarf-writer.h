// What the files that write DWARF share. The numbers are those of "DWARF Debugging Information Format Version 4", 7.
#pragma once

#include "backend/link/layout.h"

enum { DWARF_VERSION = 4, ADDRESS_SIZE = 8 };

// clang-format off
typedef enum Tag {
    TAG_ARRAY = 0x01, TAG_ENUMERATION = 0x04, TAG_PARAMETER = 0x05, TAG_BLOCK = 0x0b, TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f, TAG_REFERENCE = 0x10, TAG_UNIT = 0x11, TAG_STRUCTURE = 0x13,
    TAG_INLINED = 0x1d, TAG_SUBRANGE = 0x21, TAG_BASE = 0x24, TAG_ENUMERATOR = 0x28, TAG_SUBPROGRAM = 0x2e,
    TAG_VARIABLE = 0x34,
} Tag;

typedef enum DwarfAttribute {
    AT_LOCATION = 0x02, AT_NAME = 0x03, AT_BYTE_SIZE = 0x0b, AT_LINES = 0x10, AT_LOW_PC = 0x11, AT_HIGH_PC = 0x12,
    AT_LANGUAGE = 0x13, AT_VALUE = 0x1c, AT_INLINE = 0x20, AT_PRODUCER = 0x25, AT_ORIGIN = 0x31, AT_COUNT = 0x37,
    AT_MEMBER_LOCATION = 0x38, AT_DECLARED_FILE = 0x3a, AT_DECLARED_LINE = 0x3b,
    AT_ENCODING = 0x3e, AT_EXTERNAL = 0x3f, AT_FRAME_BASE = 0x40, AT_TYPE = 0x49,
    AT_DATA_LOCATION = 0x50, AT_RANGES = 0x55, AT_CALL_FILE = 0x58, AT_CALL_LINE = 0x59, AT_MAIN = 0x6a,
    AT_LINKAGE_NAME = 0x6e,
} DwarfAttribute;

typedef enum DwarfForm {
    AS_ADDRESS = 0x01, AS_TEXT = 0x08, AS_SIGNED = 0x0d, AS_UNSIGNED = 0x0f, AS_ENTRY = 0x13, AS_SECTION_OFFSET = 0x17,
    AS_EXPRESSION = 0x18, AS_PRESENT = 0x19,
} DwarfForm;

enum {
    DO_ADDRESS = 0x03, DO_LOAD = 0x06, DO_ADD = 0x23, DO_FRAME_OFFSET = 0x91, DO_LOAD_SIZED = 0x94,
    DO_OBJECT_ADDRESS = 0x97, DO_CALL_FRAME = 0x9c,
};
// clang-format on

// A reference to an entry that may be yet to come.
typedef struct EntryReference {
    uint32_t offset;
    const uint32_t *entry;
} EntryReference;

typedef struct Dwarf {
    Arena *arena;
    Layout *layout;
    Buffer *info;
    Buffer shape; // The tag and the attributes of the open entry.
    uint32_t entry_offset;
    BytesMap abbreviations;
    VECTOR(EntryReference) references;
    StringList files;
    BytesMap file_numbers;
    Map type_entries;
    TypeList types; // Those that have been mentioned.
} Dwarf;

// dwarf-writer.c
void put_signed(Buffer *buffer, int64_t value);
void put_address(Dwarf *dwarf, DebugSectionKind section, Place place);
void put_section_offset(Dwarf *dwarf, DebugSectionKind section, DebugSectionKind target, uint32_t offset);
// Fills in the four bytes at `offset` with the number of those that follow them.
void close_length(Buffer *buffer, size_t offset);

// Begins an entry, which ends the one before. Returns its offset. The caller ends its children with end_children.
uint32_t begin_entry(Dwarf *dwarf, Tag tag, bool has_children);
void end_children(Dwarf *dwarf);
// Ends the last entry and the unit.
void end_entries(Dwarf *dwarf);
// The caller then appends the value to `info`.
void add_attribute(Dwarf *dwarf, DwarfAttribute attribute, DwarfForm form);
void add_text(Dwarf *dwarf, DwarfAttribute attribute, const char *text);
void add_number(Dwarf *dwarf, DwarfAttribute attribute, uint64_t value);
void add_expression(Dwarf *dwarf, DwarfAttribute attribute, const uint8_t *bytes, size_t size_in_bytes);
// `*entry` is read at the end.
void add_reference(Dwarf *dwarf, DwarfAttribute attribute, const uint32_t *entry);

// dwarf-types.c
// Gives the open entry the type of a variable or a field. Void gives it none.
void add_type(Dwarf *dwarf, Type *type);
void describe_types(Dwarf *dwarf);

// dwarf-lines.c
uint32_t file_number(Dwarf *dwarf, const char *path);
// The statement that a place in the code belongs to, in the innermost method that has lines. Null if none has.
const SourceLine *statement_at(const Method *function, const InlineSite *site, uint32_t cil_offset);
void describe_lines(Dwarf *dwarf);
