"""A real LibreOffice, used by an ordinary user with a home of their own.

LibreOffice installs no extension for root, so under root that user is `nobody`, with a copy of
this environment that they can read.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
import uuid
from pathlib import Path

from kappa_xl.hosts.calc.build import build_extension
from tests.support import ROOT

SYSTEM_PYTHON = "/usr/bin/python3"
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
_NOBODY = 65534


def installed_programs():
    return Path(shutil.which("soffice")).resolve().parent


def newer_programs():
    return Path(os.environ["KAPPA_XL_NEWER_CALC"], "usr/lib/libreoffice/program").absolute()


@contextlib.contextmanager
def open_folder():
    """A temporary folder that other users may enter."""
    with tempfile.TemporaryDirectory(prefix="kappa-calc-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@contextlib.contextmanager
def readable_python():
    if not IS_ROOT:
        yield Path(sys.executable)
        return
    with open_folder() as folder:
        subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", folder], check=True)
        (packages,) = folder.glob(f"lib/python{sysconfig.get_python_version()}/site-packages")
        # Links where the file system allows them, since the copy is large.
        ours = f"{sysconfig.get_path('purelib')}/."
        if subprocess.run(["cp", "-al", ours, packages], capture_output=True).returncode:
            subprocess.run(["cp", "-a", ours, packages], check=True)
        for editable in packages.glob("*kappa_xl*.pth"):
            editable.unlink()
        shutil.rmtree(packages / "kappa_xl", ignore_errors=True)
        shutil.copytree(ROOT / "kappa_xl", packages / "kappa_xl")
        subprocess.run([folder / "bin/python", "-m", "compileall", "-q", packages / "kappa_xl"])
        yield folder / "bin/python"


class User:
    def __init__(self, folder, programs, python):
        self.programs, self.python = programs, python
        self.home = folder / "Zoë O'Neil"
        self.temporary = self.home / "tmp"
        self.variables = {
            "PATH": f"{programs}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "TMPDIR": str(self.temporary),
        }
        for each in (self.home, self.temporary):
            each.mkdir()
            if IS_ROOT:
                os.chown(each, _NOBODY, _NOBODY)

    def start(self, *command, variables=None, **options):
        identity = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if IS_ROOT else {}
        return subprocess.Popen(
            list(map(str, command)),
            env=self.variables | (variables or {}),
            cwd=self.home,
            text=True,
            start_new_session=True,
            **identity,
            **options,
        )

    def run(self, *command, **options):
        """The exit code and the output."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        with self.start(*command, **streams, stderr=subprocess.STDOUT, **options) as process:
            output = process.communicate(timeout=600)[0]
        print(output)
        return process.returncode, output

    def kappa_xl(self, *arguments, **options):
        return self.run(self.python, "-I", "-m", "kappa_xl", *arguments, **options)

    def given(self, name, content):
        """Put a file in the user's home."""
        path = self.home / name
        path.write_bytes(content)
        if IS_ROOT:
            os.chown(path, _NOBODY, _NOBODY)
        return path

    def add_extension(self, **options):
        content = build_extension(**{"python": str(self.python)} | options)[0]
        assert self.run("unopkg", "add", "--force", self.given("kappa_xl.oxt", content))[0] == 0

    @contextlib.contextmanager
    def calc(self, screen=None):
        """Start Calc, on a screen if one is given."""
        pipe = uuid.uuid4().hex
        flags = ["--norestore", "--nologo", "--nodefault", f"--accept=pipe,name={pipe};urp;"]
        # A first start with a new extension restarts itself, which would cut the driver off.
        self.run("soffice", "--headless", "--convert-to", "ods", self.given("first.csv", b"1"))
        if screen:
            self._skip_welcome()
            office = self.start("soffice", *flags, variables={"DISPLAY": screen.display})
        else:
            office = self.start("soffice", *flags, "--headless")
        driver = self.start(
            SYSTEM_PYTHON,
            self.given("driver.py", Path(__file__).with_name("driver.py").read_bytes()),
            pipe,
            variables={
                "PYTHONPATH": str(self.programs),
                "URE_BOOTSTRAP": f"vnd.sun.star.pathname:{self.programs}/fundamentalrc",
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        calc = Calc(self, screen, driver, office.pid)
        try:
            calc("None")
            yield calc
            calc("[each.close(True) for each in list(desktop.Components)]")
            with contextlib.suppress(AssertionError):  # it may be gone before it answers
                calc("desktop.terminate()")
            office.wait(60)
        finally:
            for process in (driver, office):
                with contextlib.suppress(ProcessLookupError, BrokenPipeError), process:
                    os.killpg(process.pid, signal.SIGKILL)

    def _skip_welcome(self):
        settings = {
            ("Office.Common/Misc", "ShowTipOfTheDay"): "false",
            ("Office.Common/Misc", "FirstRun"): "false",
            ("Setup/Product", "ooSetupLastVersion"): "99.0",
        }
        items = "".join(
            f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}">'
            f"<value>{value}</value></prop></item>"
            for (path, name), value in settings.items()
        )
        self.given(
            ".config/libreoffice/4/user/registrymodifications.xcu",
            f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'.encode(),
        )


class Calc:
    def __init__(self, user, screen, driver, session):
        self.user, self.screen, self._driver, self._session = user, screen, driver, session

    def __call__(self, *lines):
        """Run lines of Python with the names of driver.py, and return the value of the last."""
        print(json.dumps(lines), file=self._driver.stdin, flush=True)
        answer = json.loads(self._driver.stdout.readline() or '{"fault": "The driver ended."}')
        assert "fault" not in answer, answer["fault"]
        return answer["value"]

    def soon(self, condition):
        """Whether a condition comes true, as after keys that Calc takes in its own time."""
        deadline = time.monotonic() + 60
        while not self(condition) and time.monotonic() < deadline:
            time.sleep(0.2)
        return self(condition)

    def open(self, content, suffix=".xlsx", **options):
        path = self.user.given(f"{uuid.uuid4().hex}{suffix}", content)
        self(f"load({str(path)!r}, **{options!r})")

    def saved(self, suffix=".xlsx"):
        path = self.user.home / f"{uuid.uuid4().hex}{suffix}"
        self(f"save({str(path)!r})")
        return path.read_bytes()

    def python_processes(self):
        command = ["pgrep", "--session", str(self._session), "--full", "kappa_xl.hosts.calc.server"]
        return list(map(int, subprocess.run(command, capture_output=True).stdout.split()))


class Screen:
    """A virtual screen, with a keyboard."""

    def __init__(self, display):
        self.display = display

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        options = {"env": os.environ | {"DISPLAY": self.display}, "timeout": 90}
        return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout

    def focus(self, title):
        """Wait for a window, and give it the keyboard."""
        window = self.xdotool("search", "--sync", "--onlyvisible", "--name", title).split()[-1]
        self.xdotool("windowfocus", "--sync", window)
        time.sleep(1)
        return window

    def press(self, *keys):
        self.xdotool("key", "--delay", 400, *keys)

    def enter(self, text):
        self.xdotool("type", "--delay", 40, text)
        self.press("Return")

    def photograph(self, path, window="root"):
        subprocess.run(["import", "-display", self.display, "-window", window, path], check=True)


@contextlib.contextmanager
def virtual_screen(size="1280x800"):
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-noreset",
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        f"{size}x24",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Screen(f":{server.stdout.readline().strip()}")
        finally:
            server.terminate()


@contextlib.contextmanager
def running_calc(programs, python=None, **screen):
    """A Calc on a virtual screen, in which the extension is installed."""
    with contextlib.ExitStack() as stack:
        python = python or stack.enter_context(readable_python())
        user = User(stack.enter_context(open_folder()), programs, python)
        user.add_extension()
        yield stack.enter_context(user.calc(stack.enter_context(virtual_screen(**screen))))
