import os

# As the fcb command does: numpy's pool of threads is of no use here.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

pytest_plugins = ["fcb_plugin.plugin", "fcb_plugin.suite"]
