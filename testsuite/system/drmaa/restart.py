import os
from pathlib import Path

from support import ANY, FOREVER, attempt, end_of, session, shell, submit, until


def step(name):
    """The case does its part between the two files."""
    Path(name).touch()
    until(lambda: os.path.exists(name + ".done"))


session.initialize()
print("-- a job ends, and another is submitted, while qmaster is dead")
job = submit("touch up; until [ -e kill.done ]; do sleep 0.1; done; exit 7")
until(lambda: os.path.exists("up"))
step("kill")
print(end_of(submit("exit 8")), end_of(job))

print("-- what was not reaped is there after a restart, for whoever rejoins")
reaped, unreaped, held = submit("exit 1"), submit("exit 2"), submit("exit 3", "-h")
session.synchronize([reaped, unreaped], FOREVER)
print(end_of(reaped))
Path("contact").write_text(session.contact)
session.exit()
step("stop")
session.initialize(Path("contact").read_text())
print(session.jobStatus(unreaped), session.jobStatus(held))
attempt("the reaped one", lambda: session.jobStatus(reaped))
shell(f"qrls {held}")
print(end_of(ANY), end_of(ANY))
attempt("a third", lambda: end_of(ANY))

print("-- a job that the spool has lost is not waited for")
step("copy")
job = submit("true", "-h")
step("restore")
attempt("wait", lambda: session.wait(job, FOREVER))
session.exit()
