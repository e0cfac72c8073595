// The form that a managed value has in native code, by the rules of .NET's marshaller on Linux.
// corlib-stubs/Interop/NativeForms.cs converts between the two, as the descriptions that this writes tell it.
#pragma once

#include "frontend/load/sources.h"

// Columns: name, the class of the stubs that converts it, whether its methods take the type, whether it owns anything.
#define FORM_KINDS(X)                                                                            \
    X(PLAIN, "PlainForm", false, false)                                                          \
    X(PINNED, "", false, false) /* The address of an object's own contents, `count` bytes in. */ \
    X(BOOLEAN, "BooleanForm", false, false)                                                      \
    X(NARROW_CHAR, "NarrowCharForm", false, false)                                               \
    X(DATE, "DateForm", false, false)                                                            \
    X(CURRENCY, "CurrencyForm", false, false)                                                    \
    X(UTF8, "Utf8Form", false, true)                                                             \
    X(UTF16, "Utf16Form", false, true)                                                           \
    X(COUNTED_TEXT, "CountedTextForm", false, true)                                              \
    X(COUNTED_UTF8, "CountedUtf8Form", false, true)                                              \
    X(INLINE_UTF8, "InlineUtf8Form", false, false)                                               \
    X(INLINE_UTF16, "InlineUtf16Form", false, false)                                             \
    X(UTF8_BUILDER, "Utf8BuilderForm", false, true)                                              \
    X(UTF16_BUILDER, "Utf16BuilderForm", false, true)                                            \
    X(FIELDS, "FieldsForm", false, true)                                                         \
    X(REPEATED, "RepeatedForm", false, true) /* An InlineArray struct. */                        \
    X(INLINE_OBJECT, "InlineObjectForm", true, true)                                             \
    X(OBJECT, "ObjectForm", true, true)                                                          \
    X(POINTER_TO_COPY, "PointerToCopyForm", false, true)                                         \
    X(INLINE_ARRAY, "InlineArrayForm", true, true)                                               \
    X(ARRAY, "ArrayForm", false, true)                                                           \
    X(DELEGATE, "DelegateForm", true, false)                                                     \
    X(SAFE_HANDLE, "SafeHandleForm", true, false)                                                \
    X(BORROWED_HANDLE, "BorrowedHandleForm", false, true) /* A SafeHandle, for one call. */      \
    X(CRITICAL_HANDLE, "CriticalHandleForm", true, false)                                        \
    X(HANDLE_REF, "HandleRefForm", false, false)                                                 \
    X(CUSTOM, "CustomForm", true, true)   /* Its methods take the marshaler's type. */           \
    X(FAULTY, "FaultyForm", false, false) /* As a field it takes one byte, and converting it throws. */

#define AS_FORM_KIND(name, converter, is_generic, owns) FORM_##name,
typedef enum FormKind { FORM_KINDS(AS_FORM_KIND) } FormKind;
#undef AS_FORM_KIND

typedef struct Form {
    FormKind kind;
    Type *type;
    Storage storage; // If it is one scalar in native code. Otherwise STRUCT.
    uint32_t size, alignment;
    uint32_t count;          // Of elements or characters.
    int32_t count_parameter; // The parameter whose value adds to an array's count, or -1.
    struct Form *element;    // Of an array or an object; or the first field.
    const char *fault;       // Why the type, or a part of it, has no native form, as a clause. Or null.
    bool is_endless;         // The fault is that the type holds itself.

    // Only for a form with an ICustomMarshaler.
    Type *marshaler; // Null if `assembly` knows none of that name.
    Assembly *assembly;
    const char *marshaler_name, *cookie;

    Data *description; // The form as data for the stubs. Null until a conversion needs it.

    // Only for the form of a field.
    struct Form *next;
    const Field *field;
    uint32_t managed_offset, native_offset;
} Form;

typedef enum FormRole {
    ROLE_LENT,   // An argument that native code gets by value, and may use for that call alone.
    ROLE_COPIED, // Any other argument, or a result.
    ROLE_FIELD,  // Or an element.
} FormRole;

typedef struct FormRules {
    FormRole role;
    bool is_unicode;
    bool is_raw;        // The assembly has disabled the marshaller, so only plain memory passes.
    Cursor marshal_as;  // ECMA-335 II.23.4. Empty if there is none.
    Assembly *assembly; // The one that declares the MarshalAs.
} FormRules;

// Forms live in the front end's arena, and are never null.
Form *form_of(Frontend *frontend, Type *type, FormRules rules);
// As Marshal.StructureToPtr lays out a struct or the fields of a class.
Form *form_of_contents(Frontend *frontend, Type *type);
// The MarshalAs of a Field or Param row.
Cursor marshal_as_of(const Metadata *metadata, Token row);
// Whether Marshal.SizeOf accepts the form. .NET looks for faults only in the type's own fields, and not in those of a
// struct within it.
bool form_is_measurable(const Form *form);
bool form_owns_resources(const Form *form);
// The type argument of the methods that convert the form, or null.
Type *converter_argument(const Form *form);
// A NativeForm of the stubs. `names_fields` adds what Marshal.OffsetOf needs.
Data *describe_form(Frontend *frontend, const Form *form, bool names_fields);
