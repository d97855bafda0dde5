/* The spool as text; spooltool(8) describes the format. */
#pragma once

#include "spool/spool.h"

/* Calls the reader for each record. */
typedef int dump_source(void *source, spool_reader *reader, void *context, struct error *err);
int dump_write(dump_source *each, void *source, FILE *out, struct error *err);
int spool_dump(struct spool *spool, FILE *out, struct error *err);

/* Reads a dump, and hands it over in batches of a few MiB. Errors name the line. */
typedef int dump_taker(const struct spool_batch *batch, void *context, struct error *err);
int dump_read(FILE *in, dump_taker *take, void *context, struct error *err);
