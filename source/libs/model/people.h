/* Usersets, projects and users; and the identity of whoever asks. */
#pragma once

#include "base/map.h"
#include "model/access.h"

#define DEFAULT_DEPARTMENT "defaultdepartment"

struct userset {
    char *name;
    struct strv types;   /* ACL, DEPT or both */
    struct strv entries; /* users and @groups */
    uint32_t fshare, oticket;
    struct buf unknown;
    const struct map *group_ids; /* those of the catalog that it is in */
};
DECLARE_OBJECT(userset)

struct project {
    char *name;
    uint32_t fshare, oticket;
    struct access access;
    struct buf unknown;
};
DECLARE_OBJECT(project)

struct user {
    char *name, *default_project;
    uint32_t fshare, oticket;
    uint32_t delete_time; /* seconds since the epoch; 0 for never */
    struct buf unknown;
};
DECLARE_OBJECT(user)

/* What the kernel says of a client, with the names that its host has for the numbers. */
struct identity {
    uint32_t uid, gid;
    char *user, *group, *host;
    struct strv groups;  /* the supplementary ones */
    struct ids unnamed;  /* its groups for which the host found no name, for now or for good */
    struct ids unlisted; /* what a guest says its groups are, unproved */
    char *home;          /* only within a relay */
};
DECLARE_OBJECT(identity)

enum membership_verdict { MEMBER_NO, MEMBER_YES, MEMBER_UNKNOWN };

/* An unnamed group counts by its number. So it is unknown whether that is a group whose number is not known. */
enum membership_verdict userset_judge(const struct userset *userset, const struct identity *who);
/* The first of those, or NULL. */
const char *userset_unknown_group(const struct userset *userset);
/* For certain: right for a list that admits, and not enough for one that bars. */
bool userset_contains(const struct userset *userset, const struct identity *who);
