"""A child of the plugin that starts a worker and then never answers."""

import subprocess
import sys
import time

from morula.fiji.child import serve


def answer(request, progress):
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
    print("A library prints.")
    progress("Working", 1, 2)
    time.sleep(300)


if __name__ == "__main__":
    print("So does a start-up file.", flush=True)
    serve(answer)
