/* Users, groups and hosts, from the name service. Any thread may ask, and may have to wait.
 * Each fails with -ENOENT for "not found", which is also what most name services say while they are down. */
#pragma once

#include "base/list.h"

int nss_user_name(uid_t uid, char **ret);
int nss_user_ids(const char *name, uid_t *ret_uid, gid_t *ret_gid);
/* By name, or with NULL by id. */
int nss_home(const char *user, uid_t uid, char **ret);
int nss_group_name(gid_t gid, char **ret);
int nss_group_id(const char *name, gid_t *ret);
/* Adds `gid` and the groups that list the user to a sorted set. A service that is down adds nothing. */
void nss_groups_of(const char *user, gid_t gid, struct ids *out);
/* For a name or an address: appends the host's first name, its aliases, and those of its address. */
void nss_host_names(const char *name, struct strv *out);
