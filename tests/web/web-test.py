"""Web applications, from their sources to their answers. service.out is what the published service prints on .NET."""

import os
import shutil
from pathlib import Path

from harness.commands import output_of, pencil
from harness.common import TESTS, difference, must
from harness.projects import write_files


def test_a_service_answers_as_on_dotnet_and_stops_cleanly(folder: Path) -> None:
    source, out = folder / "source", folder / "out"
    shutil.copytree(TESTS / "web/service", source)
    out.mkdir()
    pencil(out, "build", source, "--strict")
    shutil.rmtree(source)
    expected = (TESTS / "web/service.out").read_text()
    actual = must(["env", "-i", f"HOME={folder}", out / "service"], out).stdout
    assert actual == expected, difference(expected, actual)


def test_a_lone_file_gets_its_assets_but_none_is_put_among_its_sources(folder: Path) -> None:
    source = '#:sdk Microsoft.NET.Sdk.Web\nConsole.Write(new PathString("/a b").ToUriComponent());'
    home, out = folder / "home", folder / "out"
    write_files(home, {"site.cs": source, "wwwroot/note.txt": "note", "appsettings.json": "{}"})
    assert "adds no files to the project's own folder" in pencil(home, "build", "site.cs").stderr
    assert sorted(os.listdir(home)) == ["appsettings.json", "site", "site.cs", "wwwroot"]
    assert os.listdir(home / "wwwroot") == ["note.txt"]

    out.mkdir()
    assert not pencil(out, "build", "../home/site.cs").stderr
    assert output_of(out / "site") == "/a%20b"
    assert sorted(os.listdir(out)) == ["appsettings.json", "site", "site.staticwebassets.endpoints.json", "wwwroot"]
    assert sorted(os.listdir(out / "wwwroot")) == ["note.txt", "note.txt.br", "note.txt.gz"]
