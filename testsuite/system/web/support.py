"""A client of sge_webd that holds each reply of the API against the served description, and ways to report."""

import contextlib
import functools
import http.client
import json
import subprocess
import sys
import time
import traceback

from description import Description

API, PORT = "/api/v1/", 9464
faults = []


def note(text):
    lines = [str(frame.lineno) for frame in traceback.extract_stack() if frame.filename == sys.argv[0]]
    faults.append(f"line {'>'.join(lines)}: {text}"[:1000])


def same(got, expected, about=""):
    if got != expected:
        note(f"{about} got {got!r:.450}, not {expected!r:.450}")


def holds(condition, about=""):
    if not condition:
        note(f"does not hold: {about}")


@contextlib.contextmanager
def step(label):
    """Prints one line if all within it was right, and otherwise all that was wrong."""
    try:
        yield
    except Exception:
        faults.append(traceback.format_exc(limit=-3))
    print(f"{'WRONG' if faults else 'ok'}: {label}", *faults[:20], sep="\n  | ")
    faults.clear()


def until(condition):
    end = time.monotonic() + 40
    while not (result := condition()):
        if time.monotonic() > end:
            raise TimeoutError("gave up")
        time.sleep(0.05)
    return result


def attempt(command):
    return subprocess.run(["bash", "-c", f"source /srv/lab/steps.bash; {command}"], capture_output=True, text=True)


def sh(command):
    """What it prints. It may use the steps of the lab, and must succeed."""
    done = attempt(f"set -e; {command}")
    assert done.returncode == 0 and not done.stdout.startswith("failed: "), (command, done.stdout, done.stderr)
    return done.stdout.strip()


def shown(command):
    return json.loads(sh(f"set -f; {command} -fmt json"))


def without(value, *keys):
    """Without those members, at any depth."""
    if isinstance(value, dict):
        return {key: without(item, *keys) for key, item in value.items() if key not in keys}
    return [without(item, *keys) for item in value] if isinstance(value, list) else value


def pick(value, keys):
    return [value[key] for key in keys.split()]


class Reply:
    def __init__(self, response):
        self.response, self.status, self.headers = response, response.status, response.headers
        self.type = response.headers.get_content_type()

    @functools.cached_property
    def body(self):
        """The rest of it."""
        with self.response:
            return self.response.read()

    @functools.cached_property
    def json(self):
        return json.loads(self.body)

    @property
    def outcome(self):
        """Such as "200" or "404 not_found"."""
        is_error = self.status >= 400 and self.type == "application/json"
        return f"{self.status} {self.json['code']}" if is_error else str(self.status)


class Client:
    def __init__(self, token=None, headers=None, connect=lambda: http.client.HTTPConnection("127.0.0.1", PORT, 40)):
        self.token, self.connect = token, connect
        self.headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})

    def unchecked(self, method, target, body=None, headers=None):
        """A body that is no bytes goes as JSON."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        kind = {} if body is None else {"Content-Type": "application/json"}
        connection = self.connect()
        connection.request(method, target, body, kind | self.headers | (headers or {}))
        reply = Reply(connection.getresponse())
        if connection.sock:
            connection.sock.close()  # the reply holds it open until it is read or dropped
        return reply

    def ask(self, method, path, body=None, headers=None):
        """A path without a leading slash is below the API's."""
        target = path if path.startswith("/") else API + path
        reply = self.unchecked(method, target, body, headers)
        for fault in description().faults(method, target, reply) if target.startswith(API) else []:
            note(f"{method} {target:.100}: {fault}")
        return reply

    def expect(self, outcome, method, path, body=None, headers=None):
        reply = self.ask(method, path, body, headers)
        if reply.outcome != outcome:
            said = reply.json if reply.type == "application/json" else ""
            note(f"{method} {path:.100} {body!r:.100} gave {reply.outcome}, not {outcome}: {said!r:.300}")
        return reply

    def get(self, path):
        return self.expect("200", "GET", path).json

    def submit(self, script, *options, **members):
        return self.expect("201", "POST", "jobs", {"script": script, "options": options, **members}).json["job"]

    def job(self, job):
        return self.get(f"jobs/{job}")["jobs"][0]

    def await_phase(self, job, phase):
        until(lambda: self.job(job)["phase"] == phase)


def client(user, options=""):
    return Client(sh(f"as_user {user} qmon -token {options}"))


@functools.cache
def description():
    return Description(Client(sh("qmon -token -name description")).unchecked("GET", API + "openapi.json").json)


def all_tried(tag):
    with step(f"each operation with the tag {tag} has succeeded"):
        tags = {tag for _, _, operation in description().operations for tag in operation["tags"]}
        same(tags, {"session", "jobs", "control", "output", "cluster", "events"}, "each needs a case:")
        same(description().untried(tag), [])
