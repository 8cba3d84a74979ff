"""Entry point for `python -m algstat_widgets.cli`."""

import sys

from . import main

sys.exit(main())
