"""Agent files that get a number from their neighbours, in each way that Python allows."""

import numpy as np

# The top of bot.py, which defines limit(), and the other files.
LAYOUTS = {
    "module": ("from settings import LIMIT\ndef limit(): return LIMIT", {"settings.py": "LIMIT = {}"}),
    "late": ("def limit():\n    import settings\n    return settings.LIMIT", {"settings.py": "LIMIT = {}"}),
    "by name": (
        "import importlib\nsettings = importlib.import_module('settings')\ndef limit(): return settings.LIMIT",
        {"settings.py": "LIMIT = {}"},
    ),
    "helper": (
        "from helper import limit",
        {"helper.py": "def limit():\n    from settings import LIMIT\n    return LIMIT", "settings.py": "LIMIT = {}"},
    ),
    "package": (
        "import parts.helper\ndef limit(): return parts.helper.limit()",
        {
            "parts/__init__.py": "",
            "parts/helper.py": "import parts\ndef limit():\n    from . import settings\n    return settings.LIMIT",
            "parts/settings.py": "LIMIT = {}",
        },
    ),
    "bare folder": (
        "def limit():\n    from parts import settings\n    return settings.LIMIT",
        {"parts/settings.py": "LIMIT = {}"},
    ),
}
_ACT = "from tests.agents.bots import written_in\ndef act(view): return written_in(limit())(view)"


def written_in(limit):
    """It prefers that slot, and otherwise makes its first legal move."""
    return lambda view: np.where(view.legal[:, 5 + limit], 5 + limit, view.legal.argmax(axis=1))


def write_bot(folder, layout, limit):
    top, others = LAYOUTS[layout]
    for name, source in {"bot.py": f"{top}\n{_ACT}", **others}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source.format(limit))
    return folder / "bot.py"
