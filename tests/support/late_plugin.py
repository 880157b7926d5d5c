"""Loads fairdice's pytest plugin once coverage has started. Its entry point would import the protocol before that."""


def pytest_configure(config):
    config.pluginmanager.import_plugin("fairdice_server.testing.plugin")
