#include "ir/text/attributes.h"

#define MEMBER(Struct, member) .offset = offsetof(Struct, member), .size = sizeof(__typeof__(((Struct *)0)->member))
#define USE(member) MEMBER(TypeUse, member), .record_offset = offsetof(Type, use)
#define STARTUP(member) MEMBER(TypeStartup, member), .record_offset = offsetof(Type, startup)
#define AS_TEXT(name, text, size, widened) text,

static const char *const storage_names[] = {STORAGES(AS_TEXT) NULL};
static const char *const cpu_names[] = {"baseline", "v3", NULL};
static const char *const kind_names[] = {"class", "interface",        "value",     "vector", "array", "pointer",
                                         "byref", "function_pointer", "parameter", NULL};
static const char *const initialization_names[] = {"undecided", "done", "at_run_time", NULL};
const char *const variance_names[] = {"invariant", "out", "in", NULL};

const Attribute program_attributes[] = {
    {"cpu", ATTRIBUTE_CHOICE, MEMBER(Program, cpu_level), .choices = cpu_names},
    {"closed", ATTRIBUTE_BOOL, MEMBER(Program, is_complete)},
    {"late", ATTRIBUTE_BOOL, MEMBER(Program, is_open)},
    {"threads", ATTRIBUTE_BOOL, MEMBER(Program, has_threads)},
    {"disguises", ATTRIBUTE_NUMBER, MEMBER(Program, disguises)},
    {"object", ATTRIBUTE_TYPE, MEMBER(Program, object_type)},
    {"string", ATTRIBUTE_TYPE, MEMBER(Program, string_type)},
    {"array", ATTRIBUTE_TYPE, MEMBER(Program, array_class)},
    {"runtime_type", ATTRIBUTE_TYPE, MEMBER(Program, runtime_type)},
    {"thread_statics", ATTRIBUTE_NUMBER, MEMBER(Program, thread_statics_size)},
    {"exports", ATTRIBUTE_METHODS, MEMBER(Program, exports)},
    {"reached", ATTRIBUTE_METHODS, MEMBER(Program, reached)},
    {"constructed", ATTRIBUTE_TYPES, MEMBER(Program, constructed)},
    {0},
};

const Attribute type_attributes[] = {
    {"kind", ATTRIBUTE_CHOICE, MEMBER(Type, kind), .choices = kind_names},
    {"storage", ATTRIBUTE_CHOICE, MEMBER(Type, storage), .choices = storage_names},
    {"name", ATTRIBUTE_TEXT, MEMBER(Type, name)},
    {"namespace", ATTRIBUTE_TEXT, MEMBER(Type, name_space)},
    {"assembly", ATTRIBUTE_TEXT, MEMBER(Type, assembly)},
    {"enclosing", ATTRIBUTE_TYPE, MEMBER(Type, enclosing)},
    {"definition", ATTRIBUTE_TYPE, MEMBER(Type, definition)},
    {"arguments", ATTRIBUTE_TYPES, MEMBER(Type, arguments)},
    {"element", ATTRIBUTE_TYPE, MEMBER(Type, element)},
    {"element_code", ATTRIBUTE_NUMBER, MEMBER(Type, element_code)},
    {"rank", ATTRIBUTE_NUMBER, MEMBER(Type, rank)},
    {"depth", ATTRIBUTE_NUMBER, MEMBER(Type, depth)},
    {"attributes", ATTRIBUTE_NUMBER, MEMBER(Type, attributes)},
    {"has_references", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_HAS_REFERENCES},
    {"has_finalizer", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_HAS_FINALIZER},
    {"critical_finalizer", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_HAS_CRITICAL_FINALIZER},
    {"enum", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_IS_ENUM},
    {"flags_enum", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_IS_FLAGS_ENUM},
    {"nullable", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_IS_NULLABLE},
    {"byref_like", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_IS_BYREF_LIKE},
    {"delegate", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_IS_DELEGATE},
    {"sealed", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_IS_SEALED},
    {"abstract", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_IS_ABSTRACT},
    {"open", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_IS_OPEN},
    {"variant", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_IS_VARIANT},
    {"long_map", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_HAS_LONG_MAP},
    {"constructed", ATTRIBUTE_BOOL, USE(is_constructed)},
    {"blittable", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_IS_BLITTABLE},
    {"dynamic_castable", ATTRIBUTE_FLAG, MEMBER(Type, flags), .mask = TYPE_IS_DYNAMIC_CASTABLE},
    {"has_hierarchy", ATTRIBUTE_BOOL, MEMBER(Type, has_hierarchy)},
    {"base", ATTRIBUTE_TYPE, MEMBER(Type, base)},
    {"implements", ATTRIBUTE_TYPES, MEMBER(Type, interfaces)},
    {"has_layout", ATTRIBUTE_BOOL, MEMBER(Type, has_layout)},
    {"overlap", ATTRIBUTE_BOOL, MEMBER(Type, has_overlap)},
    {"flat", ATTRIBUTE_BOOL, MEMBER(Type, is_flat)},
    {"size", ATTRIBUTE_NUMBER, MEMBER(Type, size)},
    {"align", ATTRIBUTE_NUMBER, MEMBER(Type, alignment)},
    {"instance_size", ATTRIBUTE_NUMBER, MEMBER(Type, instance_size)},
    {"fields_end", ATTRIBUTE_NUMBER, MEMBER(Type, fields_end)},
    {"references", ATTRIBUTE_NUMBERS, MEMBER(Type, reference_offsets)},
    {"disguise", ATTRIBUTE_BOOL, USE(is_disguise)},
    {"kept", ATTRIBUTE_BOOL, USE(is_kept)},
    {"initialization", ATTRIBUTE_CHOICE, STARTUP(initialization), .choices = initialization_names},
    {"static_constructor", ATTRIBUTE_METHOD, STARTUP(constructor)},
    {"initializer", ATTRIBUTE_DATA, STARTUP(initializer)},
    {0},
};

const Attribute field_attributes[] = {
    {"name", ATTRIBUTE_TEXT, MEMBER(Field, name)},
    {"offset", ATTRIBUTE_NUMBER, MEMBER(Field, offset)},
    {"static", ATTRIBUTE_BOOL, MEMBER(Field, is_static)},
    {"thread_static", ATTRIBUTE_BOOL, MEMBER(Field, is_thread_static)},
    {"read_only", ATTRIBUTE_BOOL, MEMBER(Field, is_read_only)},
    {"data", ATTRIBUTE_DATA, MEMBER(Field, data)},
    {0},
};

const Attribute method_attributes[] = {
    {"name", ATTRIBUTE_TEXT, MEMBER(Method, name)},
    {"role", ATTRIBUTE_TEXT, MEMBER(Method, role)},
    {"owner", ATTRIBUTE_TYPE, MEMBER(Method, owner)},
    {"arguments", ATTRIBUTE_TYPES, MEMBER(Method, arguments)},
    {"parameters", ATTRIBUTE_TYPES, MEMBER(Method, parameters)},
    {"result", ATTRIBUTE_TYPE, MEMBER(Method, result)},
    {"static", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_IS_STATIC},
    {"no_inlining", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_NO_INLINING},
    {"aggressive_inlining", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_AGGRESSIVE_INLINING},
    {"library", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_FRAMEWORK_FLAGS},
    {"hidden", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_IS_HIDDEN},
    {"never_returns", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_NEVER_RETURNS},
    {"pure", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_IS_PURE},
    {"reached", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_IS_REACHED},
    {"late", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_IS_LATE},
    {"runs", ATTRIBUTE_NUMBER, MEMBER(Method, runs)},
    {"measured", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_IS_MEASURED},
    {"hot", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_IS_HOT},
    {"unused", ATTRIBUTE_FLAG, MEMBER(Method, flags), .mask = METHOD_IS_UNUSED},
    {"native", ATTRIBUTE_TEXT, MEMBER(Method, native_symbol)},
    {"export", ATTRIBUTE_TEXT, MEMBER(Method, export_symbol)},
    {"trace_type", ATTRIBUTE_TEXT, MEMBER(Method, trace_type)},
    {"trace_name", ATTRIBUTE_TEXT, MEMBER(Method, trace_name)},
    {"trace_assembly", ATTRIBUTE_TEXT, MEMBER(Method, trace_assembly)},
    {0},
};

const Attribute data_attributes[] = {
    {"name", ATTRIBUTE_TEXT, MEMBER(Data, name)},
    {"size", ATTRIBUTE_NUMBER, MEMBER(Data, size)},
    {"align", ATTRIBUTE_NUMBER, MEMBER(Data, alignment)},
    {"type", ATTRIBUTE_TYPE, MEMBER(Data, type)},
    {"field", ATTRIBUTE_FIELD, MEMBER(Data, field)},
    {"constant", ATTRIBUTE_BOOL, MEMBER(Data, is_constant)},
    {"root", ATTRIBUTE_BOOL, MEMBER(Data, is_root)},
    {"reached", ATTRIBUTE_BOOL, MEMBER(Data, is_reached)},
    {0},
};
