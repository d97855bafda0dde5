import http.client
import os
import re
import ssl
from pathlib import Path
from urllib.parse import urlsplit

from support import Client, all_tried, attempt, client, description, holds, pick, same, sh, shown, step, until

nobody, alice, bob, root = Client(), client("alice", "-name first"), client("bob"), client("root")
secrets = [alice.token, bob.token, root.token]
CHANGES = [("POST", "jobs", {"script": "true"}), ("POST", "jobs/1/hold", None), ("POST", "jobs/1/release", None),
           ("DELETE", "jobs/1", None), ("POST", "jobs/1/rerun", None),
           ("POST", "hosts/node1/close", {"reason": "x"}), ("POST", "hosts/node1/open", None)]


def link_of(user):
    link = urlsplit(sh(f"as_user {user} qmon -print"))
    secrets.append(link.query.removeprefix("code="))
    return f"{link.path}?{link.query}"


def sign_in(link, through=nobody):
    """The cookie, its attributes, and the proof."""
    reply = through.expect("303", "GET", link)
    cookie, *attributes = reply.headers["Set-Cookie"].split("; ")
    proof = re.fullmatch("/#proof=([0-9a-f]{32,})", reply.headers["Location"])[1]
    secrets.extend([cookie.split("=")[1], proof])
    return cookie, set(attributes), proof


def tokens(user, options=""):
    return {token["name"]: token for token in shown(f"as_user {user} qmon -list {options}")["tokens"]}


def refuses(command, word):
    done = attempt(command)
    holds(done.returncode == 1 and word in done.stderr and not done.stdout, done)


sh("quick_job -h -v WORD=sesame")

with step("without a valid token all is 401"):
    wrong = alice.token[:-1] + ("1" if alice.token.endswith("0") else "0")
    for stranger in nobody, Client(wrong), Client(alice.token[:-1]), Client(headers={"Authorization": "Basic YTpi"}):
        for method, path, operation in description().operations:
            body = {"submitJob": {"script": "true"}, "closeHost": {"reason": "x"}}.get(operation["operationId"])
            stranger.expect("401 unauthorized", method, path.format(job=1, host="node1"), body)
        for path in "/metrics", "/", "/jobs/1", "/sign-in", "/sign-in?code=00":
            same(stranger.ask("GET", path).status, 401, path)
    holds(nobody.ask("GET", "session").headers["WWW-Authenticate"].startswith("Bearer"))

with step("a token says whose it is"):
    session = alice.get("session")
    same(pick(session, "user operator manager read_only cluster master"),
         ["alice", False, False, False, "p6444", "master"])
    same(round((session["expires"] - session["time"]) / 86400), 30)
    same(pick(root.get("session"), "user operator manager"), ["root", True, True])
    same(alice.get("openapi.json")["openapi"], "3.1.0")
    same(alice.ask("GET", "/metrics").status, 200)

with step("a link works once, and is no token"):
    holds(sh("alice qmon -print").startswith("http://127.0.0.1:9464/sign-in?code="))
    link = link_of("alice")
    Client(secrets[-1]).expect("401 unauthorized", "GET", "session")
    same(nobody.ask("GET", f"/sign-in?code={alice.token}").status, 401)
    cookie, attributes, proof = sign_in(link)
    holds({"HttpOnly", "SameSite=Strict", "Path=/"} <= attributes and "Secure" not in attributes, attributes)
    again = nobody.ask("GET", link)
    same([again.status, again.type, again.headers["Set-Cookie"]], [401, "text/html", None])

with step("the cookie reads, and changes only with its proof"):
    browser = Client(headers={"Cookie": f"theme=dark; {cookie}; other=1"})
    session = browser.get("session")
    same([session["user"], round((session["expires"] - session["time"]) / 86400)], ["alice", 7])
    page = browser.expect("200", "GET", "/jobs/1?tab=output")
    holds("default-src 'none'" in page.headers["Content-Security-Policy"])
    other_proof = sign_in(link_of("alice"))[2]
    for method, path, body in CHANGES:
        browser.expect("403 read_only", method, path, body)
        browser.expect("403 read_only", method, path, body, {"X-Proof": other_proof})
    holds(Client(cookie.split("=")[1]).ask("POST", "jobs/1/release").status in (401, 403), "the cookie is no token")
    same(sh("states 1"), "hqw")
    Client(headers={"X-Proof": proof}).expect("401 unauthorized", "GET", "session")
    browser.expect("200", "POST", "jobs/1/hold", headers={"X-Proof": proof})

with step("without the proof it gets neither output nor variables"):
    browser.expect("403 forbidden", "GET", "jobs/1/output")
    browser.expect("409 not_started", "GET", "jobs/1/output", headers={"X-Proof": proof})
    same([b"sesame" in browser.ask("GET", "jobs/1", headers=headers).body for headers in ({}, {"X-Proof": proof})],
         [False, True])

with step("signing out ends that session alone"):
    browser.expect("200", "DELETE", "session")
    browser.expect("401 unauthorized", "GET", "session", headers={"X-Proof": proof})
    alice.get("session")

with step("a read-only token changes nothing, even a manager's"):
    reader = client("root", "-read-only")
    same([reader.get("session")["read_only"], reader.job(1)["can_control"]], [True, False])
    for method, path, body in CHANGES:
        reader.expect("403 read_only", method, path, body)
    same(sh("queued_jobs; states 1; qselect -qs d || true"), "1\nhqw")
    reader.expect("200", "DELETE", "session")
    reader.expect("401 unauthorized", "GET", "session")

with step("without the right it is 403, and a change of rights holds at once"):
    for method, path, body in CHANGES[1:]:
        bob.expect("403 forbidden", method, path, body)
    same(pick(bob.job(1), "can_control is_mine"), [False, False])
    sh("qconf -ao bob")
    same([bob.get("session")["operator"], *pick(bob.job(1), "can_control is_mine")], [True, True, False])
    bob.expect("200", "POST", "hosts/node1/close", {"reason": "x"})
    bob.expect("200", "POST", "jobs/1/hold")
    sh("qconf -do bob")
    bob.expect("403 forbidden", "POST", "hosts/node1/open")
    same(sh("qselect -qs d"), "all.q@node1")

with step("a token ends with its lifetime"):
    brief = client("alice", "-lifetime 1s -name brief")
    until(lambda: brief.ask("GET", "session").status == 401)
    holds("brief" not in tokens("alice"))
    for lifetime in "0", "-5d", "soon":
        refuses(f"alice qmon -token -lifetime {lifetime}", "lifetime")

with step("tokens are listed and revoked by their owner or a manager"):
    second, third = client("alice", "-name second -read-only"), client("alice", "-name third")
    own = tokens("alice")
    same(pick(own["second"], "user read_only expires"), ["alice", True, second.get("session")["expires"]])
    holds(second.token not in sh("alice qmon -list; alice qmon -list -fmt json"))
    holds("second" not in attempt("bob qmon -list; bob qmon -list -u alice; bob qmon -list -u '*'").stdout)
    same(attempt(f"bob qmon -revoke {own['second']['id']}").returncode, 1)
    sh("bob qmon -revoke all")
    same([user.ask("GET", "session").status for user in (bob, second)], [401, 200])
    sh(f"alice qmon -revoke {own['second']['id']}")
    sh(f"qmon -revoke {tokens('root', '-u alice')['third']['id']}")
    same([user.ask("GET", "session").status for user in (second, third, alice)], [401, 401, 200])

with step("all that outlasts a crash of qmaster, and sge_webd answers meanwhile"):
    spare_link = link_of("carol")
    sh("kill_on master qmaster")
    alice.expect("503 no_master", "GET", "session")
    same([alice.ask("GET", path).status for path in ("/", "/metrics")], [503, 503])
    sh("start_qmaster")
    same([user.ask("GET", "session").status for user in (alice, bob, second, browser)], [200, 401, 401, 401])
    same(nobody.ask("GET", link).status, 401)
    sign_in(spare_link)
    until(lambda: attempt("alice qmon -print").returncode == 0)

with step("no secret is in the cell or in a log"):
    files = [path for path in Path("/srv/sge/default").rglob("*") if path.is_file()] + [Path("/srv/lab/webd.log")]
    kept = b"".join(path.read_bytes() for path in files)
    holds(b"first" in kept, "the names of tokens are there")
    for digits in (re.search("[0-9a-f]{32,}", secret)[0] for secret in secrets):
        holds(digits.encode() not in kept and bytes.fromhex(digits[-32:]) not in kept, digits)

with step("sge_webd serves as nobody, and without the cluster's key"):
    process = Path("/proc", Path("/run/webd.pid").read_text().strip())
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    same({*status["Uid"].split(), *status["Gid"].split(), *status["Groups"].split()}, {"65534"})
    same(int(status["CapPrm"], 16), 0)
    same([path for path in map(os.readlink, (process / "fd").iterdir()) if path.startswith("/srv/sge")], [])

with step("an ordinary user's sge_webd serves, and does not get into the links"):
    sh("bob sge_webd -listen 127.0.0.1:9465 -log /srv/home/bob/log")
    Client(alice.token, connect=lambda: http.client.HTTPConnection("127.0.0.1", 9465)).get("session")
    until(lambda: "manager" in Path("/srv/home/bob/log").read_text())
    holds(":9464/" in sh("alice qmon -print"))

with step("any other address than loopback needs a certificate"):
    for address in "192.0.2.1:9466", "0.0.0.0:9466", "[::]:9466":
        refuses(f"sge_webd -listen '{address}'", "-cert")
    refuses("sge_webd -listen 192.0.2.1:9466 -cert /srv/lab/web.crt -key /srv/lab/none", "/srv/lab/none")
    refuses("sge_webd", "9464")
    sh("pid=$(</run/webd.pid); kill $pid; await \"has_ended $pid\"")
    sh("sge_webd -listen 192.0.2.1:9466 -cert /srv/lab/web.crt -key /srv/lab/web.key -url https://master:9466")
    until(lambda: attempt("alice qmon -print").stdout.startswith("https://master:9466/sign-in?"))
    trust = ssl.create_default_context(cafile="/srv/lab/web.crt")
    secure = Client(connect=lambda: http.client.HTTPSConnection("master", 9466, context=trust))
    cookie, attributes, _ = sign_in(link_of("carol"), secure)
    holds("Secure" in attributes, attributes)
    for _ in range(50):
        same(secure.expect("200", "GET", "session", headers={"Cookie": cookie}).json["user"], "carol")

all_tried("session")
