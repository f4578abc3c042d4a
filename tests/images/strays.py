"""What desktops and file servers leave in folders."""

FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "#recycle", ".Trashes")


def scatter(root):
    """In every folder: the usual files, and macOS's twin of each entry. At the top: bins with copies of the names."""
    entries = [root, *root.rglob("*")]
    for entry in entries[1:]:
        entry.with_name(f"._{entry.name}").write_bytes(b"\0\5\26\7")
    for folder in filter(type(root).is_dir, entries):
        for name in (".DS_Store", "Thumbs.db", "desktop.ini"):
            (folder / name).write_bytes(b"\0\1")
    for name in FOLDERS:
        (root / name).mkdir()
        for file in filter(type(root).is_file, entries):
            (root / name / file.name).write_bytes(b"\0\1")
