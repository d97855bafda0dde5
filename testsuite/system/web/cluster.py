import csv
import datetime

from support import all_tried, client, holds, pick, same, sh, shown, step, until, without

alice, root = client("alice"), client("root")


def nonzero(counts):
    return {key: count for key, count in counts.items() if count}


def brief():
    return {host["name"]: pick(host, "state used total") for host in alice.get("hosts?brief=true")["hosts"]}


def agrees(path, command, *changing):
    """Loads and usage change all the time, so the two get some tries."""
    for _ in range(5):
        ours, theirs = without(alice.get(path), *changing), without(shown(command), *changing)
        if ours == theirs:
            break
    same(ours, theirs, path)
    return ours


with step("hosts and queues are those of qhost and qstat"):
    agrees("hosts", "qhost -q -F")
    agrees("queues", "qstat -g c", "queues")
    agrees("queues", "qstat -f", "cluster_queues", "jobs")
    same(brief(), {"node1": ["ok", 2, 4], "node2": ["ok", 3, 4]})
    host = alice.get("hosts/node1")["hosts"][0]
    same(pick(host, "name state used total closures"), ["node1", "ok", 2, 4, []])
    same(pick(host["resources"], "arch gpu"), ["lx-amd64", 1])
    same([(card["resource"], card["id"], [pick(job, "job owner") for job in card["jobs"]]) for card in host["cards"]],
         [("gpu", "a", [[2, "alice"]]), ("gpu", "b", [])])
    for name in "node9", "node*", "@allhosts", "node1,node2":
        alice.expect("404 not_found", "GET", f"hosts/{name}")

with step("the summary and the demand count tasks and slots"):
    agrees("demand", "qstat -why -g c -u *")
    until(lambda: [cause["cause"] for cause in alice.get("summary")["causes"]] == ["hold", "quota"])
    summary = alice.get("summary")
    same([pick(cause, "tasks slots") for cause in summary["causes"]], [[1, 4], [2, 2]])
    same(nonzero(summary["jobs"]), {"running": 4, "pending": 2, "held": 1})
    same(pick(summary["slots"], "used total closed"), [5, 8, 0])
    same([nonzero(summary["hosts"]), summary["care"], summary["scheduler_stopped"]], [{"ok": 2}, [], False])
    holds({"name": "gpu", "booked": 1, "capacity": 2, "is_memory": False} in summary["resources"], summary)

with step("usage ends with the present"):
    samples = alice.get("usage")["samples"]
    same(pick(samples[-1], "used total waiting"), pick(summary["slots"], "used total waiting"))
    same([sample["time"] for sample in samples], sorted({sample["time"] for sample in samples}))

with step("quotas, budgets and shares are those of qquota and sge_share_mon"):
    same(len(agrees("quotas", "qquota -u *")["quotas"]), 2)
    same(agrees("quotas?user=bob", "qquota -u bob")["quotas"][0]["used"], 3)
    agrees("quotas?user=$user", "alice qquota")
    own = agrees("budgets", "alice qquota -budget", "spent", "claimed", "left")
    same([[budget["name"] for budget in reply["budgets"]] for reply in (own, root.get("budgets"))],
         [["ocean"], ["ocean", "other"]])
    same(alice.get("shares"), {"nodes": []})
    sh("qconf -Astree tree")
    changing = "curr_time usage_time actual_share short_target_share usage cpu mem io ltcpu ltmem ltio".split()
    same([node["total%"] for node in agrees("shares", "sge_share_mon", *changing)["nodes"]], [1, 0.75, 0.25])

with step("an operator closes and opens a host, with a reason that stays text"):
    reason = '<b>fan</b> "2" $(broke) ü'
    root.expect("200", "POST", "hosts/node2/close", {"reason": reason})
    closures = shown("qhost -state")["hosts"][0]["closures"]
    same([pick(closure, "state reason queues") for closure in closures], [["disabled", reason, ["all.q", "side.q"]]])
    same(pick(alice.get("hosts/node2")["hosts"][0], "state closures"), ["closed", closures])
    same([pick(host, "name closures") for host in alice.get("summary")["care"]], [["node2", closures]])
    sh("qmod -e side.q")
    same(brief()["node2"][0], "partly_closed")
    for name in "node9", "node*", "@allhosts", "node1,all.q":
        root.expect("404 not_found", "POST", f"hosts/{name}/close", {"reason": "x"})
    root.expect("400 bad_request", "POST", "hosts/node1/close", {"raeson": "x"})
    for _ in range(2):
        root.expect("200", "POST", "hosts/node2/open")
    same([state for state, _, _ in brief().values()], ["ok", "ok"])

with step("the history is that of qconf, and names who used the API"):
    everything = agrees("history?limit=10000", "qconf -shistory")["objects"]
    same(alice.get("history?limit=3")["objects"], everything[-3:])
    changes = agrees("history?object=node2,few&user=root", "qconf -shistory -u root node2 few")["objects"]
    holds(["root", "all.q@node2", reason] in [pick(change, "user object detail") for change in changes])
    since = everything[-1]["time"]
    same(alice.get(f"history?since={since}&limit=10000")["objects"], [c for c in everything if c["time"] >= since])
    same([alice.get("history?user=carol")["objects"], root.get("history?user=$user&limit=1")["objects"]],
         [[], everything[-1:]])

with step("reports are those of qacct, and CSV keeps text as text"):
    sh("qdel 4; touch release; drained; await_accounted 2; await_accounted 3 5")
    same(agrees("reports", "qacct -report owner", "title")["total"]["jobs"], 7)
    agrees("reports?by=project,day&days=2&user=$user&columns=jobs,cost",
           "qacct -report project,day -d 2 -u alice -columns jobs,cost", "title")
    same(agrees("reports?by=host&project=ocean", "qacct -report host -P ocean", "title")["total"]["jobs"], 2)
    days = [row["day"] for row in alice.get("reports?by=day")["report"]]
    eve = datetime.date.fromisoformat(days[0]) - datetime.timedelta(1)
    same([alice.get(f"reports?{period}")["total"]["jobs"] for period in (f"from={days[0]}&to={days[-1]}", f"to={eve}")],
         [7, 0])
    sheet = alice.expect("200", "GET", "reports?by=name&format=csv")
    same([sheet.type, sheet.headers.get_content_disposition()], ["text/csv", "attachment"])
    same(sheet.body.decode().splitlines(), sh("qacct -report name -fmt csv").splitlines())
    same([row["name"] for row in csv.DictReader(sheet.body.decode().splitlines())][:2], ["'=SUM(A1)", "wait.sh"])
    for query in "by=colour", "columns=colour", "columns=help", "from=2026-02-30", "to=soon", "days=-1", "format=html":
        alice.expect("400 bad_request", "GET", f"reports?{query}")

with step("a host that is down needs care"):
    sh("kill_on node1 execd")
    until(lambda: brief()["node1"][0] == "down")
    summary = alice.get("summary")
    same([nonzero(summary["hosts"]), summary["slots"]["closed"]], [{"ok": 1, "down": 1}, 4])
    same([(host["name"], host["closures"][0]["state"]) for host in summary["care"]], [("node1", "unknown")])

all_tried("cluster")
