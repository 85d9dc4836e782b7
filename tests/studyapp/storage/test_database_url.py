import pytest

from studyapp.errors import StudyError
from studyapp.settings import postgresql


@pytest.mark.parametrize(
    "url", ["postgresql://127.0.0.1", "postgresql://me:hush/hush@127.0.0.1/study", "study.sqlite3"]
)
def test_a_mistaken_url_gets_a_message_without_the_password(url):
    with pytest.raises(StudyError, match="DATABASE_URL must") as raised:
        postgresql(url)
    assert "hush" not in str(raised.value)
