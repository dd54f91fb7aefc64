import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ENDLESS = """
import golfsim, numba

@golfsim.compiled
def act(game):
    print("looping")
    count = 0
    while count >= 0:
        count = (count + game.turn + 1) % 7
    return count
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_second_ctrl_c_ends_an_endless_loop_and_names_it(folder):
    Path("mine.py").write_text(ENDLESS)
    command = [sys.executable, "-u", "-m", "golfsim", "simulate", "mine.py", "--holes", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "looping\n"
            for _ in range(2):
                time.sleep(0.3)
                process.send_signal(signal.SIGINT)
            assert "an endless loop in an agent" in process.communicate(timeout=60)[1]
            assert process.returncode == 130
        finally:
            process.kill()
