import pytest

from studyapp.errors import StudyError
from studyapp.importing.column_map import load_map


def test_an_unquoted_boolean_is_told_to_go_in_quotes(tmp_path):
    path = tmp_path / "map.toml"
    path.write_text('[answers]\nsure = "said"\n[values.sure]\nY = true\n')
    with pytest.raises(StudyError, match=r'map.toml: values sure Y: .* in quotes, as in "true"'):
        load_map(path)
    path.write_text(path.read_text().replace("true", '"true"'))
    assert load_map(path).values == {"sure": {"Y": "true"}}
