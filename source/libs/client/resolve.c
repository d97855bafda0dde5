#include "client/resolve.h"

#include "client/aliases.h"
#include "client/flags.h"
#include "client/session.h"

#include <arpa/inet.h>
#include <netdb.h>

struct settings {
    bool name, cell_name, all;
    struct strv operands;
};

static int add_operand(const char *word, void *settings, UNUSED struct error *err)
{
    strv_push(&((struct settings *)settings)->operands, word);
    return 0;
}

/* These calls, unlike getaddrinfo(), tell the aliases. */
static const struct hostent *look_up(enum lookup lookup, const char *key, struct error *err)
{
    const struct hostent *entry = NULL;
    int family = strchr(key, ':') ? AF_INET6 : AF_INET;
    struct in6_addr address;
    if (lookup != LOOKUP_ADDRESS) {
        entry = gethostbyname2(key, AF_INET);
        entry = entry ? entry : gethostbyname2(key, AF_INET6);
    } else if (inet_pton(family, key, &address) == 1) {
        entry = gethostbyaddr(&address, family == AF_INET ? sizeof(struct in_addr) : sizeof address, family);
    } else {
        error_format(err, 1, "error resolving ip \"%s\": this is not an IP address", key);
        return NULL;
    }
    if (!entry)
        error_format(err, 1, "error resolving %s \"%s\": %s", lookup == LOOKUP_ADDRESS ? "ip" : "host", key,
                     hstrerror(h_errno));
    return entry;
}

static void print_entry(const struct hostent *entry, const char *label)
{
    char address[INET6_ADDRSTRLEN];
    printf("Hostname: %s\n", entry->h_name);
    if (label)
        printf("SGE name: %s\n", label);
    printf("Aliases:");
    for (char **alias = entry->h_aliases; *alias; alias++)
        printf(" %s", *alias);
    printf("\nHost Address(es):");
    for (char **at = entry->h_addr_list; *at; at++)
        if (inet_ntop(entry->h_addrtype, *at, address, sizeof address))
            printf(" %s", address);
    putchar('\n');
}

static int run(struct session *session, enum lookup lookup, const struct settings *settings, struct error *err)
{
    char own[HOST_NAME_MAX + 1] = "";
    bool needs_cell = settings->cell_name || settings->all, short_form = settings->name || settings->cell_name;
    if (settings->operands.count != (lookup != LOOKUP_SELF) || settings->name + settings->cell_name + settings->all > 1)
        return error_set(err, -EINVAL, "error: wrong arguments; see %s -help", program_invocation_short_name);
    if (lookup == LOOKUP_SELF && gethostname(own, sizeof own - 1) < 0)
        return error_errno(err, "error: cannot get the host name");
    if (needs_cell && session_open(session, err) < 0)
        return -EIO;
    const char *name = lookup == LOOKUP_SELF ? own : settings->operands.items[0];
    const struct hostent *entry = NULL;
    /* A host goes by the name that it gives itself, whatever a resolver says. */
    if ((lookup != LOOKUP_SELF || !short_form) && !(entry = look_up(lookup, name, err)))
        return -ENOENT;
    name = lookup == LOOKUP_SELF ? name : entry->h_name;
    AUTO(freep) char *label = needs_cell ? host_find(&session->cell, name) : NULL;
    if (short_form)
        puts(text_or(label, name));
    else
        print_entry(entry, label);
    return 0;
}

int resolve_main(enum lookup lookup, char **argv)
{
    static const struct flag flags[] = {
        { "-all", NULL, flag_set, offsetof(struct settings, all), "also print the name that the cluster uses" },
        { "-aname", NULL, flag_set, offsetof(struct settings, cell_name), "print only the name that the cluster uses" },
        { "-name", NULL, flag_set, offsetof(struct settings, name), "print only the name" },
    };
    const struct command command = { program_invocation_short_name, (const char *[]){ NULL, "name", "address" }[lookup],
                                     flags, ARRAY_SIZE(flags), add_operand };
    struct settings settings = { 0 };
    struct session session = { 0 };
    struct error err;
    int rc = flags_parse(&command, argv + 1, &settings, &err) < 0 ? -EINVAL : run(&session, lookup, &settings, &err);
    strv_free(&settings.operands);
    return command_finish(&session, rc, &err);
}
