/* The tables and public views of format version 1. docs/index-format.md explains them. */
#pragma once

#include "store/database.h"

#define APPLICATION_ID 0x46454E58 /* "FENX" */
#define FORMAT_VERSION 1
#define PAGE_SIZE_BYTES 4096

/* Both tables end in these; bulk.c writes them in this order. */
#define OCCURRENCE_COLUMNS "source, line, cut, tail, label, step, game, ply"

/* For an empty database. */
bool schema_create(database *db);
