/* What may be the name of a job, an object, a host or a mail recipient. */
#pragma once

#include "base/core.h"

#define NAME_MOST_BYTES 512

int name_check_job(const char *name, struct error *err);
/* Like a job's name, but it may start with a digit and hold blanks. */
int name_check_account(const char *name, struct error *err);
int name_check_object(const char *name, struct error *err);
int name_check_host(const char *name, struct error *err);
/* Mailers give a meaning to some characters, such as a leading '-', '|' or '/'; these are refused. */
int name_check_mail_address(const char *address, struct error *err);
/* A valid job name that resembles the last part of a script's path, or of a command's first word. */
char *name_from_command(const char *command, bool binary);

/* The bootstrap file's rules for comparing host names hold for the whole process. */
void host_rules_set(bool ignore_fqdn, const char *default_domain);
/* From now on the alias has the label of `name`. */
void host_alias_add(const char *alias, const char *name);
/* The one spelling under which the cluster knows a host. No resolver is asked. An @group stays as it is. */
char *host_label(const char *name);
/* `name` if it is the label with a domain; else the label. For whatever may go to a resolver. */
const char *host_full_name(const char *name, const char *label);
/* Each name in the wildcard expression is read as a label too. */
bool host_matches(const char *pattern, const char *label);
