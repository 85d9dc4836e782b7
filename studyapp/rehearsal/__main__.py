"""The process that `throwaway.perform` starts."""

import json
import sys
from contextlib import nullcontext

from hits import PlatformError
from studyapp.rehearsal.second_core import SecondCore
from studyapp.rehearsal.stage import set_stage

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
except KeyboardInterrupt:
    sys.exit(130)
