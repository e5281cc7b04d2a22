"""What a newcomer waits for: the help, the demo's first alert, a stop and a restart."""

import argparse
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def help_seconds(command):
    started = time.monotonic()
    subprocess.run([command, "--help"], stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def demo_seconds(command, home, echo):
    """Until the address is printed, until the first alert, and from Ctrl-C to the end."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NEWSVANE_")}
    started, greeted = time.monotonic(), None
    with subprocess.Popen(
        [command, "up", "--demo", "--port", "0", "--home", home],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=environment,
        cwd=home,
    ) as up:
        for line in up.stdout:
            echo(line)
            if "Ctrl-C" in line:
                greeted = time.monotonic()
            elif greeted and " ALERT " in line:
                break
        else:
            sys.exit("The demo ended without an alert. See why with --verbose.")
        alerted = time.monotonic()
        up.send_signal(signal.SIGINT)
        echo(up.communicate()[0])
    return greeted - started, alerted - started, time.monotonic() - alerted


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default=str(Path(sys.executable).with_name("newsvane")))
    parser.add_argument("--starts", type=int, default=2, help="all but the first find the data in place")
    parser.add_argument("--verbose", action="store_true", help="show what the demo prints")
    options = parser.parse_args()
    command = os.path.abspath(shutil.which(options.command) or options.command)
    echo = sys.stderr.write if options.verbose else len
    print(f"newsvane --help: {statistics.median(help_seconds(command) for _ in range(5)):.2f} s\n")
    print("| up --demo | Address | First alert | Stop |\n|---|--:|--:|--:|", flush=True)
    with tempfile.TemporaryDirectory() as home:
        for number in range(options.starts):
            seconds = " | ".join(f"{value:.1f} s" for value in demo_seconds(command, home, echo))
            print(f"| {'Restart' if number else 'New home'} | {seconds} |", flush=True)


main()
