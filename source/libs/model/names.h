/* What may be the name of a job, an object, a host or a mail recipient. */
#pragma once

#include "base/list.h"

#define NAME_MOST_BYTES 512

int name_check_job(const char *name, struct error *err);
/* Like a job's name, but it may start with a digit and hold blanks. */
int name_check_account(const char *name, struct error *err);
int name_check_object(const char *name, struct error *err);
int name_check_host(const char *name, struct error *err);
/* Any text may stand for an address, but it must stay on its line of a listing. "ann@" is "ann". */
void mail_addresses_tidy(struct strv *addresses);
/* What the mailer is given. NULL for what a mailer could take for an option, a header, a file or a command. */
char *mail_recipient(const char *address);
/* A valid job name that resembles the last part of a script's path, or of a command's first word. */
char *name_from_command(const char *command, bool binary);

/* The bootstrap file's rules for comparing host names hold for the whole process. */
void host_rules_set(bool ignore_fqdn, const char *default_domain);
/* From now on the alias has the label of `name`. */
void host_alias_add(const char *alias, const char *name);
void host_aliases_forget(void);
bool host_is_in_aliases(const char *label);
/* The one spelling under which the cluster knows a host. No resolver is asked. An @group stays as it is. */
char *host_plain_label(const char *name);
/* The same, unless the program has set a finder: qconf does, for the names in the files that it parses. */
char *host_label(const char *name);
void host_finder_set(char *(*finder)(const char *name));
/* `name` if it is the label with a domain; else the label. For whatever may go to a resolver. */
const char *host_full_name(const char *name, const char *label);
/* Each name in the wildcard expression is read as a label too. */
bool host_matches(const char *pattern, const char *label);
