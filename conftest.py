pytest_plugins = ["fcb_plugin.plugin", "fcb_plugin.suite"]
