"""Where a report may be written."""

from pathlib import Path

import pytest

import socsim
from socsim.cli.studies import conclude


@pytest.mark.parametrize(("name", "said"), [("report.pdf", "Name it report.html"), (".", "is a folder")])
def test_a_name_that_will_not_do_is_refused_before_the_study_is_run(name, said):
    with pytest.raises(socsim.InputError, match=said):
        conclude(lambda: pytest.fail("The study was run."), as_json=False, report=Path(name))
