"""Makes projects and packages for the tests in Python. Nothing comes from the network."""

import zipfile
from collections.abc import Mapping
from pathlib import Path


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def project(properties: str = "<OutputType>Exe</OutputType>", items: str = "") -> str:
    return f"""<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>
  <PropertyGroup>{properties}</PropertyGroup>
  <ItemGroup>{items}</ItemGroup>
</Project>
"""


def use_feed(folder: Path, feed: Path) -> None:
    """Projects under the folder then restore from the feed alone, and leave the user's packages as they are."""
    (folder / "nuget.config").write_text(
        f"""<configuration>
  <config><add key="globalPackagesFolder" value="{folder}/packages" /></config>
  <packageSources><clear /><add key="local" value="{feed}" /></packageSources>
</configuration>"""
    )


def nuspec(name: str, more: str = "") -> str:
    return f"""<package xmlns="http://schemas.microsoft.com/packaging/2013/05/nuspec.xsd"><metadata>
  <id>{name}</id><version>1.0.0</version><authors>tests</authors><description>For a test.</description>{more}
</metadata></package>"""


def write_package(path: Path, entries: Mapping[str, str | bytes], method: int = zipfile.ZIP_DEFLATED) -> None:
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
