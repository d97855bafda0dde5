import datetime
import os
from pathlib import Path

from support import attempt, end_of, session, shell, submit, template

session.initialize()
print("-- values arrive whole")
long = "x" * 100000
job = submit('echo "$A ${#B} ${#0}" >values', "-v B=" + long, jobEnvironment={"A": "x=y,z"})
print(end_of(job), Path("values").read_text(), end="")

print("-- placeholders")
os.makedirs("work/2")
Path("work/2/input").write_text("from the input\n")
job = template("cat; pwd >&2", "-j n", workingDirectory="$drmaa_hd_ph$/work/$drmaa_incr_ph$",
               inputPath=":$drmaa_wd_ph$/input", outputPath="node9:out,$drmaa_incr_ph$", errorPath=":$drmaa_wd_ph$/err")
print(end_of(session.runBulkJobs(job, 2, 2, 1)[0]), shell("grep . work/2/out,2 work/2/err"), sep="\n", end="")
attempt("an index with no array", lambda: submit("true", outputPath=":$drmaa_incr_ph$"))
attempt("a path with no colon", lambda: submit("true", outputPath="/tmp/out"))

print("-- each source beats those before it")
Path(".sge_request").write_text("-v A=request,B=request,C=request,D=request,E=request -cwd\n")
Path("script").write_text('#$ -v B=script,C=script,D=script,E=script\necho "$A $B $C $D $E $1 $PWD" >~/order\n')
Path(".qtask").write_text("fixed -A users\nopen -v C=category,D=category,E=category\n")
os.chdir("work")
Path(".sge_request").write_text("-cwd\n")
job = submit("", "-b n -v D=native,E=native", remoteCommand="script", args=["argument"], jobCategory="open",
             jobEnvironment={"E": "attribute"})
os.chdir("..")
print(end_of(job), Path("order").read_text(), end="")
print(end_of(submit("echo $SGE_ACCOUNT >account", jobCategory="fixed")), Path("account").read_text(), end="")
attempt("an unknown category", lambda: submit("true", jobCategory="nonesuch"))

print("-- native options")
for native in "-help", "-verify", "-bogus", "-l arch=none":
    attempt(native, lambda: submit("true", native))
print("-sync and -t:", end_of(submit('test $SGE_TASK_ID = undefined', "-sync y -t 1-3")))

print("-- what is not there")
attempt("a limit", lambda: template("true").hardWallclockTimeLimit)

print("-- start times")


def start_of(text):
    job = submit("true", startTime=text)
    state, details = session.jobStatus(job), shell(f"qstat -j {job}; qdel {job}")
    line = next(line for line in details.splitlines() if line.startswith("execution_time:"))
    assert state == "system_on_hold", state
    return datetime.datetime.strptime(line.split(None, 1)[1], "%a %b %d %H:%M:%S %Y")


for text in "2090/09/03 16:47:27 -07:00", "90/09/03 16:47", "2090/02/30 10:00", "24:00", "1/2/3/4 10:00", "soon":
    attempt(text, lambda: start_of(text))
past = (datetime.datetime.now() - datetime.timedelta(hours=1)).replace(microsecond=0)
print("an hour ago is tomorrow:", start_of(f"{past:%H:%M:%S}") - past)
print("a leap day:", f"{start_of('02/29 00:00'):%m/%d}")
job = template("true")
session.exit()
attempt("names with no session", lambda: list(job.attributeNames))
