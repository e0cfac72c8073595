"""What `pencil build` leaves beside its output, and what it leaves alone there."""

from pathlib import Path

from harness.commands import contents, pencil, place_hello
from harness.projects import write_files

CONTENT = {"appsettings.json": "1", "wwwroot/.well-known/key": "2", "plugins/extra.dll": "3", "notes.txt": "4"}
FOR_THE_HOST = """hello hello.pdb other.dll de/hello.resources.dll runtimes/win/native/a.dll .git/HEAD
    publish/hello.dll publish/appsettings.json""".split()


def texts(folder: Path) -> dict[str, str]:
    files = {str(path.relative_to(folder)): data for path, data in contents(folder).items()}
    return {name: data.decode() for name, data in files.items() if name != "hello"}


def make_app(folder: Path) -> tuple[Path, Path]:
    app, out = folder / "app", folder / "out"
    place_hello(app)
    write_files(app, CONTENT | {"hello.runtimeconfig.json": "{}", "hello.deps.json": "{}"})
    out.mkdir()
    return app, out


def test_only_the_content_of_a_folder_that_the_sdk_made_is_copied(folder: Path) -> None:
    app, out = make_app(folder)
    write_files(app, dict.fromkeys(FOR_THE_HOST, ""))
    inner = app / "inner"
    inner.mkdir()
    for _ in range(2):
        assert not pencil(inner, "build", "../hello.dll").stderr
        assert texts(inner) == CONTENT

    (app / "hello.deps.json").unlink()
    pencil(out, "build", "../app/hello.dll")
    assert not texts(out)


def test_only_pencils_own_unchanged_copies_are_replaced_or_removed(folder: Path) -> None:
    app, out = make_app(folder)
    write_files(out, {"notes.txt": "4", "plugins": "a file"})
    assert "expects plugins/extra.dll beside it" in pencil(out, "build", "../app/hello.dll").stderr

    write_files(out, {"appsettings.json": "edited"})
    assert "appsettings.json" not in pencil(out, "build", "../app/hello.dll").stderr
    write_files(app, dict.fromkeys(CONTENT, "new"))
    assert "expects appsettings.json and 2 more" in pencil(out, "build", "../app/hello.dll").stderr
    kept = {"appsettings.json": "edited", "notes.txt": "4", "plugins": "a file"}
    assert texts(out) == kept | {"wwwroot/.well-known/key": "new"}

    for name in CONTENT:
        (app / name).unlink()
    assert not pencil(out, "build", "../app/hello.dll").stderr
    assert texts(out) == kept
