import os

import pytest

if not os.getenv("BOTYARD_REQUIRE_PROGRAMS"):
    pytest.importorskip("websockets")
