/* What a shepherd reads and writes in the run's directory and in its mark. */
#pragma once

#include "shepherd.h"

/* Fills in the launch and its parts, and how far any earlier shepherd has come. */
int records_read(struct shepherd *shepherd, bool rebooted, struct error *err);
/* Makes the job's spec that of a further command in it: the same, but for what qrsh -inherit or -attach gave. */
int records_read_command(struct job_spec *spec, const struct buf *packed, struct error *err);
/* These write a file in the directory. */
int records_write(const struct shepherd *shepherd, const char *name, const char *data, size_t size);
int records_write_pid(const struct shepherd *shepherd, const char *name, pid_t pid, struct error *err);

int records_write_progress(const struct shepherd *shepherd, struct error *err);
int records_write_result(const struct shepherd *shepherd);
