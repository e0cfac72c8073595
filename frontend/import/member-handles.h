// Imports the code that takes a handle to a method or a field.
#pragma once

#include "frontend/import/importer.h"

// `ldtoken` of a method, and of a field.
void import_method_handle(Builder *builder, Assembly *assembly, Token token, Scope scope);
void import_field_handle(Builder *builder, const Field *field);

// Pushes what this method of the stubs makes of the member: one of Pencil.LateMembers in an open program, and otherwise
// of Pencil.NamedMembers.
void push_member_handle(Builder *builder, NamedMember member, const char *stub_name);
