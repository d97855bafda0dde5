"""What alice does with her jobs."""
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from browser import SITE, Browser, shell

MARKUP = "<img src=x onerror=alert(1)><b>é&amp;"
NAME = "<b>a&amp;'b\"<hr>"


def submit(options, user="alice"):
    return shell(f"as_user {user} qsub -terse {options}").split(".")[0]


def processes():
    """sge_webd has one for each request that it serves."""
    return int(shell("pgrep -c -x sge_webd"))


IDLE_PROCESSES = processes()


def write(path, data):
    with open(path, "ab") as file:
        file.write(data)


def sign_in(page):
    page.visit("/jobs", "You are not signed in")
    print("it says to run:", page.texts(".command"))
    link = page.sign_in("alice")
    print("signed in at:", page.address())
    page.check("a newcomer is told what to type", lambda: "qsub" in page.text(".command"))
    modules = page.script("""return performance.getEntriesByType('resource').map(e => e.name)
        .filter(name => name.endsWith('.js'))""")
    named = page.script("""return [...document.querySelectorAll('script, [rel=modulepreload]')]
        .map(e => e.src || e.href)""")
    print("modules that the page does not name at once:", set(modules) ^ set(named))
    return link


def watch_output(page):
    shell("as_user alice touch say")
    write("name", NAME.encode())
    job = submit('-N "$(cat name)" -l h_rt=1000,m_mem_free=200M -o out -e err talk.sh')
    page.click(NAME)
    page.shows("Following", "job-output")
    write("say", f"one {MARKUP}\n10%\r\x1b[32m100%\x1b[0m\n".encode())
    page.shows("100%", ".output")
    print(page.address(), page.driver.title, page.texts("h1"), page.texts(".output"))
    print("elements that they made:", page.texts("main img, h1 :is(b, hr), .output b"))
    page.check("usage against request", lambda: "of 16 min 40 s" in page.text() and "of 200 MiB" in page.text())

    page.script("getSelection().selectAllChildren(document.querySelector('.output div div'))")
    page.script("getSelection().collapseToStart(); getSelection().extend(getSelection().anchorNode.firstChild, 3)")
    write("say", b"two \xc3")
    page.shows("two", ".output")
    print("still selected:", page.script("return String(getSelection())"))

    print("a stream is open:", processes() > IDLE_PROCESSES)
    page.driver.minimize_window()
    page.check("a hidden page closes it", lambda: processes() == IDLE_PROCESSES)
    write("say", b"\xa9\nthree\n")
    page.driver.maximize_window()
    page.shows("three", ".output")
    print("and goes on where it was:", page.text(".output").split("\n")[2:])

    page.click("stderr")
    page.shows("a warning", ".output")
    page.driver.back()
    page.shows("three", ".output")
    write("say", "".join(f"line {number}\n" for number in range(100000)).encode())
    page.shows("line 99999", ".output")
    kept = page.find(".output").get_property("textContent")
    print("its end is kept, without a gap:", len(kept) < 300000, open("say").read().endswith("\n" + kept))
    page.script("document.querySelector('.output').scrollTop = 500")
    write("say", b"the end\n")
    page.shows("the end", ".output")
    print("it stays where she has scrolled to:", page.find(".output").get_property("scrollTop") <= 500)
    print("the download has it all:", page.download("Download") == open("say").read())

    page.click("stderr")
    shell("truncate -s 300M err")
    page.click("Download")
    page.check("a huge one is refused", lambda: "Use qlog -e 1" in page.text("#notice"))

    page.click("Delete")
    print(page.texts("dialog :is(h2, p)"), "with the focus on", page.focused())
    page.press(Keys.ESCAPE)
    page.check("Escape leaves the job", lambda: not page.texts("dialog") and page.focused() == "Delete")
    print("its state:", shell(f"qstat -j {job} -o state").split()[-1])
    page.press(Keys.ENTER, Keys.TAB, Keys.ENTER)
    page.check("it is deleted from the keyboard", lambda: page.texts(".byline .badge") == ["deleted"])


def hold_and_release(page):
    job = submit("-N later -a 209901010000 -b y true")
    page.visit(f"/jobs/{job}", "Expected start")
    for button, state in ("Hold", "held"), ("Release", "waiting"):
        page.click(button)
        page.shows(state, ".byline .badge")
        print(button, "gives", shell(f"qstat -j {job} -o state").split()[-1], "and the focus stays on", page.focused())


def rerun(page):
    job = submit("-N sweep -t 1-4 -cwd -b y 'echo task $SGE_TASK_ID; test $SGE_TASK_ID != 3 -o -e mended'")
    shell(f"as_user alice qwait {job} >/dev/null 2>&1 || touch mended")
    page.click("Jobs", "nav")
    page.shows("4 of 4 ended, 1 failed")
    print("the array's bar:", page.find(".bar").accessible_name)
    page.click("sweep")
    page.check("the failed task's output comes first", lambda: page.text(".output") == "task 3\n")
    page.find("[name=task]").send_keys(Keys.BACKSPACE, "2", Keys.ENTER)
    page.check("another task can be chosen", lambda: page.text(".output") == "task 2\n")
    page.click("Rerun failed")
    page.click("Rerun", "dialog")
    page.shows("1 completed", ".array")
    page.shows("task 3", ".output")
    print("the rerun is at", page.address())


def browse(page):
    submit("-N of_bob -h -b y true", "bob")
    page.click("Jobs", "nav")
    page.click("Everybody’s")
    page.check("everybody's jobs have mine first", lambda: page.texts("td.name") == ["later", "of_bob"])
    page.find("[name=search]").send_keys("BO")
    page.check("a search", lambda: page.texts("td.name") == ["of_bob"])
    submit("-N bob_too -h -b y true", "bob")
    page.shows("bob_too")
    page.press("b_", Keys.BACKSPACE)
    page.check("typing goes on after a refresh", lambda: page.address() == "/jobs?user=*&search=BOb")
    page.click("Name")
    page.click("Name")
    page.check("sorting", lambda: page.texts("td.name") == ["of_bob", "bob_too"] and "sort=-name" in page.address())
    page.click("of_bob")
    page.shows("Only bob can read")
    print("her buttons for bob's job:", page.texts("main button"))
    for _ in range(4):
        page.driver.back()
    page.check("Back undoes each step", lambda: page.texts("td.name") == ["later", "bob_too", "of_bob"])
    print(page.address(), repr(page.find("[name=search]").get_property("value")))

    shell("for i in $(seq 51); do as_user alice qsub -h -N many$i -b y true; done")
    page.click("Mine")
    Select(page.find("select")).select_by_visible_text("Held")
    page.shows("1 to 50 of 51 jobs")
    page.click("Next")
    page.check("the second page", lambda: page.texts("td.name") == ["many1"])
    print(page.address())
    page.driver.back()
    page.check("Back returns to the end of the first", lambda: page.script("return scrollY") > 500)


def sign_out(page, link):
    page.visit("/hosts/node1", "Queues")
    print("her buttons for a host:", page.texts("main button"))
    page.click("Sign out", "header")
    page.shows("You are not signed in")
    page.visit("/jobs/1", "You are not signed in")
    page.visit(link[len(SITE):], "That link has been used")
    print("ok: she is signed out, and the link works no more")


with Browser() as browser:
    used_link = sign_in(browser)
    watch_output(browser)
    hold_and_release(browser)
    rerun(browser)
    browse(browser)
    browser.check_phone([("/jobs?user=*&state=all", "many51"), ("/jobs/1", "line 99999"), ("/jobs/3", "task 3"),
                         ("/jobs/999", "qacct -j 999")])
    sign_out(browser, used_link)
    print("complaints of the browser:", browser.complaints())
