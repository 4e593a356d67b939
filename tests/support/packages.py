"""Builds tiny Python and Debian packages, so that tests can install them without a network."""

import subprocess
import zipfile

from tests.support import files, services


def wheel(folder, name, version):
    """Writes a wheel that holds only its metadata, and returns its path."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = f"{name.replace('-', '_')}-{version}"
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        archive.writestr(f"{stem}.dist-info/METADATA", metadata)
        archive.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{stem}.dist-info/RECORD", "")
    return path


def deb(folder, name, depends=""):
    """Writes a Debian package that installs the file /usr/share/stand-ins/<name>, and returns its path."""
    source = folder.with_name(f"{folder.name}-source") / name
    control = f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: Nobody\nDescription: A stand-in\n"
    files.write(source / "DEBIAN/control", control + (f"Depends: {depends}\n" if depends else ""))
    files.write(source / "usr/share/stand-ins" / name, "")
    folder.mkdir(exist_ok=True)
    path = folder / f"{name}.deb"
    subprocess.run([services.program("dpkg-deb"), "--build", source, path], check=True, capture_output=True)
    return path
