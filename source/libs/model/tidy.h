/* The form in which an object is stored, where it depends on other objects. */
#pragma once

#include "model/catalog.h"

void object_tidy(const struct catalog *catalog, enum kind kind, void *object);
/* Replaces the shortcuts among the names, so that a resource has one entry. */
void resources_spell_out(const struct catalog *catalog, struct strv *pairs);
