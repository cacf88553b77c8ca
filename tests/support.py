"""Paths and tools that tests in several folders use."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from click.testing import CliRunner

ROOT = Path(__file__).parent.parent
# Files as version 0.1.0 wrote them, and in the folder 0.2.0 as that version did.
RELEASED = ROOT / "tests" / "released"
SHARED = ROOT.parent / "shared"

_REGION = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale">
<value>{}</value></prop></item></oor:items>"""

GRANTS = [[20, 5], [10, 15]]
READINGS = [[147, 3], [10, 62]]
ANXIETY = [[11, 3, 1, 0], [1, 9, 0, 1], [0, 1, 10, 0], [1, 2, 0, 10]]


def reference(name):
    """Expected values from peers, papers or exact arithmetic."""
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text("utf-8"))


def run_command(*arguments):
    """Run kappa-xl in this process. The result has exit_code, stdout and stderr."""
    from kappa_xl.cli import main

    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def copy_download(folder):
    """The part of the project that an install needs."""
    for name in ("kappa_xl", "install"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def convert_with_libreoffice(paths, target_format, folder, region="en-US"):
    """Convert files into `folder`, with a profile of its own so that runs can overlap."""
    with tempfile.TemporaryDirectory() as profile:
        (Path(profile) / "user").mkdir()
        (Path(profile) / "user" / "registrymodifications.xcu").write_text(_REGION.format(region))
        options = [f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"]
        command = ["soffice", *options, "--convert-to", target_format, "--outdir", folder, *paths]
        subprocess.run(command, check=True, capture_output=True, timeout=600)
    return [Path(folder) / f"{Path(path).stem}.{target_format.split(':')[0]}" for path in paths]
