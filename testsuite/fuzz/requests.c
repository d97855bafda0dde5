/* Whatever an ordinary user can send to qmaster: a message's type in one byte, and then its body. Jobs run on simulated
 * hosts, and stay from one input to the next. */
#include "inner_master.h"

#include "model/host.h"
#include "model/queue.h"

#define MOST_JOBS 20
#define SCRIPT "true\n"

static const struct identity root = { 0, 0, "root", "root", "master" };

static void put(struct master *master, enum kind kind, const char *const *pairs)
{
    void *object = object_new(kinds[kind].type);
    struct error err;
    for (; *pairs; pairs += 2)
        REQUIRE((kind == KIND_QUEUE ? queue_set(object, pairs[0], pairs[1], &err)
                                    : object_set(kinds[kind].type, object, pairs[0], pairs[1], &err)) == 0);
    REQUIRE(core_put_object(master->core, (struct caller){ &root }, kind,
                            catalog_find(core_catalog(master->core), kind, object_name(object)) ? PUT_MODIFY : PUT_ADD,
                            object, &err) == 0);
}

static void set_up(struct master *master)
{
    struct error err;
    inner_master_open(master);
    REQUIRE(load(master, &err) == 0);
    put(master, KIND_SUBMIT_HOST, (const char *[]){ "name", "master", NULL });
    put(master, KIND_HOST, (const char *[]){ "hostname", "node1", NULL });
    put(master, KIND_HOST, (const char *[]){ "hostname", "node2", NULL });
    put(master, KIND_PE, (const char *[]){ "pe_name", "mpi", "slots", "99", "control_slaves", "TRUE", NULL });
    put(master, KIND_USERSET, (const char *[]){ "name", "arusers", "entries", "alice", NULL });
    put(master, KIND_QUEUE,
        (const char *[]){ "qname", "all.q", "hostlist", "node1 node2", "slots", "4", "pe_list", "mpi", NULL });
    struct config_text *global =
        object_copy(kinds[KIND_CONFIG].type, catalog_find(core_catalog(master->core), KIND_CONFIG, GLOBAL));
    pairs_set(&global->entries, "qmaster_params", "SIMULATE_EXECDS=true");
    pairs_set(&global->entries, "max_advance_reservations", "5");
    REQUIRE(core_put_object(master->core, (struct caller){ &root }, KIND_CONFIG, PUT_MODIFY, global, &err) == 0);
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
    uint32_t sizes[] = { htobe32(message_version(*data) << 16 | *data), htobe32((uint32_t)size - 1),
                         htobe32(strlen(SCRIPT)) };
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
    if (core_totals(master.core).jobs > MOST_JOBS) {
        AUTO(action_clear) struct action deletion = { VERB_DELETE, .force = true };
        strv_push(&deletion.users, "*");
        core_act(master.core, (struct caller){ &root }, &deletion);
        while (core_work(master.core))
            continue;
        core_restore_finish(master.core, 0); /* so that small numbers name jobs */
    }
    settle(&master, -1);
    return 0;
}
