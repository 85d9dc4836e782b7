"""The process that `throwaway.perform` starts."""

import gc
import json
import sys

import django

from hits import PlatformError

# At Python's own thresholds, a twentieth of a rehearsal goes on looking for garbage.
gc.set_threshold(50_000)
django.setup()

from studyapp.rehearsal.whole_study import play  # noqa: E402

try:
    print(play(**json.loads(sys.argv[1])))
except (ValueError, PlatformError) as error:
    print(error)
    sys.exit(1)
except KeyboardInterrupt:
    sys.exit(130)
