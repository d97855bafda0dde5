#include "model/binding.h"

#include "base/number.h"
#include "base/text.h"

static const char *const instances[] = { "set", "env", "pe" };

void binding_free(struct binding *binding)
{
    ids_free(&binding->places);
}

static size_t find_instance(const char *word, size_t length)
{
    size_t i = 0;
    while (i < ARRAY_SIZE(instances) && !(strlen(instances[i]) == length && strncmp(word, instances[i], length) == 0))
        i++;
    return i;
}

const char *binding_instance_word(enum binding_instance instance)
{
    return instances[instance];
}

bool binding_is_instance(const char *word)
{
    return find_instance(word, strlen(word)) < ARRAY_SIZE(instances);
}

static bool read_positive(char **rest, uint32_t *ret)
{
    return *rest && parse_u32(strsep(rest, ":"), ret) && *ret > 0;
}

static bool read_places(char *rest, struct ids *places)
{
    for (char *core; (core = strsep(&rest, ":"));) {
        const char *socket = strsep(&core, ",");
        uint32_t numbers[2];
        if (!core || !parse_u32(socket, &numbers[0]) || !parse_u32(core, &numbers[1]))
            return false;
        ids_push(places, numbers[0]);
        ids_push(places, numbers[1]);
    }
    return true;
}

static bool read_strategy(char *rest, struct binding *ret)
{
    const char *name = strsep(&rest, ":");
    ret->step = 1;
    if (streq(name, "explicit")) {
        ret->strategy = BINDING_EXPLICIT;
        return rest && read_places(rest, &ret->places);
    }
    if (streq(name, "striding")) {
        ret->strategy = BINDING_STRIDING;
        if (!read_positive(&rest, &ret->count) || !read_positive(&rest, &ret->step))
            return false;
    } else if (streq(name, "linear") && rest && (streq(rest, "slots") || text_after(rest, "slots:"))) {
        strsep(&rest, ":");
    } else if (!streq(name, "linear") || (rest && *rest && !read_positive(&rest, &ret->count))) {
        return false;
    }
    return read_places(rest && *rest ? rest : NULL, &ret->places) && ret->places.count <= 2;
}

int binding_parse(const char *text, struct binding *ret, struct error *err)
{
    const char *blank = strchr(text, ' ');
    size_t instance = blank ? find_instance(text, (size_t)(blank - text)) : BINDING_SET;
    AUTO(freep) char *strategy = xstrdup(blank ? blank + strspn(blank, " ") : text);
    ret->instance = (enum binding_instance)instance;
    if (instance == ARRAY_SIZE(instances) || !read_strategy(strategy, ret))
        return error_usage(
            err, 7, "binding \"%s\" is none of linear[:N[:S,C]], striding:N:STEP[:S,C] and explicit:S,C[:S,C...]",
            text);
    return 0;
}
