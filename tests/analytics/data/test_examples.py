import pytest

import analytics
from analytics.language import speaking


@pytest.mark.parametrize("name", analytics.EXAMPLES)
def test_every_column_and_level_is_described(name):
    data = analytics.example(name)
    assert list(data.variables) == data.frame.columns
    for variable in data.variables.values():
        assert variable.label
        if variable.order:
            assert data.factor(variable.name).levels == variable.order
        if variable.kind == "quantitative":
            assert data.frame[variable.name].dtype.is_numeric()


def test_labels_follow_the_language():
    with speaking("fr"):
        assert analytics.example("head_injury").factor("outcome").names[2] == "Décès"
    assert analytics.example("head_injury").variables["age"].title_with_unit == "Age (years)"


def test_an_unknown_example_lists_the_others():
    with pytest.raises(analytics.InputError, match="health_spending"):
        analytics.example("../pbc")
