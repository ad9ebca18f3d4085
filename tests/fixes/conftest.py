from tests.support.fake_model import model  # noqa: F401
from tests.support.fix_fleet import fleet, github  # noqa: F401
