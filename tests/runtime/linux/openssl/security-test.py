"""TLS, keys and Negotiate under the system's settings. Each program must print what it prints on .NET."""

import os
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import pencil
from harness.common import TESTS, must, run
from harness.programs import assembly_of

SOURCES = TESTS / "runtime/linux/openssl/security"

OPENSSL_SETTINGS = """openssl_conf = start
[start]
ssl_conf = tls
[tls]
system_default = defaults
[defaults]
"""

USES_ENGINE = """
using System.Security.Cryptography;
using RSA made = RSA.Create(1024);
File.WriteAllText("key.pem", made.ExportPkcs8PrivateKeyPem());
using var signer = new RSAOpenSsl(SafeEvpPKeyHandle.OpenPrivateKeyFromEngine("files", "key.pem"));
using var checker = new RSAOpenSsl(SafeEvpPKeyHandle.OpenPublicKeyFromEngine("files", "key.pem"));
byte[] signature = signer.SignData("x"u8, HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
foreach (RSA key in new[] { made, checker })
    Console.WriteLine(key.VerifyData("x"u8, signature, HashAlgorithmName.SHA256, RSASignaturePadding.Pss));
"""


def build(folder: Path, assembly: Path) -> Path:
    pencil(folder, "build", assembly, "-o", "program", "-O0", "--strict")
    return assembly


def as_on_dotnet(folder: Path, assembly: Path, *arguments: str, **variables: str | Path) -> str:
    env = os.environ | {name: str(value) for name, value in variables.items()}
    outcome = run([folder / "program", *arguments], folder, env=env)
    assert outcome.code == 0, outcome
    expected = run(["dotnet", assembly, *arguments], folder, env=env)
    assert outcome == expected, (outcome, expected)
    return outcome.stdout


def test_only_a_cipher_string_of_the_system_replaces_the_default_suites(folder: Path) -> None:
    assembly = build(folder, assembly_of(TESTS / "programs/system/tls_defaults.cs"))
    for setting, agreed in {
        "MinProtocol = TLSv1.2": ["ECDHE_RSA_WITH_AES_128_GCM_SHA256", "ECDHE_ECDSA_WITH_AES_256_CBC_SHA384"],
        "CipherString = AES128-SHA": ["RSA_WITH_AES_128_CBC_SHA"],
    }.items():
        (folder / "openssl.cnf").write_text(f"{OPENSSL_SETTINGS}{setting}\n")
        lines = as_on_dotnet(folder, assembly, "suites", OPENSSL_CONF=folder / "openssl.cnf").splitlines()
        assert [line.split(":")[0] for line in lines if "agrees" in line] == agreed, lines


def test_keys_come_from_an_engine(folder: Path) -> None:
    must(["gcc", "-shared", "-fPIC", SOURCES / "engine.c", "-lcrypto", "-o", "files.so"], folder)
    assembly = build(folder, assemble("engine.cs", USES_ENGINE))
    assert as_on_dotnet(folder, assembly, OPENSSL_ENGINES=folder) == "True\nTrue\n"


def test_newer_algorithms_are_there_when_openssl_has_them(folder: Path) -> None:
    assembly = build(folder, assembly_of(SOURCES / "newer_algorithms.cs"))
    lines = as_on_dotnet(folder, assembly).splitlines()
    assert len(lines) == 4 and all(line.startswith("True") or "not supported" in line for line in lines), lines


def test_negotiate_uses_gssapi_and_reports_its_absence(folder: Path) -> None:
    assembly = build(folder, assembly_of(SOURCES / "negotiate.cs"))
    (folder / "users").write_text("EXAMPLE.TEST:ada:secret\n")
    # With these settings Kerberos knows of no server or ticket, and asks DNS for none.
    (folder / "krb5.conf").write_text(
        "[libdefaults]\ndns_lookup_kdc = false\ndns_lookup_realm = false\ndns_canonicalize_hostname = false\n"
    )
    settings = {"NTLM_USER_FILE": folder / "users", "KRB5_CONFIG": folder / "krb5.conf"}
    settings |= {name: folder / "absent" for name in ("KRB5CCNAME", "KRB5_KTNAME", "KRB5_CLIENT_KTNAME")}
    printed = as_on_dotnet(folder, assembly, "NTLM,Negotiate", **settings)
    assert printed.count("secret: NTLM NTLM EXAMPLE.TEST\\ada") == printed.count("True True True True False") == 2
    assert printed.count("wrong: GenericFailure") == 2, printed
    (folder / "libgssapi_krb5.so.2").write_text("not a library")
    printed = as_on_dotnet(folder, assembly, "Negotiate", LD_LIBRARY_PATH=folder, **settings)
    assert printed == "first step: Unsupported\nTypeInitializationException\n", printed
