class StudyError(ValueError):
    """A mistake that the researcher can mend. The message names the place and the fix."""
