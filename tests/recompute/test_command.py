"""The command: what it prints, what it writes, and what it survives."""

import errno
import hashlib
import json
import multiprocessing
import os
import re
import shlex
import signal
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import pytest
from pytest import approx

from kappa_xl.recompute import workers
from kappa_xl.recompute.engine import runtime
from kappa_xl.version import __version__
from kappa_xl.xlsx import package, workbook
from tests.recompute.books import (
    SAVED_AS_CALCULATED,
    SHEET,
    Formula,
    Raw,
    book,
    edited,
    fixed_array,
    stored_values,
    unzipped,
    zipped,
)
from tests.support import ROOT, run_command

CELLS = {"E5": Formula("KAPPA(B2:C3)", 0.72), "E6": Formula('IF(E5>=0.6,"PASS","FAIL")', "PASS")}
STALE_BOOK = book(CELLS, settings=SAVED_AS_CALCULATED)
CURRENT_BOOK = book({"E5": Formula("KAPPA(B2:C3)", 0.3999999999999999)})
COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)
# Only a forked worker has what a test has put in place of the real thing.
forked_only = pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="needs fork")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, content=STALE_BOOK):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def files():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_check_lists_stale_cells_and_writes_nothing():
    save("a.xlsx")
    result = run_command("recompute", "a.xlsx")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "a.xlsx: stale",
        "  S!E5  =KAPPA(B2:C3)               stored 0.72, now 0.4",
        '  S!E6  =IF(E5>=0.6,"PASS","FAIL")  stored "PASS", now "FAIL"',
        "",
        "1 workbook: 1 stale. 1 KAPPA cell recomputed; 2 stored values stale or missing.",
    ]
    assert files() == {"a.xlsx": STALE_BOOK}


def test_all_lists_current_cells_too():
    save("a.xlsx", CURRENT_BOOK)
    assert "E5" not in run_command("recompute", "a.xlsx").stdout
    result = run_command("recompute", "--all", "a.xlsx")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "  S!E5  =KAPPA(B2:C3)  0.4\n" in result.stdout


def test_a_small_change_is_shown_with_enough_digits_and_text_cannot_forge_a_line():
    save("a.xlsx", book({"E5": Formula("KAPPA(B2:C3)", 0.40000001), "E6": Formula("E5", "a\nb")}))
    output = run_command("recompute", "a.xlsx").stdout
    assert "stored 0.40000001, now 0.4" in output
    assert 'stored "a\\nb"' in output


def test_a_current_file_is_not_rewritten():
    before = save("a.xlsx", CURRENT_BOOK).stat()
    assert run_command("recompute", "--in-place", "a.xlsx").exit_code == 0
    after = Path("a.xlsx").stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_result_that_cannot_be_verified_is_never_called_current():
    save("a.xlsx", book({"E5": Formula("KAPPA(B2:C3)", 0.4), "B2": Formula("MYMACRO()", 20)}))
    result = run_command("recompute", "a.xlsx")
    assert result.exit_code == 2
    assert "a.xlsx: not verified" in result.stdout
    assert "S!E5 rests on the stored value of S!B2, which calls MYMACRO" in result.stderr


def test_json_has_the_version_the_hashes_and_the_cells():
    save("in/a.xlsx")
    save("in/b.xlsx", b"junk")
    result = run_command("recompute", "in", "--json", "--out", "out")
    trail = json.loads(result.stdout)
    good, bad = trail["files"]
    assert trail["version"] == __version__
    assert good["sha256"] == hashlib.sha256(STALE_BOOK).hexdigest()
    assert good["written_sha256"] == hashlib.sha256(files()["out/a.xlsx"]).hexdigest()
    assert good["cells"][0] == {
        "sheet": "S",
        "cell": "E5",
        "formula": "=KAPPA(B2:C3)",
        "stored": 0.72,
        "fresh": approx(0.4),
        "stale": True,
    }
    assert (good["status"], bad["status"], result.exit_code) == ("refreshed", "failed", 2)
    assert trail["summary"]["failed"] == 1


def test_out_mirrors_the_tree_and_passes_over_what_is_not_ours():
    originals = {"in/2023/a.xlsx": STALE_BOOK, "in/2024/a.XLSM": CURRENT_BOOK}
    originals |= {"in/plain.xlsx": book({}), "in/~$a.xlsx": b"lock", "in/notes.txt": b"text"}
    for name, content in originals.items():
        save(name, content)
    for _ in range(2):  # the copies lie within the tree, and are not walked the second time
        assert run_command("recompute", "in", "--out", "in/new").exit_code == 0
    after = files()
    assert after.keys() - originals.keys() == {"in/new/2023/a.xlsx", "in/new/2024/a.XLSM"}
    assert originals.items() <= after.items()
    assert stored_values(after["in/new/2023/a.xlsx"])["E6"] == "FAIL"
    assert after["in/new/2024/a.XLSM"] == CURRENT_BOOK


def test_files_of_one_name_get_copies_of_their_own():
    run_command("recompute", save("x/a.xlsx"), save("y/a.xlsx"), "x", "--out", "out")
    assert files().keys() == {"x/a.xlsx", "y/a.xlsx", "out/x/a.xlsx", "out/y/a.xlsx"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in --out in", "folder of the originals"),
        ("in --out out", "a different out"),
        ("in --out new --in-place", "not both"),
        ("nothing.xlsx", "No such file"),
        ("empty", "no Excel workbook in empty"),
    ],
)
def test_a_mistaken_command_changes_nothing(arguments, message):
    save("in/a.xlsx"), save("out/a.xlsx", b"someone's work"), save("empty/a.txt")
    before = files()
    result = run_command("recompute", *arguments.split())
    assert (result.exit_code, files()) == (2, before)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("content", "beside", "message"),
    [
        (STALE_BOOK, "~$a.xlsx", "open in Excel"),
        (STALE_BOOK, ".~lock.a.xlsx#", "open in Excel or LibreOffice"),
        (zipped(unzipped(STALE_BOOK) | {"_xmlsignatures/sig1.xml": "<a/>"}), "b.txt", "signature"),
    ],
    ids=["Excel", "LibreOffice", "signed"],
)
def test_an_open_or_signed_workbook_is_copied_but_not_changed(content, beside, message):
    save("a.xlsx", content), save(beside, b"")
    result = run_command("recompute", "--in-place", "a.xlsx")
    assert (result.exit_code, files()["a.xlsx"]) == (2, content)
    assert message in result.stderr
    assert run_command("recompute", "--out", "out", "a.xlsx").exit_code == 0


@forked_only
def test_a_workbook_saved_during_the_run_is_not_overwritten(monkeypatch):
    refresh = workers.refresh
    monkeypatch.setattr(
        workers, "refresh", lambda old: save("a.xlsx", CURRENT_BOOK) and refresh(old)
    )
    result = run_command("recompute", "--in-place", save("a.xlsx"))
    assert (result.exit_code, files()) == (2, {"a.xlsx": CURRENT_BOOK})


BAD_FILES = {
    "locked.xlsx": (COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "old.xls": (COMPOUND_FILE, "old .xls format. Open it in Excel and save it as .xlsx"),
    "calc.ods": (zipped({"mimetype": "", "META-INF/manifest.xml": "<a/>"}), "save a copy as .xlsx"),
    "binary.xlsb": (edited(STALE_BOOK, "book.xml", "book.bin", "_rels/.rels"), ".xlsb format"),
    "cut.xlsx": (STALE_BOOK[:-100], "cut short"),
    "empty.xlsx": (b"", "it is empty"),
    "export.xlsx": (b"a,b\n1,2\n", "not an Excel workbook"),
    "archive.xlsx": (zipped({"a.txt": "a"}), "no Excel workbook"),
    "xml.xlsx": (edited(STALE_BOOK, "</sheetData>", ""), "damaged"),
    "number.xlsx": (edited(STALE_BOOK, "<v>20", "<v>twenty"), "damaged"),
    "infinite.xlsx": (edited(STALE_BOOK, "<v>20", "<v>inf"), "damaged"),
    "doctype.xlsx": (edited(STALE_BOOK, "^", '<!DOCTYPE a [<!ENTITY b "c">]>'), "document type"),
    "array.xlsx": (edited(STALE_BOOK, "<f>K", '<f t="array" ref="E5:XFD99999">K'), "the limit"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_explained_and_does_not_stop_the_others(name):
    content, message = BAD_FILES[name]
    save(name, content), save("z.xlsx")
    result = run_command("recompute", "--in-place", ".")
    assert (result.exit_code, files()[name]) == (2, content)
    assert message in result.stderr
    assert stored_values(files()["z.xlsx"])["E6"] == "FAIL"


@pytest.mark.parametrize(("limit", "value"), [("MAX_UNPACKED_BYTES", 50_000), ("MAX_CELLS", 900)])
@forked_only
def test_a_workbook_past_a_limit_is_refused_before_it_is_parsed(monkeypatch, limit, value):
    monkeypatch.setattr(package, limit, value)
    monkeypatch.setattr(workbook, limit, value, raising=False)
    save(
        "a.xlsx", edited(STALE_BOOK, "</sheetData>", "<c><v>malformed XML follows</v></c><" * 2000)
    )
    assert "which is the limit" in run_command("recompute", "a.xlsx").stderr


@forked_only
@pytest.mark.parametrize("message", ["The formula engine broke down", "The process that"])
def test_a_trap_in_the_engine_or_a_killed_worker_costs_only_that_file(monkeypatch, message):
    evaluate = runtime.LoadedWorkbook.evaluate

    def crash(loaded, formula, *others):
        if "777" in formula:
            if "process" in message:
                os.kill(os.getpid(), signal.SIGKILL)
            loaded._handle = -16  # outside the engine's memory
        return evaluate(loaded, formula, *others)

    monkeypatch.setattr(runtime.LoadedWorkbook, "evaluate", crash)
    bad, good = book(CELLS | {"E7": "=E5+777"}), [save(f"{name}.xlsx") for name in "abdefgh"]
    save("c.xlsx", bad)
    result = run_command("recompute", "--in-place", ".")
    assert f"c.xlsx: {message}" in result.stderr
    assert (result.exit_code, files()["c.xlsx"]) == (2, bad)
    assert {stored_values(path.read_bytes())["E6"] for path in good} == {"FAIL"}


@pytest.mark.parametrize(
    ("failure", "code", "message"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 2, "No space left"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_full_disk_or_ctrl_c_in_mid_write_leaves_the_original(
    monkeypatch, failure, code, message
):
    def fail(_):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    result = run_command("recompute", "--in-place", "--json", save("a.xlsx"))
    assert (result.exit_code, files()) == (code, {"a.xlsx": STALE_BOOK})
    assert message in result.stderr
    assert json.loads(result.stdout)["summary"]["refreshed"] == 0


@posix_only
def test_ctrl_c_ends_a_run_that_is_deep_in_the_engine():
    slow = "=E5+SUM(MMULT(_xlfn.SEQUENCE(999,999),_xlfn.SEQUENCE(999,999)))"
    save("a.xlsx"), save("b.xlsx", book(CELLS | {f"F{n}": f"{slow}*{n}" for n in range(1, 99)}))
    command = [sys.executable, "-u", "-m", "kappa_xl", "recompute", "."]

    def as_in_a_terminal():  # tests that run in the background ignore Ctrl-C
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=as_in_a_terminal) as process:
        assert process.stdout.readline() == b"a.xlsx: stale\n"
        time.sleep(0.3)
        os.killpg(process.pid, signal.SIGINT)
        assert b"1 not reached" in process.communicate(timeout=30)[0]
    assert process.returncode == 130


@posix_only
def test_a_kill_in_mid_write_leaves_the_original():
    save("a.xlsx", book({"E5": "=KAPPA(B2:C3)"}))
    before = files()["a.xlsx"]
    script = (
        "import os, sys; os.fsync = lambda _: os.kill(os.getpid(), 9); "
        "from kappa_xl.cli import main; main(['recompute', '--in-place', 'a.xlsx'])"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -9
    assert files()["a.xlsx"] == before
    assert run_command("recompute", "--in-place", ".").exit_code == 0


@posix_only
def test_a_write_that_the_system_cuts_short_leaves_the_original():
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    command = [sys.executable, "-B", "-m", "kappa_xl", "recompute", "--in-place", save("a.xlsx")]
    result = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True, check=False)
    assert (result.returncode, files()) == (2, {"a.xlsx": STALE_BOOK})
    assert "could not be written: File too large" in result.stderr


@posix_only
def test_permissions_and_symbolic_links_survive():
    save("real/a.xlsx").chmod(0o640)
    Path("in").mkdir()
    Path("in/link.xlsx").symlink_to("../real/a.xlsx")
    Path("in/loop").symlink_to(".")
    assert run_command("recompute", "in", "--out", "out").exit_code == 0
    assert run_command("recompute", "in", "--in-place").exit_code == 0
    assert Path("in/link.xlsx").is_symlink()
    for path in (Path("real/a.xlsx"), Path("out/link.xlsx")):
        assert stored_values(path.read_bytes())["E6"] == "FAIL"
        assert path.stat().st_mode & 0o777 == 0o640


@posix_only
def test_a_read_only_file_is_not_changed_by_root_either():
    save("a.xlsx").chmod(0o444)
    result = run_command("recompute", "--in-place", "a.xlsx")
    assert (result.exit_code, files()) == (2, {"a.xlsx": STALE_BOOK})
    assert "read-only" in result.stderr


@posix_only
def test_an_ordinary_user_gets_a_copy_of_a_read_only_file():
    # Python may lie where only root can read, so it first loads all it needs on another file.
    script = """
import os
from kappa_xl.cli import main
from kappa_xl.recompute import refresh
main(["recompute", "first.xlsx", "--out", "first"], standalone_mode=False)
refresh(open("first.xlsx", "rb").read()).content
if os.geteuid() == 0:
    os.chown("in/a.xlsx", 65534, 65534)
    os.setgroups([]), os.setgid(65534), os.setuid(65534)
main(["recompute", "in", "--out", "out"])
"""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        save(folder / "first.xlsx"), save(folder / "in" / "a.xlsx").chmod(0o440)
        command = [sys.executable, "-c", script]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert (result.returncode, result.stderr) == (0, "")
        copy = folder / "out" / "a.xlsx"
        assert stored_values(copy.read_bytes())["E6"] == "FAIL"
        assert (copy.stat().st_mode & 0o777, copy.stat().st_uid == 0) == (0o440, False)


def test_a_stale_result_that_is_held_back_leaves_the_file_untouched():
    before = save("a.xlsx", book(CELLS | {"E7": Formula("MYMACRO(E5)", "0.72")})).stat()
    result = run_command("recompute", "--in-place", "a.xlsx")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (2, "a.xlsx: not verified")
    assert Path("a.xlsx").stat().st_ino == before.st_ino


def acl(user):
    """Linux's form of: the owner and this user may read and write, and the group may not."""
    entries = [(1, 6, -1), (2, 6, user), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def attributes(path):
    return {name: os.getxattr(path, name) for name in os.listxattr(path)}


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except (AttributeError, OSError) as error:
        pytest.skip(f"needs extended attributes ({error})")


def test_an_acl_and_other_attributes_survive_and_a_folders_default_is_not_gained():
    private, plain = save("in/a.xlsx"), save("in/b.xlsx")
    set_attribute(private, "system.posix_acl_access", acl(1234))
    set_attribute(private, "user.origin", b"LIMS")
    set_attribute("in", "system.posix_acl_default", acl(4321))
    before = attributes(private), attributes(plain)
    assert run_command("recompute", "in", "--out", "out").exit_code == 0
    assert run_command("recompute", "in", "--in-place").exit_code == 0
    assert stored_values(private.read_bytes())["E6"] == "FAIL"
    assert (attributes(private), attributes(plain)) == before
    assert attributes("out/a.xlsx")["system.posix_acl_access"] == acl(1234)


def test_a_file_whose_attributes_cannot_be_kept_is_not_changed(monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    set_attribute(save("a.xlsx"), "user.origin", b"LIMS")
    monkeypatch.setattr(os, "setxattr", refuse)
    result = run_command("recompute", "--in-place", "a.xlsx")
    assert (result.exit_code, files()) == (2, {"a.xlsx": STALE_BOOK})
    assert "attributes cannot be kept" in result.stderr


def test_a_file_with_hard_links_is_copied_but_not_changed():
    os.link(save("a.xlsx"), "b.xlsx")
    result = run_command("recompute", "--in-place", "a.xlsx")
    assert (result.exit_code, files()) == (2, dict.fromkeys(["a.xlsx", "b.xlsx"], STALE_BOOK))
    assert "hard links" in result.stderr
    assert run_command("recompute", "--out", "out", "a.xlsx").exit_code == 0


def test_a_refreshed_kappa_cell_is_no_longer_marked_to_be_calculated_on_opening():
    block = fixed_array("KAPPA_CI(B2:C3)", "E1:F1", "#NAME?")
    block.attributes += ' aca="1" ca="1"'
    cells = {"E1": block, "F1": Raw(' t="e"><f ca="1"/><v>#NAME?</v></c>')}
    cells |= {"E5": Formula("KAPPA(B2:C3)", "#NAME?", ' ca="1"')}
    cells |= {"E6": Formula("OFFSET(E5,0,0)", "#NAME?", ' ca="1"')}
    assert run_command("recompute", "--in-place", save("a.xlsx", book(cells))).exit_code == 0
    assert re.findall("<f[^>]*>", unzipped(files()["a.xlsx"])[SHEET].decode()) == [
        '<f t="array" ref="E1:F1">',
        "<f>",
        '<f ca="1">',
    ]


def test_of_many_stale_cells_the_results_and_verdicts_are_shown_and_the_rest_counted():
    save("a.xlsx", book(CELLS | {f"D{row}": f"=E5*{row}" for row in range(1, 41)}))
    assert run_command("recompute", "a.xlsx").stdout.splitlines()[1:4] == [
        "  S!E5  =KAPPA(B2:C3)               stored 0.72, now 0.4",
        '  S!E6  =IF(E5>=0.6,"PASS","FAIL")  stored "PASS", now "FAIL"',
        "  and 40 other cells, which --all lists",
    ]
    assert run_command("recompute", "a.xlsx", "--all").stdout.count("stored -9") == 40
    trail = json.loads(run_command("recompute", "a.xlsx", "--json").stdout)
    assert len(trail["files"][0]["cells"]) == 42


def test_of_many_doubts_the_cause_comes_first():
    cells = {f"D{row}": f"=E5*{row}" for row in range(1, 41)} | {"Z99": Formula("MYMACRO()", 20)}
    lines = run_command("recompute", save("a.xlsx", book(CELLS | cells | {"B2": "=Z99"}))).stderr
    assert lines.splitlines()[::10] == [
        "a.xlsx: S!Z99 calls MYMACRO, a macro or another add-in's function. "
        "Its formula is =MYMACRO()",
        "a.xlsx: 34 more, which --all lists.",
    ]


def test_only_the_stale_values_differ_afterwards():
    run_command("recompute", "--in-place", save("a.xlsx"))
    expected = unzipped(STALE_BOOK)
    expected[SHEET] = expected[SHEET].replace(b">0.72<", b">0.4<").replace(b">PASS<", b">FAIL<")
    assert list(unzipped(files()["a.xlsx"]).items()) == list(expected.items())
    with zipfile.ZipFile("a.xlsx") as archive:
        assert {entry.compress_type for entry in archive.infolist()} == {zipfile.ZIP_DEFLATED}


def test_a_terminal_shows_progress(monkeypatch):
    from kappa_xl.cli.console import notes

    monkeypatch.setattr(notes, "_force_terminal", True)
    monkeypatch.setattr(notes, "is_interactive", True)
    monkeypatch.setitem(notes._environ, "TERM", "xterm")
    assert "1/2" in run_command("recompute", save("a.xlsx"), save("b.xlsx")).stderr


def test_the_manual_shows_what_the_commands_do():
    manual = (ROOT / "docs" / "recompute.md").read_text("utf-8")
    save("validations/2024/troponin.xlsx"), save("validations/2025/d-dimer.xlsx", CURRENT_BOOK)
    shown = re.search(r"```text\n(.*?)```", manual, re.DOTALL)[1]
    assert run_command("recompute", "validations").stdout.replace("\\", "/") == shown
    commands = re.findall(r"`kappa-xl (recompute [^`]*)`", manual)
    codes = [run_command(*shlex.split(command)).exit_code for command in commands]
    assert codes == [1, 1, 1, 0, 0]
