// The line table. The class library has no lines, so inlined parts of it belong to the statement that calls them.
#include "backend/codegen/source-map.h"
#include "backend/debug/dwarf-writer.h"

enum { EXTENDED, ADD_ROW, ADVANCE_ADDRESS, ADVANCE_LINE, SET_FILE, SET_COLUMN, END_PROLOGUE = 10, OPCODE_BASE = 13 };
enum { END_SEQUENCE = 1, SET_ADDRESS };

// The state of the machine that runs the line program.
typedef struct Registers {
    bool is_open;
    uint32_t offset, file, line;
} Registers;

uint32_t file_number(Dwarf *dwarf, const char *path) {
    uint32_t *number = string_map_get(&dwarf->file_numbers, path);
    if (number) return *number;
    PUSH(dwarf->arena, &dwarf->files, path);
    string_map_put(dwarf->arena, &dwarf->file_numbers, path,
                   arena_copy(dwarf->arena, &dwarf->files.count, sizeof *number));
    return dwarf->files.count;
}

const SourceLine *statement_at(const Method *function, const InlineSite *site, uint32_t cil_offset) {
    for (; site && !site->method->lines; site = site->caller) cil_offset = site->cil_offset;
    const MethodLines *lines = method_at(site, function)->lines;
    return lines ? source_line_at(lines, cil_offset) : NULL;
}

static void put_operation(Buffer *program, uint8_t opcode, uint32_t operand) {
    buffer_append(program, &opcode, 1);
    buffer_append_uleb128(program, operand);
}

static void end_sequence(Buffer *program, Registers *registers, uint32_t offset) {
    if (!registers->is_open) return;
    put_operation(program, ADVANCE_ADDRESS, offset - registers->offset);
    buffer_append(program, (const uint8_t[]){EXTENDED, 1, END_SEQUENCE}, 3);
    registers->is_open = false;
}

static void add_row(Dwarf *dwarf, Registers *registers, Place place, const SourceLine *line, bool ends_prologue) {
    Buffer *program = &dwarf->layout->debug_sections[DEBUG_LINE_TABLE].bytes;
    uint32_t file = file_number(dwarf, line->file), offset = (uint32_t)place.offset;
    if (!registers->is_open) {
        buffer_append(program, (const uint8_t[]){EXTENDED, 1 + ADDRESS_SIZE, SET_ADDRESS}, 3);
        put_address(dwarf, DEBUG_LINE_TABLE, place);
        *registers = (Registers){true, offset, 1, 1};
    }
    if (file != registers->file) put_operation(program, SET_FILE, file);
    put_operation(program, ADVANCE_ADDRESS, offset - registers->offset);
    put_operation(program, SET_COLUMN, line->column);
    buffer_append_integer(program, ADVANCE_LINE, 1);
    put_signed(program, (int64_t)line->line - registers->line);
    if (ends_prologue) buffer_append_integer(program, END_PROLOGUE, 1);
    buffer_append_integer(program, ADD_ROW, 1);
    *registers = (Registers){true, offset, file, line->line};
}

// Hidden code carries on the row before it, so that a step does not stop there.
static void describe_function(Dwarf *dwarf, Piece *piece) {
    Buffer *program = &dwarf->layout->debug_sections[DEBUG_LINE_TABLE].bytes;
    const SourceMap *map = piece->source;
    Registers registers = {0};
    const SourceLine *previous = NULL;
    FOR_EACH (point, &map->points) {
        const SourceLine *line = statement_at(piece->method, point.site, point.cil_offset);
        bool ends_prologue = map->body_offset && point.offset == map->body_offset;
        if (!line)
            end_sequence(program, &registers, point.offset);
        else if (!registers.is_open || ends_prologue || (line != previous && !line->is_hidden))
            add_row(dwarf, &registers, (Place){piece, (int32_t)point.offset}, previous = line, ends_prologue);
    }
    end_sequence(program, &registers, map->end_offset);
}

static void list_files(Dwarf *dwarf, const Piece *piece) {
    FOR_EACH (point, &piece->source->points) {
        const SourceLine *line = statement_at(piece->method, point.site, point.cil_offset);
        if (line) file_number(dwarf, line->file);
    }
}

void describe_lines(Dwarf *dwarf) {
    // The least length of an instruction, operations in one, is_stmt, line_base, line_range, opcode_base, the operands
    // of each standard opcode, and an empty list of folders.
    static const uint8_t parameters[] = {1, 1, 1, 0, 1, OPCODE_BASE, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0};
    const PieceList *functions = &dwarf->layout->regions[REGION_METHODS];
    FOR_EACH (piece, functions)
        if (piece->source) list_files(dwarf, piece);
    Buffer *table = &dwarf->layout->debug_sections[DEBUG_LINE_TABLE].bytes;
    buffer_extend(table, sizeof(uint32_t));
    buffer_append_integer(table, DWARF_VERSION, 2);
    size_t header_start = table->size;
    buffer_extend(table, sizeof(uint32_t));
    buffer_append(table, parameters, sizeof parameters);
    FOR_EACH (path, &dwarf->files) {
        // The assembly may have been compiled on Windows.
        for (path = *path ? path : "?"; *path; path++) buffer_append(table, *path == '\\' ? "/" : path, 1);
        buffer_extend(table, 4); // The NUL, and no folder, time or size.
    }
    buffer_extend(table, 1);
    close_length(table, header_start);
    FOR_EACH (piece, functions)
        if (piece->source) describe_function(dwarf, piece);
    close_length(table, 0);
}
