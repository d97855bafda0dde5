#include "observers/clients.h"

int client_enroll(struct peer *peer, const char *name, struct error *err)
{
    struct master *master = peer->master;
    if (peer->shut_down)
        return error_refuse(err, REPLY_WAIT_ENDED, "");
    if (peer->client_id)
        return 0;
    while (master->clients_taken < master->clients.count && master->clients.items[master->clients_taken])
        master->clients_taken++;
    if (master->clients_taken == master->clients.count)
        vec_push(&master->clients, NULL);
    master->clients.items[master->clients_taken] = peer;
    peer->client_id = FIRST_CLIENT_ID + master->clients_taken;
    peer->client_name = name;
    return 0;
}

void client_leave(struct peer *peer)
{
    uint32_t place = peer->client_id - FIRST_CLIENT_ID;
    peer->master->clients.items[place] = NULL;
    peer->master->clients_taken = MIN(peer->master->clients_taken, place);
    peer->client_id = 0;
}

struct peer *client_find(const struct master *master, uint32_t id)
{
    return id >= FIRST_CLIENT_ID && id < clients_end(master) ? master->clients.items[id - FIRST_CLIENT_ID] : NULL;
}

uint32_t clients_end(const struct master *master)
{
    return FIRST_CLIENT_ID + master->clients.count;
}
