import pytest

from memories import nesting


@pytest.mark.parametrize("core", [[], {}, [1], {"name": "value"}])
def test_only_objects_and_lists_count_as_levels(core):
    data = {"outer": [0, core]}
    assert not nesting.is_too_deep(data, 3)
    assert nesting.is_too_deep(data, 2)


def test_data_too_deep_to_recurse_into_is_measured():
    data = []
    for _level in range(10_000):
        data = [data]
    assert nesting.is_too_deep(data, 10_000)
