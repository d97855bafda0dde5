/* Whatever an ordinary user can send to qmaster: a message's type in one byte, and then its body. Jobs run on simulated
 * hosts, and stay from one input to the next. */
#include "inner_master.h"

#include "../../source/daemons/qmaster/actions.h"

#define MOST_JOBS 20
#define SCRIPT "true\n"

static void put(struct master *master, enum kind kind, const char *const *pairs)
{
    void *object = object_new(kinds[kind].type);
    struct error err;
    for (; *pairs; pairs += 2)
        REQUIRE((kind == KIND_QUEUE ? queue_set(object, pairs[0], pairs[1], &err)
                                    : object_set(kinds[kind].type, object, pairs[0], pairs[1], &err)) == 0);
    catalog_put(&master->catalog, kind, object);
}

static void set_up(struct master *master)
{
    struct error err;
    inner_master_open(master);
    put(master, KIND_SUBMIT_HOST, (const char *[]){ "name", "master", NULL });
    put(master, KIND_HOST, (const char *[]){ "hostname", "node1", NULL });
    put(master, KIND_HOST, (const char *[]){ "hostname", "node2", NULL });
    put(master, KIND_PE, (const char *[]){ "pe_name", "mpi", "slots", "99", "control_slaves", "TRUE", NULL });
    put(master, KIND_USERSET, (const char *[]){ "name", "arusers", "entries", "alice", NULL });
    put(master, KIND_QUEUE,
        (const char *[]){ "qname", "all.q", "hostlist", "node1 node2", "slots", "4", "pe_list", "mpi", NULL });
    struct config_text *global =
        object_copy(kinds[KIND_CONFIG].type, catalog_find(&master->catalog, KIND_CONFIG, GLOBAL));
    pairs_set(&global->entries, "qmaster_params", "SIMULATE_EXECDS=true");
    pairs_set(&global->entries, "max_advance_reservations", "5");
    catalog_put(&master->catalog, KIND_CONFIG, global);
    REQUIRE(load(master, &err) == 0);
    inner_master_mute(master);
}

static void settle(struct master *master, int client)
{
    char ignored[64 * KIB];
    for (int turn = 0; turn < 3; turn++) {
        event_base_loop(master->loop, EVLOOP_NONBLOCK | EVLOOP_ONCE);
        worker_finish(master->store->worker);
        while (client >= 0 && recv(client, ignored, sizeof ignored, 0) > 0)
            continue;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct master master;
    static const struct identity alice = { 2001, 2001, "alice", "alice", "master" };
    AUTO(buf_free) struct buf frame = { 0 };
    int ends[2];
    if (size == 0)
        return 0;
    if (!master.store)
        set_up(&master);
    uint32_t sizes[] = { htobe32(WIRE_VERSION << 16 | *data), htobe32((uint32_t)size - 1), htobe32(strlen(SCRIPT)) };
    buf_append(&frame, sizes, sizeof sizes);
    buf_append(&frame, data + 1, size - 1);
    buf_puts(&frame, SCRIPT);

    signal(SIGPIPE, SIG_IGN);
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    REQUIRE(fd_write_all(ends[0], frame.data, frame.size) == 0);
    peer_accept_client(&master, stream_from_socket(master.loop, ends[1]), &alice);
    settle(&master, ends[0]);
    close(ends[0]);
    office_tick(&master);
    uint32_t id = 0;
    if (master.jobs.count > MOST_JOBS) {
        job_delete(&master, idmap_next(&master.jobs, &id), "the fuzzer", "there are too many");
        master.last_job %= 2 * MOST_JOBS; /* so that small numbers name jobs */
    }
    settle(&master, -1);
    return 0;
}
