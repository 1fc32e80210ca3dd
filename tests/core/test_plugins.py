import pytest

from explorer.core import plugins

ADD = "registry.add_graph_family({!r}, print)"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv(plugins.FOLDER_VARIABLE, str(tmp_path))

    def call(**sources):
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
        registry, found = plugins.load()
        return registry.graph_families, {each.name: each.error for each in found}

    return call


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("def register(:", "SyntaxError"),
        ("raise SystemExit(1)", "SystemExit"),
        ("", "no register"),
        (f"API_VERSION = 9\ndef register(registry): {ADD.format('Half')}", "API version 9"),
        (f"def register(registry): {ADD.format('Half')}; 1 / 0", "ZeroDivisionError"),
        (f"def register(registry): {ADD.format('Half')}; {ADD.format('Tree')}", "already is"),
    ],
)
def test_a_plugin_fails_alone_and_leaves_nothing(load, source, complaint):
    families, errors = load(broken=source, sound=f"def register(registry): {ADD.format('Mine')}")
    assert complaint in errors["broken"]
    assert errors["sound"] is None
    assert "Mine" in families
    assert "Half" not in families


def test_plugins_can_be_switched_off(load, monkeypatch):
    assert "Bit reversal" in load()[0]
    monkeypatch.setenv(plugins.DISABLE_VARIABLE, "1")
    families, errors = load(broken="1 / 0")
    assert (errors, "Bit reversal" in families, "Tree" in families) == ({}, False, True)
