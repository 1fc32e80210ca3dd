"""Draw the manual's pictures afresh: python docs/screenshots.py"""

import os
import tempfile
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from explorer.core.jobs import finish
from explorer.core.plugins import registry
from explorer.graphs.model_graph import trace_model
from explorer.graphs.settings import TraceSettings
from explorer.models.opening import with_model
from explorer.models.source import source_of
from explorer.ui.shell.application import application, settle
from explorer.ui.shell.preferences import Preferences
from explorer.ui.shell.window import MainWindow

IMAGES = Path(__file__).parent / "images"


def save(window, name):
    for _ in range(5):  # long enough for animations to end
        settle(window)
    window.grab().save(str(IMAGES / f"{name}.png"))


def real_models(window):
    graphs = window.show_page("graphs")
    for name in ("microsoft/resnet-50", "distilbert/distilgpt2"):
        window.models.open(source_of(name), download=True)
        settle(window)
    window.show_page("Model").examine()
    save(window, "examine")
    window.show_page("graphs").show_page("tokens")
    save(window, "tokens")
    source, settings = window.models.all[-2].source, TraceSettings(batch=3, backward=True)
    graphs.open_content(finish(with_model(source, trace_model, settings, source)))
    memory = graphs.page("memory")
    memory.budget.setText("60%")
    for control in (memory.plan_button, memory.measuring.button):
        settle(window)
        control.click()
    settle(window)
    graphs.player.go_to_peak()
    save(window, "memory")


def draw(window):
    save(window, "start")
    for entry in registry().workspaces:
        workspace = window.show_page(entry.name)
        if entry.name == "Model":
            window.open_example("vision-model")
        settle(window)
        if entry.name == "graphs":
            workspace.player.go_to_peak()
        save(window, entry.name.lower())
    groups = window.show_page("groups")
    groups.open_example("colour-dihedral")
    groups.show_page("model").inputs.run()
    save(window, "equivariance")
    window.show_page("generalization").show_page("probe").panel.run()
    save(window, "probe")
    window.open_example("roles-language")
    save(window, "language")
    window.set_theme("dark")
    window.open_example("traversal")
    save(window, "traversal")
    real_models(window)


if __name__ == "__main__":
    application()
    with tempfile.TemporaryDirectory() as folder:
        window = MainWindow(Preferences(Path(folder, "settings.ini")))
        window.set_theme("light")
        window.show()
        draw(window)
        window.shut_down()
