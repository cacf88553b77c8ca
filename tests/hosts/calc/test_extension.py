"""The extension as a file, and its link to Python. Neither needs LibreOffice."""

import ast
import contextlib
import io
import json
import sys
import zipfile
from typing import Annotated

import pytest
from lxml import etree

from kappa_xl.catalogue import FUNCTIONS
from kappa_xl.catalogue.declaration import Block, worksheet_function
from kappa_xl.catalogue.inputs import Cells
from kappa_xl.hosts.calc.build import build_extension, server_command
from kappa_xl.hosts.calc.extension import connection
from kappa_xl.hosts.calc.extension.connection import Connection, RefusedError, UnreachableError
from tests.recompute.books import unzipped
from tests.support import GRANTS, run_command

KAPPA = ("call", "KAPPA", [GRANTS])


def settings_in(parts):
    return json.loads(next(parts[name] for name in parts if name.endswith("settings.json")))


def test_a_new_function_needs_no_work_here(monkeypatch):
    @worksheet_function
    def kappa_later(scale: Annotated[Cells, 'As "1 to 5" & <more>.'], out: Cells = None) -> Block:
        """Says "hello"."""

    before = build_extension()[1]
    monkeypatch.setitem(FUNCTIONS, "KAPPA_LATER", kappa_later)
    content, version = build_extension()
    parts = unzipped(content)
    assert b"sequence< sequence< any > > KAPPA_LATER(" in parts["XKappa.idl"]
    assert settings_in(parts)["functions"]["KAPPA_LATER"]["help"] == 'Says "hello".'
    assert version != before


def test_its_parts_suit_libreoffices_own_python():
    python = '/home/Zoë "O\'Neil" {1}/python'
    parts = unzipped(build_extension(python)[0])
    assert settings_in(parts)["command"][:2] == [python, "-I"]
    imported = set()
    for name, content in parts.items():
        if name.endswith((".xml", ".xcu")):
            etree.fromstring(content)
        elif name.endswith(".py"):
            for node in ast.walk(ast.parse(content, feature_version=(3, 8))):
                if isinstance(node, ast.Import):
                    imported.update(each.name for each in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    imported.add(node.module)
    foreign = {name.split(".")[0] for name in imported} - sys.stdlib_module_names
    assert foreign == {"com", "org", "uno", "unohelper", "kappa_xl_in_calc"}


def test_build_only(tmp_path):
    target = tmp_path / "kappa_xl.OXT"
    for _ in range(2):
        assert run_command("install", "--build-only", target).exit_code == 0
    assert settings_in(unzipped(target.read_bytes()))["command"][0] == sys.executable
    with zipfile.ZipFile(other := io.BytesIO(), "w") as archive:
        archive.writestr("description.xml", "someone else's")
    target.write_bytes(other.getvalue())
    result = run_command("install", "--build-only", target)
    assert (result.exit_code, target.read_bytes()) == (2, other.getvalue())


def test_a_refusal_or_a_fault_spoils_only_its_own_request():
    with contextlib.closing(Connection(server_command())) as python:
        with pytest.raises(RefusedError, match="KeyError"):
            python.ask("call", "NO_SUCH", [], seconds=60)
        with pytest.raises(RefusedError, match="Go to the sheet"):
            python.ask("menu", "report", [("Book", False, [])], 0, "", [], [], seconds=60)
        assert python.ask(*KAPPA, seconds=60) == 0.4


def test_a_package_of_another_version_is_not_used():
    python = Connection([*server_command()[:-1], "0.0.1"])
    with pytest.raises(UnreachableError, match=r"extension is of version 0\.0\.1"):
        python.ask(*KAPPA, seconds=60)


def test_a_broken_python_is_left_alone_for_a_while_and_then_tried_again(tmp_path, monkeypatch):
    starts, script = tmp_path / "starts", tmp_path / "server.py"
    script.write_text(f"open({str(starts)!r}, 'a').write('x'); import no_numpy")
    with contextlib.closing(
        Connection([sys.executable, str(script), server_command()[-1]])
    ) as python:
        for _ in range(5):
            with pytest.raises(UnreachableError, match="No module named 'no_numpy'"):
                python.ask(*KAPPA, seconds=60)
        assert starts.read_text() == "xx"
        script.write_text("import sys, kappa_xl.hosts.calc.server as s; s.serve(sys.argv[1])")
        monkeypatch.setattr(connection, "PAUSE", 0)
        assert python.ask(*KAPPA, seconds=60) == 0.4


def test_a_python_that_does_not_even_read_is_ended():
    python = Connection([sys.executable, "-c", "import time; time.sleep(600)"])
    with pytest.raises(UnreachableError, match="no answer within 1 seconds"):
        python.ask("call", "KAPPA", ["x" * 10**6], seconds=1)
