"""Headless Chromium, used as a person would: by what the page shows."""
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import time

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

SITE = "http://127.0.0.1:9464"
PATIENCE_SECONDS = 40
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-smooth-scrolling --window-size=1280,900""".split()


def shell(command):
    """Its output. It can use as_user and the cluster's commands."""
    return subprocess.run(["bash", "-ec", command], check=True, text=True, stdout=subprocess.PIPE).stdout.strip()


class Browser:
    def __enter__(self):
        self.home = pathlib.Path(tempfile.mkdtemp(dir="/srv/lab"))
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        environment = dict(os.environ, HOME=str(self.home), TMPDIR=str(self.home))
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver"), env=environment), options=options)
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                    {"behavior": "allow", "downloadPath": str(self.home)})
        return self

    def __exit__(self, *error):
        self.driver.quit()

    def script(self, text, *arguments):
        return self.driver.execute_script(text, *arguments)

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector)

    def text(self, selector="main"):
        return "\n".join(self.texts(selector))

    def address(self):
        return self.driver.current_url[len(SITE):]

    def wait(self, label, condition):
        """Returns what the condition gives. The page may change under it, so it may fail meanwhile."""
        deadline, error = time.monotonic() + PATIENCE_SECONDS, None
        while time.monotonic() < deadline:
            try:
                if result := condition():
                    return result
            except WebDriverException as caught:
                error = caught.msg
            time.sleep(0.05)
        sys.exit(f"gave up on: {label} ({error}) at {self.address()}\n{self.text('body')[:2000]}\n{self.complaints()}")

    def check(self, label, condition):
        self.wait(label, condition)
        print("ok:", label)

    def shows(self, text, selector="main"):
        self.wait(f"{selector} shows {text}", lambda: text in self.text(selector))

    def visit(self, address, text):
        self.driver.get(SITE + address)
        self.shows(text)

    def sign_in(self, user):
        link = shell(f"as_user {user} qmon -print")
        self.driver.get(link)
        self.shows(user, ".user")
        return link

    def find(self, selector):
        return self.wait(selector, lambda: self.driver.find_element(By.CSS_SELECTOR, selector))

    def click(self, text, within="main"):
        """The link or button that has just this text, once it can be used."""
        def attempt():
            target = self.script("""return [...document.querySelectorAll(`${arguments[1]} :is(a, button)`)]
                .find(e => e.textContent === arguments[0] && !e.ariaDisabled)""", text, within)
            return target and not target.click()
        self.wait(f"a click on {text}", attempt)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def focused(self):
        return self.script("const e = document.activeElement; return e.ariaLabel || e.name || e.innerText")

    def download(self, text):
        """What a click on that saves."""
        self.click(text)
        path = self.wait("a download", lambda: [*self.home.glob("*.csv"), *self.home.glob("*.txt")])[0]
        content = path.read_text()
        path.unlink()
        return content

    def resize(self, width, height):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def check_phone(self, views):
        """Each is an address, and a text that shows once it has loaded."""
        self.resize(375, 700)
        for address, text in views:
            self.visit(address, text)
            self.wait("all has loaded", lambda: not self.texts(".loading"))
            overflow = self.script("const e = document.documentElement; return e.scrollWidth - e.clientWidth")
            print(f"{address}: {self.driver.title}: {max(0, overflow)} px too wide for a phone")
        self.resize(1280, 900)

    def complaints(self):
        """Script errors and violations of the content security policy. Refused requests are part of the cases."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["source"] != "network" or "/static/" in entry["message"]]
