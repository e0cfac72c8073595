// The tables and heaps of an assembly (ECMA-335 II.22, II.24), read on demand.
// An index that points nowhere reports that the file is damaged, and gives zero, an empty text or a failed cursor.
#pragma once

#include "base/diagnostics.h"
#include "frontend/read/packed-file.h"

typedef enum Table {
    TABLE_MODULE,
    TABLE_TYPE_REF,
    TABLE_TYPE_DEF,
    TABLE_FIELD = 0x04,
    TABLE_METHOD_DEF = 0x06,
    TABLE_PARAM = 0x08,
    TABLE_INTERFACE_IMPL,
    TABLE_MEMBER_REF,
    TABLE_CONSTANT,
    TABLE_CUSTOM_ATTRIBUTE,
    TABLE_FIELD_MARSHAL,
    TABLE_DECL_SECURITY,
    TABLE_CLASS_LAYOUT,
    TABLE_FIELD_LAYOUT,
    TABLE_SIGNATURE,
    TABLE_EVENT_MAP,
    TABLE_EVENT = 0x14,
    TABLE_PROPERTY_MAP,
    TABLE_PROPERTY = 0x17,
    TABLE_METHOD_SEMANTICS,
    TABLE_METHOD_IMPL,
    TABLE_MODULE_REF,
    TABLE_TYPE_SPEC,
    TABLE_IMPL_MAP,
    TABLE_FIELD_RVA,
    TABLE_ASSEMBLY = 0x20,
    TABLE_ASSEMBLY_REF = 0x23,
    TABLE_FILE = 0x26,
    TABLE_EXPORTED_TYPE,
    TABLE_RESOURCE,
    TABLE_NESTED_CLASS,
    TABLE_GENERIC_PARAM,
    TABLE_METHOD_SPEC,
    TABLE_GENERIC_PARAM_CONSTRAINT,
    TABLE_DOCUMENT = 0x30, // From here on, those of a portable PDB.
    TABLE_METHOD_DEBUG,
    TABLE_LOCAL_SCOPE,
    TABLE_LOCAL_VARIABLE,
    TABLE_LOCAL_CONSTANT,
    TABLE_IMPORT_SCOPE,
    TABLE_STATE_MACHINE,
    TABLE_CUSTOM_DEBUG,
    TABLE_COUNT,
    TABLE_USER_STRING = 0x70,
} Table;

// The columns that pencil reads, by table.
enum { TYPE_REF_SCOPE, TYPE_REF_NAME, TYPE_REF_NAMESPACE };
enum { TYPE_DEF_FLAGS, TYPE_DEF_NAME, TYPE_DEF_NAMESPACE, TYPE_DEF_BASE, TYPE_DEF_FIELDS, TYPE_DEF_METHODS };
enum { FIELD_FLAGS, FIELD_NAME, FIELD_SIGNATURE };
enum {
    METHOD_DEF_ADDRESS,
    METHOD_DEF_IMPL_FLAGS,
    METHOD_DEF_FLAGS,
    METHOD_DEF_NAME,
    METHOD_DEF_SIGNATURE,
    METHOD_DEF_PARAMETERS
};
enum { PARAM_FLAGS, PARAM_SEQUENCE, PARAM_NAME };
enum { MODULE_NAME = 1, MODULE_GUID };
enum { MARSHAL_PARENT, MARSHAL_TYPE };
enum { MAP_PARENT, MAP_LIST };                // Of events or properties.
enum { GROUP_FLAGS, GROUP_NAME, GROUP_TYPE }; // An event or a property.
enum { SEMANTICS_FLAGS, SEMANTICS_METHOD, SEMANTICS_OWNER };
enum { CONSTRAINT_OWNER, CONSTRAINT_TYPE };
enum { INTERFACE_IMPL_CLASS, INTERFACE_IMPL_INTERFACE };
enum { MEMBER_REF_PARENT, MEMBER_REF_NAME, MEMBER_REF_SIGNATURE };
enum { CONSTANT_TYPE, CONSTANT_PARENT, CONSTANT_VALUE };
enum { ATTRIBUTE_PARENT, ATTRIBUTE_CONSTRUCTOR, ATTRIBUTE_VALUE };
enum { CLASS_LAYOUT_PACKING, CLASS_LAYOUT_SIZE, CLASS_LAYOUT_PARENT };
enum { FIELD_LAYOUT_OFFSET, FIELD_LAYOUT_FIELD };
enum { METHOD_IMPL_CLASS, METHOD_IMPL_BODY, METHOD_IMPL_DECLARATION };
enum { IMPL_MAP_FLAGS, IMPL_MAP_MEMBER, IMPL_MAP_NAME, IMPL_MAP_MODULE };
enum { FIELD_RVA_ADDRESS, FIELD_RVA_FIELD };
enum { ASSEMBLY_VERSION = 1, ASSEMBLY_FLAGS = 5, ASSEMBLY_PUBLIC_KEY, ASSEMBLY_NAME, ASSEMBLY_CULTURE };
enum { ASSEMBLY_REF_VERSION, ASSEMBLY_REF_FLAGS = 4, ASSEMBLY_REF_KEY, ASSEMBLY_REF_NAME, ASSEMBLY_REF_CULTURE };
enum { EXPORTED_TYPE_NAME = 2, EXPORTED_TYPE_NAMESPACE, EXPORTED_TYPE_HOME };
enum { RESOURCE_OFFSET, RESOURCE_FLAGS, RESOURCE_NAME, RESOURCE_HOME };
enum { NESTED_CLASS_NESTED, NESTED_CLASS_ENCLOSING };
enum { GENERIC_PARAM_NUMBER, GENERIC_PARAM_FLAGS, GENERIC_PARAM_OWNER, GENERIC_PARAM_NAME };
enum { METHOD_SPEC_METHOD, METHOD_SPEC_ARGUMENTS };
enum { ONLY_COLUMN, MOST_COLUMNS = 9 };

// A table in the top byte, and a row from 1. Zero is no row.
typedef uint32_t Token;
static inline Token token_new(Table table, uint32_t row) { return row ? (uint32_t)table << 24 | row : 0; }
static inline Table token_table(Token token) { return (Table)(token >> 24); }
static inline uint32_t token_row(Token token) { return token & 0xffffff; }

// Some rows of one table, by rising token. In a file they are always the run from `first` up to `end`.
typedef struct TokenRange {
    Token first, end;
    const Token *listed; // If set, the rows are these, and the two above are indexes.
} TokenRange;

static inline uint32_t range_count(TokenRange range) { return range.end - range.first; }
static inline Token range_row(TokenRange range, uint32_t index) {
    return range.listed ? range.listed[range.first + index] : range.first + index;
}
// Takes the first row out of the range. Zero if it is empty.
static inline Token take_row(TokenRange *range) {
    if (range->first >= range->end) return 0;
    Token row = range_row(*range, 0);
    range->first++;
    return row;
}
// Declares `row` as each Token in turn. `break` and `continue` work.
#define FOR_EACH_ROW(row, range)                                                              \
    for (TokenRange row##_rest = (range), *row##_on = &row##_rest; row##_on; row##_on = NULL) \
        for (Token row = take_row(row##_on); row; (row) = take_row(row##_on))

typedef struct TableLayout {
    const uint8_t *rows;
    uint32_t row_count, row_size;
    uint32_t indexed_count; // The rows that an index can name. For a PDB, some are its assembly's.
    uint8_t offsets[MOST_COLUMNS + 1];
} TableLayout;

typedef struct Metadata {
    const char *path;
    Diagnostics *diagnostics;
    PackedFile *packed; // Or null. If set, only the GUIDs can be read as they are. The functions below unpack the rest.
    Cursor strings, user_strings, blobs, guids;
    Cursor pdb; // The #Pdb stream, which only a PDB has.
    TableLayout tables[TABLE_COUNT];
    struct Growth *growth; // Null, unless a running program builds the assembly. See growth.h.
} Metadata;

// The caller has set the metadata's `path`, `diagnostics` and `packed`. Returns null, or what is wrong with the bytes.
const char *metadata_read(Metadata *metadata, Cursor root);
void metadata_report_damage(const Metadata *metadata, const char *what);

static inline uint32_t metadata_row_count(const Metadata *metadata, Table table) {
    return metadata->tables[table].row_count;
}
// Whether the token names a row of this table. If not, it reports damage.
bool metadata_check(const Metadata *metadata, Token token, Table table);

bool is_text_column(Table table, int column);

// A number, or a Token if the column points to a table.
uint32_t metadata_cell(const Metadata *metadata, Token row, int column);
const char *metadata_text(const Metadata *metadata, Token row, int column);
Cursor metadata_blob(const Metadata *metadata, Token row, int column);
// The UTF-16 of a string literal.
Cursor metadata_user_string(const Metadata *metadata, Token token);

// The run of rows that a column starts, such as the fields of a TypeDef.
TokenRange metadata_list(const Metadata *metadata, Token row, int column);
// The rows of Property or of Event that a TypeDef has.
TokenRange metadata_groups(const Metadata *metadata, Token type, Table table);
// The TypeDef that has this field, method, property or event, or the MethodDef that has this Param.
Token metadata_owner(const Metadata *metadata, Token member);
// The rows of a sorted table whose column points to `key`.
TokenRange metadata_find(const Metadata *metadata, Table table, int column, Token key);
// The first of them, or zero.
Token metadata_find_one(const Metadata *metadata, Table table, int column, Token key);
// Whether the TypeDef is that of a TypeBuilder which has not created its type yet.
bool is_unfinished(const Metadata *metadata, Token type);
// The simple name of the type of a CustomAttribute row.
const char *metadata_attribute_name(const Metadata *metadata, Token attribute);
// Whether `parent` has a custom attribute of a type with this simple name. If so, and `arguments` is not null, that
// gets the bytes of the attribute's arguments.
bool metadata_attribute(const Metadata *metadata, Token parent, const char *name, Cursor *arguments);
