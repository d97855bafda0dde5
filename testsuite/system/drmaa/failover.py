from pathlib import Path

from support import end_of, session, submit

session.initialize()
ended, lasting = submit("exit 1"), submit("touch up; until [ -e release ]; do sleep 0.1; done; exit 2", "-l h=node2")
session.synchronize([ended], session.TIMEOUT_WAIT_FOREVER)
Path("contact").write_text(session.contact)
print(end_of(lasting), end_of(submit("exit 3")))
session.exit()
