"""The corrector's two child processes: `service` makes the edits, and `pictures` reads what the window shows.

They are apart so that looking never waits for editing. Their window is `morula.corrector` in Java.
"""
