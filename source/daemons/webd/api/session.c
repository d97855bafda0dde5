/* Signing in and out, and what is served to whoever has. */
#include "api/api.h"
#include "base/file.h"
#include "base/version.h"
#include "client/markup.h"
#include "files.h"

/* Cookies are shared among the ports of a host, and so among its clusters. */
char *cookie_name(const struct cell *cell)
{
    return xasprintf("sge_%.8s", text_or(cell->cluster_id, ""));
}

static void set_cookie(struct call *call, const char *secret, unsigned seconds)
{
    AUTO(freep) char *name = cookie_name(&call->session.cell);
    call_add_header(call, "Set-Cookie", "%s=%s; Path=/; Max-Age=%u; HttpOnly; SameSite=Strict%s", name, secret, seconds,
                    call->is_secure ? "; Secure" : "");
}

int call_sign_in(struct call *call, struct error *err)
{
    if (!call->token.secret)
        return call_fail(call, PROBLEM_UNAUTHORIZED, err, "not signed in");
    call->session.token = &call->token;
    int rc = session_connect(&call->session, err);
    if (rc == -EACCES && call_problem(call) == PROBLEM_REFUSED) { /* by the name service, or for too many connections */
        fflush(call->session.failures);
        return call_fail(call, PROBLEM_UNAVAILABLE, err, "%s", call->refusals);
    }
    return rc;
}

static int put_file(struct call *call, const char *name)
{
    const struct file *file = file_find(name);
    call->type = file_type(file);
    buf_append(&call->out, file->data, file_size(file));
    return 0;
}

/* The page is the same for all, and says itself what is wrong. */
int serve_page(struct call *call, struct error *err)
{
    if (call_sign_in(call, err) < 0)
        call->status = problem_status(call_problem(call));
    return put_file(call, "index.html");
}

static bool keep_token(unsigned type, void *message, void *rows)
{
    if (type == MSG_TOKEN_ROW)
        message_keep(rows, type, message);
    return type != MSG_NOTE;
}

/* The proof goes into the fragment, which only the page sees. */
int serve_sign_in(struct call *call, struct error *err)
{
    static struct vec rows;
    struct token_request request = { TOKEN_REDEEM, .secret = (char *)call_text(call, "code") };
    if (call_master(call, MSG_TOKEN, &request, keep_token, &rows, err) < 0 || rows.count == 0) {
        call->status = problem_status(call_problem(call));
        return put_file(call, "index.html");
    }
    const struct token_row *row = rows.items[0];
    set_cookie(call, row->secret, TOKEN_SESSION_SECONDS);
    call_add_header(call, "Location", "/#proof=%s", row->proof);
    call->status = 303;
    call->type = "text/plain";
    return 0;
}

int serve_sign_out(struct call *call, struct error *err)
{
    if (call_master(call, MSG_TOKEN, &(struct token_request){ TOKEN_SURRENDER }, NULL, NULL, err) < 0)
        return -EIO;
    if (call->session.user->token.kind == TOKEN_SESSION)
        set_cookie(call, "", 0);
    json_open(&call->json, NULL, '{');
    call_put_messages(call, NULL);
    json_close(&call->json, '}');
    return 0;
}

int serve_session(struct call *call, UNUSED struct error *err)
{
    const struct token_row *user = call->session.user;
    struct json_writer *json = &call->json;
    AUTO(freep) char *path = cell_path(&call->session.cell, "cluster_name");
    AUTO(buf_free) struct buf name = { 0 };
    file_read(AT_FDCWD, path, KIB, &name); /* it is only a title */
    json_open(json, NULL, '{');
    json_put_text(json, "user", user->who.user);
    json_put_bool(json, "operator", user->is_operator);
    json_put_bool(json, "manager", user->is_manager);
    json_put_bool(json, "read_only", user->token.read_only);
    json_put_time(json, "expires", user->token.expires_usec);
    json_put_text(json, "cluster", name.size ? text_trim(name.data) : call->session.cell.name);
    json_put_text(json, "master", user->master);
    json_put_text(json, "version", PRODUCT_VERSION);
    json_put_time(json, "time", now_usec());
    json_close(json, '}');
    return 0;
}

int serve_description(struct call *call, UNUSED struct error *err)
{
    return put_file(call, "openapi.json");
}
