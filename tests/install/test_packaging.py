"""The project installs away from its checkout, and on every Python that the docs allow."""

import re
import runpy
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, copy_download


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    return done.stdout


def pip(*arguments):
    return run(sys.executable, "-m", "pip", "--quiet", *arguments)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture
def git_url(tmp_path):
    folder = copy_download(tmp_path / "repository")
    for command in (["init"], ["add", "."], ["commit", "--message", "All"]):
        run("git", "-c", "user.name=test", "-c", "user.email=", *command, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.network
@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_it_installs_elsewhere_and_runs_the_main_job(request, tmp_path, source):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    scripts = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    python = shutil.which("python", path=scripts)
    pip("--python", python, "install", "--no-compile", request.getfixturevalue(source))
    command = shutil.which("kappa-xl", path=scripts)
    shutil.copytree(ROOT / "workbooks" / "examples", tmp_path / "examples")
    assert "13 workbooks: 13 current." in run(command, "recompute", "examples", cwd=tmp_path)
    assert "was 0.40" in run(command, "report", "--table", "20 5; 10 15", cwd=tmp_path)
    for name in ("kappa_xl.xlam", "kappa_xl.oxt", "main.py"):
        run(command, "install", "--build-only", name, cwd=tmp_path)
        assert (tmp_path / name).stat().st_size > 10_000


def pythons_allowed():
    page = (ROOT / "docs" / "install.md").read_text("utf-8")
    oldest, newest = map(int, re.search(r"Python 3\.(\d+) to 3\.(\d+)", page).groups())
    return [f"3.{minor}" for minor in range(oldest, newest + 1)]


@pytest.mark.network
@pytest.mark.parametrize("version", pythons_allowed())
def test_every_dependency_has_a_windows_wheel(wheel, tmp_path, version):
    only_on_windows = runpy.run_path(str(ROOT / "install" / "build_zip.py"))["ONLY_ON_WINDOWS"]
    target = ("--platform", "win_amd64", "--python-version", version, "--only-binary", ":all:")
    pip("download", "--dest", tmp_path, *target, wheel, "hatchling", *only_on_windows)
    assert list(tmp_path.glob(f"scipy-*-cp{version.replace('.', '')}-win_amd64.whl"))
    shutil.rmtree(tmp_path)
