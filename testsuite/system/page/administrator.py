"""What carol, an operator, does with the cluster."""
import csv
import io

from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from browser import Browser, shell

REASON = "<img src=x onerror=alert(1)> & \"DIMM\" <b>3"


def columns(text, *names):
    return [[row[name] for name in names] for row in csv.DictReader(io.StringIO(text))]


def find_host(page):
    page.click("Hosts", "nav")
    page.shows("rack1 to rack80 · 80 hosts")
    print(page.texts(".legend .chip"), "with", len(page.texts(".grid [tabindex='0']")), "stop of the Tab key")
    page.find(".legend .chip:last-child").send_keys(Keys.TAB)
    for name in "ARROW_RIGHT", "ARROW_DOWN", "END", "HOME":
        page.press(getattr(Keys, name))
        print(name, "goes to", page.focused().split("\n")[:2])
    page.press(Keys.ENTER)
    page.shows("=1+2")
    print(page.address(), [card.split() for card in page.texts(".card")])
    page.driver.back()
    page.find("[name=name]").send_keys("node")
    page.check("a filter by name", lambda: page.texts(".card b") == ["node1", "node2"])
    page.find("[href='/hosts/node2']").click()


def close_and_open(page):
    page.click("Close")
    page.press(Keys.ENTER)
    print("without a reason it stays open:", page.texts("dialog h2"), shell("qhost -state -h node2") == "")
    page.press(REASON, Keys.ENTER)
    page.shows("closed", ".byline")
    page.shows(REASON, "[aria-label=History]")
    print(page.texts(".closure .text"), "made", page.texts("main img, .closure b, td b"))
    print(shell("qhost -state -h node2 -fmt json").count("carol@master"), "closure is carol's")
    shell("as_user bob qsub -q all.q@node2 -b y true")
    page.click("Overview", "nav")
    page.check("the overview says what waits", lambda: "its queues are closed: disabled" in page.text())
    page.click("Details")
    page.click("2", "[aria-label^='What waits']")
    page.check("the job has the reason", lambda: REASON in page.text(".reasons"))
    page.visit("/hosts/node2", REASON)
    page.click("Open")
    page.shows("in service", ".byline")
    print("open again:", shell("qhost -state -h node2") == "")


def accounts(page):
    page.click("Fair share", "nav")
    page.shows("75.0%")
    print(columns(page.download("Download CSV"), "node_name", "shares")[:3])
    page.click("Budgets", "nav")
    page.shows("left of 5,000.00")
    print(columns(page.download("Download CSV"), "name", "projects", "amount"))
    shell("as_user bob qwait 2")
    page.click("Reports", "nav")
    page.check("a report", lambda: page.texts("td.name") == ["alice", "bob", "Total"])
    Select(page.find("[name=by]")).select_by_visible_text("Name")
    page.shows("=1+2")
    print(page.address(), sorted(columns(page.download("Download CSV"), "name", "jobs")))
    page.visit("/reports?by=colour", "Try again")
    print("a wrong key is named:", "colour" in page.text(".problem"))


def lose_and_recover(page):
    page.visit("/jobs?user=*", "=1+2")
    shell("kill -KILL $(cat $SGE_ROOT/default/spool/qmaster/qmaster.pid)")
    page.shows("qmaster does not answer", "#outage")
    print("the last data stay, marked as old:", "=1+2" in page.text(".old"), "is old" in page.text("#outage"))
    shell("sge_qmaster >/dev/null; until qconf -sh; do sleep 0.1; done 2>&1; as_user bob qsub -h -N after -b y true")
    page.check("it recovers by itself", lambda: "after" in page.text() and not page.text("#outage"))
    shell("kill $(cat /srv/lab/webd.pid)")
    page.shows("sge_webd does not answer", "#outage")
    page.click("Hosts", "nav")
    page.shows("when the cluster answers again")
    shell("sge_webd >/dev/null")
    page.check("and after a restart of sge_webd", lambda: "80 hosts" in page.text() and not page.text("#outage"))


with Browser() as browser:
    browser.sign_in("carol")
    find_host(browser)
    close_and_open(browser)
    accounts(browser)
    browser.check_phone([("/", "All slots"), ("/hosts", "80 hosts"), ("/hosts/node2", REASON), ("/shares", "alice"),
                         ("/budgets", "ocean"), ("/reports", "Total")])
    lose_and_recover(browser)
    print("complaints of the browser:", browser.complaints())
