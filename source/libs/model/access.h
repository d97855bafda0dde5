/* Who may use a queue, a host, a parallel environment, a project or the cluster. */
#pragma once

#include "model/codecs.h"
#include "model/kind.h"

struct access {
    struct strv user_lists, xuser_lists, projects, xprojects;
};

#define USER_LIST_FIELDS(tag, type, codec, initial) \
    FIELD(tag, "user_lists", type, access.user_lists, codec, initial, .refers = KIND_USERSET), \
        FIELD((tag) + 1, "xuser_lists", type, access.xuser_lists, codec, initial, .refers = KIND_USERSET)
#define PROJECT_LIST_FIELDS(tag, type, codec, initial) \
    FIELD(tag, "projects", type, access.projects, codec, initial, .refers = KIND_PROJECT), \
        FIELD((tag) + 1, "xprojects", type, access.xprojects, codec, initial, .refers = KIND_PROJECT)
