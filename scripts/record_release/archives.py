"""Packs and unpacks folders."""

import tarfile


def pack(folder, target):
    """Writes the folder's contents to a .tar.gz that names no user of this machine."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(target, "w:gz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name, filter=_without_owner)


def unpack(source, folder):
    with tarfile.open(source) as archive:
        archive.extractall(folder, filter="data")


def _without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)
