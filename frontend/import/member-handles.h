// Imports the code that takes a handle to a method or a field.
#pragma once

#include "frontend/import/importer.h"

// `ldtoken` of a method, and of a field.
void import_method_handle(Builder *builder, Assembly *assembly, Token token, Scope scope);
void import_field_handle(Builder *builder, const Field *field);

// Adds the member to those that the program names, and pushes what this method of Pencil.NamedMembers makes of it.
void push_member_handle(Builder *builder, NamedMember member, const char *stub_name);
