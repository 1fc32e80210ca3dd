"""The Generalization workspace: data and model on the left, and one of six views."""

import pkgutil
from collections.abc import Iterator
from functools import partial
from typing import Any

from PySide6.QtWidgets import QStackedWidget, QWidget

from explorer.core.codes import Codes
from explorer.core.images import ImageSet
from explorer.core.project import Section
from explorer.core.runner import Lane
from explorer.generalization.data.source import Source
from explorer.generalization.document import CodesFile, Document, about, from_section, to_section
from explorer.generalization.runs import Run
from explorer.generalization.study import shipped
from explorer.generalization.views import codes_on_grid
from explorer.ui.generalization.desk import Desk, View
from explorer.ui.generalization.inputs import Inputs
from explorer.ui.widgets.controls import Segmented, box, button, column, row
from explorer.ui.widgets.report import Chapter
from explorer.ui.widgets.workspace import Host

_PAGES = {
    "data": ("Data", "data_page:DataPage"),
    "training": ("Training", "training_page:TrainingPage"),
    "explore": ("Explore", "explore_page:ExplorePage"),
    "readouts": ("Read-outs", "evaluation_pages:ReadoutPage"),
    "metrics": ("Metrics", "evaluation_pages:MetricPage"),
    "sweep": ("Sweep", "sweep_page:SweepPage"),
}
_LARGE_HEARTS = {"split": "region", "withhold": "shape=heart, scale=0.9..1"}


class GeneralizationWorkspace(Desk):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.pages: dict[str, View] = {}
        """Each is built when it is first shown."""
        self._sides: dict[str, QWidget] = {}
        self._pictures, self._side = QStackedWidget(), column()
        self.views = Segmented({name: title for name, (title, _) in _PAGES.items()})
        self.views.set_value("readouts")
        self.views.chosen.connect(self.show_view)
        self.page_wanted.connect(self.show_view)
        self.inputs = Inputs(self)
        self.groups_button = button("Test in Groups", self.test_in_groups, icon="groups")
        self.groups_button.setFlat(True)
        self.arrange(
            self._pictures,
            inputs=self.inputs.panels,
            findings=[box(self._side)],
            toolbar=box(row(self.views, None, self.groups_button, margin=5), "bar"),
        )
        self._fill_menu()

    def _fill_menu(self) -> None:
        for number, (name, (title, _)) in enumerate(_PAGES.items(), 1):
            self.add_action(title, partial(self.show_view, name), f"Alt+{number}")
        self.menu.addSeparator()
        self.add_action("&Open Data or Codes…", self.inputs.open_file, icon="open")
        self.add_action("&Train or Stop", self.inputs.toggle_training, "Ctrl+T", icon="play")
        self.add_action("Start or Stop the S&weep", self._toggle_sweep, "Ctrl+Shift+T")
        self.menu.addSeparator()
        self._of_result = (
            self.add_action("&Evaluate Again", self.evaluate_again),
            self.add_action("&Remove the Result", self.inputs.remove, icon="delete"),
            self.add_action("Test the Codes in &Groups", self.test_in_groups, icon="groups"),
        )

    # The shell's hooks

    def open_default(self) -> None:
        example = shipped()
        self.shelf = example.runs
        self.history.reset(Document(example.source, example.runs[0].recipe, sweep=example.sweep))
        self.show_result(0)

    def open_example(self, name: str) -> None:
        self.shelf = self.shelf or shipped().runs
        if name == "withheld":
            split = self.document.recipe.split.but(_LARGE_HEARTS)
            recipe = self.document.recipe.model_copy(update={"split": split})
            self.commit("Open example", source=Source(), recipe=recipe)
            self.views.set_value("data")
            self.show_result(min(self.results, default=0))
            return
        run = next(run for run in shipped().runs if run.model.speaks == (name == "message"))
        places = [at for at, it in self.results.items() if it.evaluation == run.evaluation]
        self.views.set_value("explore")
        self.show_result(places[0] if places else self.shelve(run))

    def open_content(self, content: Source | ImageSet | CodesFile | Codes) -> None:
        if isinstance(content, Source | ImageSet):
            self.views.set_value("data")
            page = self._page("data")
            page.forget(page.key)  # a file that is opened again may have been mended
            self.inputs.choose(content if isinstance(content, Source) else Source.holding(content))
            return
        file = content if isinstance(content, CodesFile) else CodesFile("Codes", content)
        place = self.shelve(file)
        self.views.set_value("metrics" if self.views.value() == "metrics" else "readouts")
        self.commit(f"Open {file.title}", opened=self.document.opened | {place})
        self.show_result(place)
        self.evaluate()

    def restore(self, section: Section) -> None:
        document, self.shelf, shown = from_section(section)
        if not document.results(self.shelf):
            self.views.set_value("sweep" if self.shelf else "data")
        self.history.reset(document)
        self.show_result(shown)

    def save(self) -> Section:
        return to_section(self.document, self.shelf, self.result)

    def chapters(self) -> Iterator[Chapter]:
        """The evaluation, and whichever other views have been looked at."""
        if result := self.result:
            recipe = result.recipe
            own = [recipe.split, recipe.model] if isinstance(result, Run) else []
            yield Chapter(result.title, [about(result), *own, recipe.readouts, recipe.metrics])
        for name, (title, _) in _PAGES.items():
            if name in self.pages or (result and name in ("readouts", "metrics")):
                yield Chapter(title, self._page(name).report())

    # Views

    def _page(self, name: str) -> View:
        if name not in self.pages:
            page = self.pages[name] = pkgutil.resolve_name(f"{__package__}.{_PAGES[name][1]}")(self)
            self._pictures.addWidget(page.picture)
            self._sides[name] = box(column(*page.side, spacing=14))
            self._side.addWidget(self._sides[name])
            self._sides[name].hide()
        return self.pages[name]

    def show_view(self, name: str) -> Any:
        self.views.set_value(name)
        self.redraw()
        return self.pages[name]

    def redraw(self) -> None:
        self.inputs.refresh()
        for action in self._of_result:
            action.setEnabled(self.result is not None)
        self.groups_button.setVisible(self.result is not None)
        self.groups_button.setText("Encoding…" if self.running("groups") else "Test in Groups")
        page = self._page(name := self.views.value())
        self._pictures.setCurrentWidget(page.picture)
        for each, side in self._sides.items():
            side.setVisible(each == name)
        page.refresh()

    def _toggle_sweep(self) -> None:
        if self.inputs.accept():
            self.show_view("sweep").toggle()

    def test_in_groups(self) -> None:
        hand_over = partial(self.host.open_in, "groups")
        if isinstance(result := self.result, Run):
            title = "Encoding every image for Groups"
            self.start(
                Lane.QUICK,
                codes_on_grid,
                result,
                key="groups",
                title=title,
                done=hand_over,
                ended=self.redraw,
            )
            self.redraw()
        elif result:
            hand_over(result.codes)
