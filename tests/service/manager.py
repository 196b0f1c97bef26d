"""A stand-in for `systemctl` and `launchctl`. It runs what the service file says, and again after a crash.

It logs its arguments to ~/calls, and fails for any that are listed in ~/refused.
"""

import configparser
import contextlib
import os
import plistlib
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

HOME = Path.home()
SUPERVISOR = HOME / "supervisor.pid"


def job():
    """The command, and whether to run it again when it fails."""
    for file in HOME.glob("Library/LaunchAgents/*.plist"):
        listed = plistlib.loads(file.read_bytes())
        assert listed["RunAtLoad"] and listed["Label"] == file.stem
        return listed["ProgramArguments"], listed["KeepAlive"] == {"SuccessfulExit": False}
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string((HOME / ".config/systemd/user/hermit.service").read_text())
    assert unit["Install"]["WantedBy"] == "default.target"
    line = unit["Service"]["ExecStart"].replace("%%", "%").replace("$$", "$")
    return shlex.split(line), unit["Service"]["Restart"] == "on-failure"


def supervise():
    command, restarts = job()
    while subprocess.call(command, cwd="/", env={"HOME": str(HOME)}) and restarts:
        time.sleep(0.2)
    SUPERVISOR.unlink()


def stop():
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        os.killpg(int(SUPERVISOR.read_text()), signal.SIGTERM)
        SUPERVISOR.unlink()


def start():
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    SUPERVISOR.write_text(
        str(subprocess.Popen([sys.executable, __file__], start_new_session=True, **quiet).pid)
    )


if __name__ == "__main__":
    if not (words := sys.argv[1:]):
        sys.exit(supervise())
    with (HOME / "calls").open("a") as calls:
        print(*words, *filter(os.environ.get, ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"]), file=calls)
    if (HOME / "refused").exists() and (HOME / "refused").read_text() in words:
        sys.exit(1)
    if {"disable", "restart", "bootout", "kickstart"} & set(words):
        stop()
    if {"enable", "restart", "bootstrap", "kickstart"} & set(words):
        start()
