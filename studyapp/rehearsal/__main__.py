"""The process that `throwaway.perform` starts."""

import json
import signal
import sys
from contextlib import nullcontext

# Ctrl-C reaches every process, and `perform` ends this one. The second inherits the setting.
signal.signal(signal.SIGINT, signal.SIG_IGN)

from hits import PlatformError  # noqa: E402
from studyapp.rehearsal.second_core import SecondCore  # noqa: E402
from studyapp.rehearsal.stage import set_stage  # noqa: E402

script, second_core = json.loads(sys.argv[1]), SecondCore()
try:
    set_stage()
    # It starts before the rest is imported, so as to be ready for the first worker.
    with second_core if script.pop("on_two_cores") else nullcontext():
        from studyapp.rehearsal.whole_study import play

        print(play(**script, second_core=second_core))
except (ValueError, PlatformError) as error:
    print(error)
    sys.exit(1)
