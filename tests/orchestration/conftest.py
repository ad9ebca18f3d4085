from tests.support.dagster_runs import operator
from tests.support.fleet import fleet

__all__ = ["fleet", "operator"]
