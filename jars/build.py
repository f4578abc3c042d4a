"""Build the ImageJ plugin, `Morula_.jar`, from `src/` and the dialogs in `morula.commands`.

It needs a JDK and ImageJ's `ij.jar`.

python jars/build.py [--check] [--ij PATH_OF_IJ_JAR]
"""

import argparse
import hashlib
import io
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from morula.fiji.forms import plugin_files

SOURCE = Path(__file__).resolve().parent / "src"
JAR = SOURCE.with_name("Morula_.jar")  # ImageJ loads only the jars that have an underscore in their name.
DEBIAN_IJ = Path("/usr/share/java/ij.jar")
MANIFEST = "META-INF/MANIFEST.MF"
JAVAC = ["javac", "--release", "8", "-encoding", "UTF-8", "-proc:none", "-Werror"]
LINT = "-Xlint:all,-options"  # From JDK 21 on, "options" only says that Java 8 is old.


def files_in(folder: Path) -> dict[str, bytes]:
    """Return every file below a folder, by its name in a jar."""
    return dict(sorted((p.relative_to(folder).as_posix(), p.read_bytes()) for p in folder.rglob("*") if p.is_file()))


def compile_entries(ij: Path) -> dict[str, bytes]:
    """Return what the jar should hold. The manifest names the source and the compiler."""
    source = files_in(SOURCE) | plugin_files()
    digest = hashlib.sha256(repr([(name, text.splitlines()) for name, text in source.items()]).encode())
    compiler = subprocess.run(["javac", "-version"], capture_output=True, text=True, check=True).stdout.strip()
    manifest = f"Manifest-Version: 1.0\nSource-Digest: {digest.hexdigest()[:48]}\nCreated-By: {compiler}\n"
    with tempfile.TemporaryDirectory() as classes:
        java = [str(SOURCE / name) for name in source if name.endswith(".java")]
        if subprocess.run([*JAVAC, LINT, "-cp", str(ij), "-d", classes, *java], check=False).returncode:
            sys.exit("The plugin does not compile without warnings.")
        resources = {name: content for name, content in source.items() if not name.endswith(".java")}
        return {MANIFEST: manifest.encode(), **resources, **files_in(Path(classes))}


def pack(entries: dict[str, bytes]) -> bytes:
    """Return a jar with no dates and no compression, so that the same entries give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as jar:
        for name, content in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0
            jar.writestr(entry, content)
    return packed.getvalue()


def matches(entries: dict[str, bytes]) -> bool:
    """Return whether the jar is this build, byte for byte. Another compiler's jar need only name the same source."""
    with zipfile.ZipFile(JAR) as jar:
        *built_from, built_by = jar.read(MANIFEST).splitlines()
    *source, compiler = entries[MANIFEST].splitlines()
    return JAR.read_bytes() == pack(entries) if built_by == compiler else built_from == source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if the jar is out of date")
    parser.add_argument("--ij", type=Path, default=DEBIAN_IJ, help="ImageJ's jar, 1.53t or newer")
    arguments = parser.parse_args()
    entries = compile_entries(arguments.ij)
    if not arguments.check:
        partial = JAR.with_suffix(".partial")
        partial.write_bytes(pack(entries))
        partial.replace(JAR)
    elif not matches(entries):
        sys.exit(f"{JAR.name} does not match its source. Run: python jars/build.py")


if __name__ == "__main__":
    main()
