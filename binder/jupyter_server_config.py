"""Let the browser keep JupyterLab's icons, as `algstat_widgets/cli/launch.py` does and explains."""

import os

c = get_config()  # noqa: F821
base = os.environ.get("JUPYTERHUB_SERVICE_PREFIX", "/")
c.ServerApp.static_immutable_cache = [f"{base}static/favicons/"]
