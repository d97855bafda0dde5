import concurrent.futures
import contextlib
import http.client
import json
import select
import socket

from support import PORT, all_tried, client, description, holds, note, pick, same, sh, step, until

alice, bob = client("alice"), client("bob")


def events(user, query="", headers=None):
    """Asks at once, and yields each event as it comes."""
    return read_events(user.expect("200", "GET", f"events?{query}", headers=headers).response)


def read_events(lines):
    fields = {}
    for line in lines:
        name, _, value = line.decode().rstrip("\n").partition(": ")
        fields[name] = value
        if line == b"\n" and "data" in fields:
            event = json.loads(fields.pop("data"))
            for fault in description().schema_faults(event, description().schemas["Event"]):
                note(f"{event}: {fault}")
            same([fields["id"], fields["event"]], [str(event["number"]), event["kind"]])
            yield event


def up_to(stream, **members):
    taken = [next(stream)]
    while not members.items() <= taken[-1].items():
        taken.append(next(stream))
    return taken


def opened(text=b"", port=PORT):
    connection = socket.create_connection(("127.0.0.1", port), 40)
    with contextlib.suppress(ConnectionError):
        connection.sendall(text)
    return connection


def request(line, *headers, user=alice):
    return "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {user.token}", *headers,
                        "", ""]).encode()


def answer(text):
    with opened(text) as connection:
        response = http.client.HTTPResponse(connection)
        response.begin()
        return response.status


def is_closed(connection):
    with contextlib.suppress(ConnectionError):
        while select.select([connection], [], [], 0)[0]:
            if not connection.recv(1 << 20):
                break
        else:
            return False
    return True


def trickle():
    """A byte each second, of a request that never ends. It goes on beside the other steps."""
    with opened(b"GET / HTTP/1.1\r\nX-Slow: ", PORT + 1) as connection, contextlib.suppress(ConnectionError):
        for _ in range(60):
            if select.select([connection], [], [], 1)[0]:
                break
            connection.sendall(b"x")
        else:
            return "still open"
    return "closed"


slow_sender = concurrent.futures.ThreadPoolExecutor().submit(trickle)

with step("events tell each job's life in order, with consecutive numbers"):
    stream = events(bob)
    job = alice.submit("exit $((SGE_TASK_ID - 1))", "-h", "-t", "1-2", "-tc", "1")
    sh(f"qrls {job}; await_gone {job}; qmod -d all.q@node2; add_project ocean")
    seen = up_to(stream, object="ocean")
    same([event["number"] - seen[0]["number"] for event in seen], list(range(len(seen))))
    same([pick(event, "kind tasks outcome") for event in seen if event["job"] == job][2:],
         [["task_started", "1", None], ["task_ended", "1", "completed"], ["task_started", "2", None],
          ["task_ended", "2", "failed"], ["job_ended", None, "failed"]])
    same([pick(event, "kind job owner") for event in seen[:2]],
         [["job_submitted", job, "alice"], ["job_changed", job, "alice"]])
    same([pick(event, "kind object") for event in seen[-2:]],
         [["queue_changed", "all.q@node2"], ["config_changed", "ocean"]])

with step("a stream is resumed by number"):
    number = seen[2]["number"]
    for resumed in (events(bob, f"after={number}"), events(bob, headers={"Last-Event-ID": number}),
                    events(bob, "after=1", {"Last-Event-ID": number})):
        same(up_to(resumed, object="ocean"), seen[3:])
    bob.expect("400 bad_request", "GET", "events?after=soon")

with step("it lasts across a crash of qmaster, which uses no number twice and marks the gap"):
    sh("crash_and_restart_qmaster; await all_hosts_report")
    job = alice.submit("true", "-h")
    later = up_to(stream, job=job)
    holds(later[0]["number"] > seen[-1]["number"], later)
    resumed = up_to(events(bob, f"after={number}"), job=job)
    same([resumed[0]["kind"], resumed[-1]], ["gap", later[-1]])
    same(next(events(bob, f"after={later[-1]['number'] + 10 ** 12}"))["kind"], "gap")

with step("it ends with its token"):
    brief = events(client("carol", "-lifetime 2s"))
    sh("bob qmon -revoke all")
    job = alice.submit("true", "-h")
    same([event for event in stream if event["job"] == job], [])
    list(brief)
    bob = client("bob")

with step("a body may have 1 MiB, and the headers 16 KiB"):
    start = json.dumps({"options": ["-h"], "script": "#"})[:-2].encode()
    alice.expect("201", "POST", "jobs", start.ljust((1 << 20) - 2, b"x") + b'"}')
    same(answer(request("POST /api/v1/jobs", f"Content-Length: {(1 << 20) + 1}", "Expect: 100-continue")), 413)
    alice.expect("413 too_large", "POST", "jobs", start.ljust((1 << 20) - 1, b"x") + b'"}')
    alice.expect("200", "GET", "session", headers={"X-Filler": "x" * 15000})
    alice.expect("400 bad_request", "GET", "session", headers={"X-Filler": "x" * 17000})

with step("malformed requests are refused"):
    for text in (b"nonsense\r\n\r\n", b"\xff\x00 / HTTP/1.1\r\n\r\n", request("GET /api/v1/session", "no colon"),
                 request("POST /api/v1/jobs", "Content-Length: -1"), request("GET /api/v1/jobs/1%00"),
                 request("POST /api/v1/jobs", "Transfer-Encoding: chunked") + b"zz\r\n",
                 request("GET /api/v1/jobs?limit"), request("GET /static/../openapi.json")):
        holds(answer(text) in (400, 404, 413), text)
    alice.expect("400 bad_request", "POST", "jobs", b"[" * 100000)

with step("requests beyond those that are served at once wait their turn"):
    with concurrent.futures.ThreadPoolExecutor(100) as pool:
        same(set(pool.map(answer, [request("GET /api/v1/summary")] * 90 + [request("GET /api/v1/reports")] * 10)),
             {200})

with step("too many connections push out the longest idle"):
    idle = [opened(b"GET / HTTP/1.1\r\n" * (i % 2)) for i in range(1100)]
    bob.get("summary")
    until(lambda: is_closed(idle[0]))
    for connection in idle:
        connection.close()

with step("readers that do not read keep nobody waiting, and lose nothing"):
    job = alice.submit("head -c 30000000 /dev/zero", "-q", "all.q@node1")
    alice.await_phase(job, "completed")
    readers = [alice.expect("200", "GET", f"jobs/{job}/output") for _ in range(20)]
    bob.get("summary")
    alice.get("summary")
    holds(int(sh("ps -o rss= -p $(</run/webd.pid)")) < 100000, "sge_webd does not hold what they have not read")
    same(len(readers[0].body), 30000000)
    readers.clear()

with step("a token has 128 streams, and those that are closed count no more"):
    carol = client("carol")
    streams = [carol.expect("200", "GET", "events") for _ in range(128)]
    carol.expect("429 too_many_requests", "GET", "events")
    carol.get("summary")
    bob.expect("200", "GET", "events")
    streams.clear()
    until(lambda: carol.ask("GET", "events").status == 200)

with step("a request that never ends is cut off"):
    same(slow_sender.result(), "closed")

all_tried("events")
