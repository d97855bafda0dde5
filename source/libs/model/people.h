/* Usersets, projects and users; and the identity of whoever asks. */
#pragma once

#include "model/access.h"

#define DEFAULT_DEPARTMENT "defaultdepartment"

struct userset {
    char *name;
    struct strv types;   /* ACL, DEPT or both */
    struct strv entries; /* users and @groups */
    uint32_t fshare, oticket;
    struct buf unknown;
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
    struct strv groups; /* the supplementary ones */
};
DECLARE_OBJECT(identity)

bool userset_contains(const struct userset *userset, const struct identity *who);
