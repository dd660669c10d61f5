/* A hash table from names to indexes. It borrows the names. A zeroed one is empty and ready. */
#pragma once

#include "core/error.h"

typedef struct NameTable {
    struct NameEntry *entries;
    int count, capacity;
} NameTable;

/* The index stored under `name`, or -1. */
int names_find(const NameTable *table, const char *name);
bool names_set(NameTable *table, const char *name, int index, Error *error);
void names_remove(NameTable *table, const char *name);
void names_clear(NameTable *table); /* keeps the room */
void names_free(NameTable *table);
