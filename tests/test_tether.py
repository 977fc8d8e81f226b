import os
import sys
from subprocess import PIPE

import psutil

from bakeoff.components.tether import OWNER, is_alive
from tests.shell import until

STUBBORN = """
import os, signal, time
from bakeoff.components import tether
tether.GRACE_SECONDS = 0.2
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if os.fork():
    tether.tether()
    print(flush=True)
time.sleep(60)
"""


def test_a_process_and_its_child_end_with_their_owner_though_they_refuse_to():
    with psutil.Popen([sys.executable, "-c", "input()"], stdin=PIPE) as owner:
        environment = os.environ | {OWNER: str(owner.pid)}
        with psutil.Popen([sys.executable, "-c", STUBBORN], env=environment, stdout=PIPE) as work:
            work.stdout.readline()
            (child,) = work.children()
            owner.kill()
            until(lambda: not is_alive(work) and not is_alive(child), seconds=30, pause=0.05)
