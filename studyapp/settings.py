import os
from pathlib import Path

STUDY_FOLDER = Path(os.environ.get("SECONDGUESS_STUDY", ".")).resolve()
INSTALLED_APPS = ["studyapp"]
