/* loadcheck: the load values that sge_execd would report for this host. */
#include "client/flags.h"
#include "client/session.h"
#include "topology/load.h"

#define CPU_SAMPLE_USEC 200000

struct settings {
    bool cores, whole_numbers;
    char *only;
};

static int print_cores(const struct topology *topology)
{
    AUTO(freep) char *description = topology_describe(topology, &(struct ids){ 0 });
    printf("Number of sockets:\t\t%u\nNumber of cores:\t\t%u\nNumber of threads:\t\t%u\nTopology:\t\t\t%s\n",
           topology->socket_count, topology->core_count, topology->thread_count, description);
    for (const struct core *core = topology->cores; core < topology->cores + topology->core_count; core++) {
        printf("Internal processor ids for socket %5u core %5u:", core->socket, core->number);
        for (uint32_t i = 0; i < core->cpus.count; i++)
            printf("%s %6u", i ? "," : "", core->cpus.items[i]);
        putchar('\n');
    }
    return 0;
}

static void print_value(const char *name, const char *value, bool whole_numbers)
{
    char *unit;
    double number = strtod(value, &unit);
    printf("%-15s ", name);
    if (text_after(name, "load_"))
        printf("%.2f\n", number);
    else if (streq(name, "cpu"))
        printf("%.1f%%\n", number);
    else if (whole_numbers && streq(unit, "M"))
        printf("%.0f\n", number);
    else
        puts(value);
}

static int print_load(const struct topology *topology, const struct settings *settings, struct error *err)
{
    AUTO(strv_free) struct strv names = { 0 }, load = { 0 };
    struct sensor sensor = { 0 };
    strv_split(&names,
               text_or(settings->only,
                       "arch num_proc m_socket m_core m_thread m_topology load_short load_medium load_long mem_free "
                       "swap_free virtual_free mem_total swap_total virtual_total mem_used swap_used virtual_used cpu"),
               " ");
    sensor_read(&sensor, topology, &load);
    if (strv_contains(&names, "cpu")) { /* it is measured between two readings */
        usleep(CPU_SAMPLE_USEC);
        strv_free(&load);
        sensor_read(&sensor, topology, &load);
    }
    EACH (char, name, &names) {
        if (pairs_get(&load, name))
            print_value(name, pairs_get(&load, name), settings->whole_numbers);
        else if (settings->only)
            return error_set(err, -ENOENT, "error: there is no load value \"%s\"", name);
    }
    return 0;
}

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-cb", NULL, flag_set, offsetof(struct settings, cores),
          "show the sockets and cores that jobs are bound to" },
        { "-int", NULL, flag_set, offsetof(struct settings, whole_numbers), "print sizes as whole MiB, with no unit" },
        { "-loadval", "name", flag_text, offsetof(struct settings, only), "print only this value" },
    };
    static const struct command command = { "loadcheck", NULL, flags, ARRAY_SIZE(flags) };
    AUTO(topology_free) struct topology topology = { 0 };
    struct settings settings = { 0 };
    struct error err;
    int rc = flags_parse(&command, argv + 1, &settings, &err);
    if (rc == 0 && (rc = topology_load(&topology, &err)) == 0)
        rc = settings.cores ? print_cores(&topology) : print_load(&topology, &settings, &err);
    free(settings.only);
    return command_finish(&(struct session){ 0 }, rc, &err);
}
