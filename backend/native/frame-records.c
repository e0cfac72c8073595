// See the LSB core specification, "Exception Frames". A record starts with its length. The next word is zero in a
// common part (a CIE). In the record of a function it says how far back its common part is, and the function's address
// follows.
#include "backend/native/frame-records.h"

enum { WORD = 8, LINK_FIELD = 4, FUNCTION_FIELD = 8, LONGEST_COMMON_PART = 512 };

typedef struct Record {
    Cursor bytes;
    uint32_t offset;
    const RuntimeRelocation *relocations;
    uint32_t relocation_count;
} Record;

// What a section of code has so far. Each has its own copies of the common parts.
typedef struct Frames {
    NativeSection section;
    Buffer bytes;
    const Record *common_part; // The last that was copied.
    uint32_t common_offset;
} Frames;

typedef struct Splitter {
    const NativeContext *context;
    NativeObject *object;
    NativeSectionList *made;
    Map common_parts; // By offset.
    Frames **frames;  // By the index of the section of code.
} Splitter;

// Zeros at a record's end do nothing, but between two records they would end the table.
static uint32_t append_record(Arena *arena, Frames *frames, const Record *record) {
    uint32_t start = (uint32_t)frames->bytes.size;
    buffer_append(&frames->bytes, record->bytes.bytes, record->bytes.size);
    buffer_align(&frames->bytes, WORD);
    uint32_t length = (uint32_t)frames->bytes.size - start - LINK_FIELD;
    memcpy(frames->bytes.bytes + start, &length, sizeof length);
    for (uint32_t i = 0; i < record->relocation_count; i++) {
        RuntimeRelocation relocation = record->relocations[i];
        relocation.offset += start - record->offset;
        PUSH(arena, &frames->section.base.relocations, relocation);
    }
    frames->section.base.bytes = frames->bytes.bytes;
    frames->section.base.size = (uint32_t)frames->bytes.size;
    return start;
}

static Frames *frames_of(Splitter *splitter, uint32_t index) {
    if (splitter->frames[index]) return splitter->frames[index];
    Arena *arena = splitter->context->arena;
    Frames *frames = splitter->frames[index] = NEW(arena, Frames);
    frames->bytes.arena = arena;
    frames->section.base =
        (RuntimeSection){.name = ".eh_frame", .file = splitter->object->name, .alignment = WORD, .is_frames = true};
    splitter->object->sections[index].base.frames = &frames->section.base;
    PUSH(arena, splitter->made, &frames->section);
    return frames;
}

static bool add_function(Splitter *splitter, const Record *record, uint32_t distance_back) {
    Arena *arena = splitter->context->arena;
    const Record *common_part = map_get(&splitter->common_parts, (uint64_t)record->offset + LINK_FIELD - distance_back);
    if (!common_part) return false;
    // `ld -r` leaves the records of what it has dropped.
    if (!record->relocation_count || record->relocations->offset != record->offset + FUNCTION_FIELD) return true;
    const NativeSymbol *function = (const NativeSymbol *)record->relocations->symbol;
    if (!function->base.section || !function->base.section->is_code) return true;

    Frames *frames = frames_of(splitter, function->section_index);
    if (frames->common_part != common_part) frames->common_offset = append_record(arena, frames, common_part);
    frames->common_part = common_part;
    uint32_t start = append_record(arena, frames, record);
    distance_back = start + LINK_FIELD - frames->common_offset;
    memcpy(frames->bytes.bytes + start + LINK_FIELD, &distance_back, sizeof distance_back);
    PUSH(arena, &frames->section.base.frame_records,
         (FrameRecord){start, (int32_t)function->base.offset + record->relocations->addend});
    return frames->bytes.size <= LARGEST_SECTION;
}

static bool split_section(Splitter *splitter, const RuntimeSection *section) {
    const ProcessorAbi *abi = splitter->context->abi;
    Cursor rest = {section->bytes, section->bytes ? section->size : 0, 0, false};
    for (uint32_t next = 0; cursor_left(&rest);) {
        Cursor head = rest;
        uint32_t length = cursor_u32(&head), distance_back = cursor_u32(&head);
        Record record = {.offset = (uint32_t)rest.offset};
        record.bytes = cursor_take(&rest, (uint64_t)length + LINK_FIELD);
        if (record.bytes.has_failed) return false;
        if (!length) continue;
        if (length < LINK_FIELD) return false;
        for (; next < section->relocations.count && section->relocations.items[next].offset < rest.offset; next++) {
            const RuntimeRelocation *relocation = &section->relocations.items[next];
            if (relocation->offset < record.offset + FUNCTION_FIELD ||
                relocation->offset + size_of_relocation(abi->relocation_kind(relocation->type)) > rest.offset)
                return false;
            if (!record.relocation_count++) record.relocations = relocation;
        }
        if (distance_back ? !add_function(splitter, &record, distance_back) : length > LONGEST_COMMON_PART)
            return false;
        Arena *arena = splitter->context->arena;
        if (!distance_back)
            map_put(arena, &splitter->common_parts, record.offset, arena_copy(arena, &record, sizeof record));
    }
    return true;
}

void split_frame_records(const NativeContext *context, NativeObject *object, NativeSectionList *made) {
    Splitter splitter = {context, object, made, .frames = NEW_ARRAY(context->arena, Frames *, object->section_count)};
    for (const NativeSection *section = object->sections; section < object->sections + object->section_count;
         section++) {
        if (section->type == SHT_NULL || strcmp(section->base.name, ".eh_frame") != 0) continue;
        splitter.common_parts = (Map){0};
        if (!split_section(&splitter, &section->base)) report_damage(context, object, "its .eh_frame is not valid");
    }
}
