/* The history of changes as JSON. */
#pragma once

#include "client/status.h"

/* qmaster has the dates among a job's options as seconds. */
void audit_word_dates(struct audit_entry *entry);
void view_audit_entry(struct json_writer *json, const struct audit_entry *entry);
