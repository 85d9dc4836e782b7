"""The process that `throwaway.perform` starts."""

import json
import sys

from hits import PlatformError
from studyapp.rehearsal.stage import set_stage

set_stage()

from studyapp.rehearsal.whole_study import play  # noqa: E402

try:
    print(play(**json.loads(sys.argv[1])))
except (ValueError, PlatformError) as error:
    print(error)
    sys.exit(1)
except KeyboardInterrupt:
    sys.exit(130)
