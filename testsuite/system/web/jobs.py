import collections
import itertools
import json
import re
from urllib.parse import urlencode

from support import all_tried, client, holds, pick, same, sh, shown, step, until, without

alice = client("alice")
ACTIVE, ENDED = ["pending", "held", "error", "running", "suspended"], ["completed", "failed"]
GROUPS = {"active": ACTIVE, "ended": ENDED, "all": ACTIVE + ENDED}
PROJECTS = {1: "ocean", 3: "ocean"}
until(lambda: all(row["priority"] for row in shown("qstat -u *")["jobs"] if row["state"] == "qw"))
live, ended = shown("qstat -u *")["jobs"], shown("qstat -u * -s f")["jobs"]
jobs = {job: [row for row in live + ended if row["job"] == job] for job in range(1, 17)}


def phase(row):
    if row in ended:
        return "completed" if row["state"] == "completed" else "failed"
    return {"qw": "pending", "hqw": "held", "Eqw": "error", "r": "running", "s": "suspended"}[row["state"]]


def task_count(row):
    spans = re.findall(r"(\d+)(?:-(\d+))?(?::(\d+))?", row["tasks"] or "1")
    return sum(len(range(int(first), int(last or first) + 1, int(stride or 1))) for first, last, stride in spans)


def matches(job, user=None, state="active", search=None, project=None, host=None, queue=None):
    rows = [row for row in jobs[job] if row in live] or jobs[job]
    name, owner, grants = rows[0]["name"], rows[0]["owner"], [grant for row in rows for grant in row["grants"]]
    states = {one for word in state.split(",") for one in GROUPS.get(word, [word])}
    phases = set(map(phase, rows))
    return all([states & ({"failed"} if "failed" in phases else phases),
                not user or owner in user.replace("$user", "alice").split(","),
                not search or search.lower() in name.lower() or search.lower() in (owner, str(job)),
                not project or PROJECTS.get(job) == project,
                not host or host in [grant["host"] for grant in grants] or {row.get("host") for row in rows} == {host},
                not queue or queue in [grant["queue"] for grant in grants]])


def numbers(rows):
    return [job for job, _ in itertools.groupby(row["job"] for row in rows)]


def pages(path):
    while path:
        page = alice.get(path)
        yield page
        path = page["next"]


def listed(query):
    return [row for page in pages(f"jobs?{query}") for row in page["jobs"]]


def canonical(rows):
    return sorted(json.dumps(row, sort_keys=True) for row in without(rows, "priority"))


with step("rows are those of qstat and qstat -s f"):
    same(canonical(listed("")), canonical(live))
    same(canonical(listed("state=all")), canonical(live + ended))
    same(numbers(listed("state=all")), list(jobs))

with step("filters, alone and together"):
    values = {"user": ["alice", "$user,carol", "nobody"], "state": [*ACTIVE, *ENDED, *GROUPS, "held,failed"],
              "search": ["SIM", "Bob", "12", "*", "a b&c"], "project": ["ocean"], "host": ["node1", "node2"],
              "queue": ["all.q", "side.q"]}
    singles = [{key: value} for key in values for value in values[key]]
    for query in singles + [a | b for a, b in itertools.combinations(singles, 2) if a.keys() != b.keys()]:
        if query.get("state") in (*ENDED, "ended") and query.keys() & {"project", "queue"}:
            alice.expect("400 bad_request", "GET", f"jobs?{urlencode(query)}")
            continue
        page = alice.get(f"jobs?fold=true&{urlencode(query)}")
        expected = [job for job in jobs if matches(job, **query)]
        same((numbers(page["jobs"]), page["total"], page["next"]), (expected, len(expected), None), query)

with step("each order, on one page and on many"):
    for key, sign, mine_first in itertools.product("job name owner state priority".split(), ("", "-"), (False, True)):
        query = f"state=all&fold=true&sort={sign}{key}&mine_first={str(mine_first).lower()}"
        rows = listed(query)
        same(sorted(numbers(rows)), list(jobs), query)
        same(numbers(listed(query + "&limit=5")), numbers(rows), query)
        parts = [list(part) for _, part in itertools.groupby(rows, lambda row: mine_first and row["owner"] == "alice")]
        holds(not mine_first or len(parts) == 2 and rows[0]["owner"] == "alice", query)
        for part in parts:
            if key == "state":
                phases = [phase for phase, _ in itertools.groupby(row["phase"] for row in part)]
                same(len(phases), len(set(phases)), query)
            else:
                keys = [row[key] for row in part]
                same(keys, sorted(keys, reverse=bool(sign)), query)

with step("limit, offset and total count jobs, and next keeps the filters"):
    same([(numbers(page["jobs"]), page["total"]) for page in pages("jobs?user=bob,carol&state=all&limit=4")],
         [([2, 4, 5, 7], 9), ([8, 10, 12, 14], 9), ([16], 9)])
    same([numbers(page["jobs"]) for page in pages("jobs?search=later&limit=2")], [[9, 11], [13, 15]])
    same(alice.get("jobs?offset=1&limit=1")["jobs"], listed("search=sweep"))
    same(alice.get("jobs?offset=500"), {"jobs": [], "total": 13, "next": None})
    same(numbers(listed("after=5&limit=3")), list(range(9, 17)))
    same(numbers(listed("after=9&sort=-job&limit=3")), [5, 4, 3, 2, 1])

with step("a folded row sums up its job"):
    folded = {row["job"]: row for row in listed("state=all&fold=true")}
    for job, rows in jobs.items():
        counts = collections.Counter(phase(row) for row in rows for _ in range(task_count(row)))
        same(folded[job]["progress"], {name: counts[name] for name in GROUPS["all"]}, job)
        holds(folded[job]["phase"] in counts and folded[job]["submission_time"], folded[job])
    same([*pick(folded[2], "phase grants"), task_count(folded[2])], ["running", [], 9])
    same([folded[7]["phase"], folded[1]["grants"]], ["failed", jobs[1][0]["grants"]])

with step("one job has what qstat -why, -j and -s f show"):
    for job in range(1, 11):
        whole = alice.job(job)
        same(pick(whole, "phase progress state"), pick(folded[job], "phase progress state"), job)
        same(canonical(without(whole["rows"], "elapsed", "limit")), canonical([r for r in live if r["job"] == job]))
        same(canonical(whole["ends"]), canonical([row for row in ended if row["job"] == job]))
        same([whole["is_mine"], whole["can_control"]], [whole["owner"] == "alice"] * 2)
        for details in without(shown(f"qstat -why {job}")["jobs"], "usage", "rank") if whole["rows"] else []:
            same(without({key: whole[key] for key in details}, "usage"), details)
    same([alice.job(1)["rows"][0]["limit"], alice.job(6)["command"]], [600, "true"])

with step("only the owner and operators see a job's variables"):
    job = sh("bob qsub -terse -h -v WORD=sesame wait.sh")
    same(client("bob").job(job)["environment"], {"WORD": "sesame"})
    holds(b"sesame" not in alice.ask("GET", f"jobs/{job}").body)
    sh(f"qdel {job}")
    holds(b"sesame" not in alice.ask("GET", f"jobs/{job}").body)

with step("forecasts and efficiency are those of qstat -start and qacct -eff"):
    for job in 1, 3, 9:
        same(without(alice.get(f"jobs/{job}/start"), "priority"), without(shown(f"qstat -start {job}"), "priority"))
    sh("await_accounted 7 3")
    same(alice.get("jobs/7/efficiency"), shown("qacct -j 7 -eff"))
    same(alice.get("jobs/1/efficiency")["jobs"][0]["runs"]["running"], 1)

with step("a wrong request is refused, and the message names its cause"):
    for query in ("limit=0 limit=1001 limit=ten limit=-1 limit=1.5 offset=10001 state=busy state=held,busy sort=size "
                  "fold=maybe colour=red user=a&user=b after=x after=3&sort=name after=3&mine_first=true "
                  "limit=4294967297 search=a%00b").split():
        message = alice.expect("400 bad_request", "GET", f"jobs?{query}").json.get("message", "")
        holds(query.split("=")[0] in message or "%00" in query, (query, message))
    for path in "jobs/999", "jobs/999/start", "jobs/6/start", "jobs/999/efficiency", "jobs/1/colour", "nothing":
        alice.expect("404 not_found", "GET", path)
    for path in "jobs/0", "jobs/sweep", "jobs/1,3", "jobs/4294967297":
        holds(alice.ask("GET", path).status in (400, 404), path)
    holds("GET" in alice.expect("405 method_not_allowed", "PUT", "jobs/1").headers["Allow"])
    alice.expect("405 method_not_allowed", "GET", "jobs/3/release")

with step("the cursor passes over no job when earlier ones leave"):
    page = alice.get("jobs?limit=4")
    sh("qdel 3 4")
    same(numbers(alice.get(page["next"])["jobs"]), [5, 9, 10, 11])

all_tried("jobs")
