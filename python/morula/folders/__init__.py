"""What every command's output folder has: a lock, a record, guarded files, its inputs' places and a log of edits."""
