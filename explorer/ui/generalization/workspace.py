"""The Generalization workspace: its document, its runs, and its pages."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, ClassVar

from explorer.core.codes import Codes
from explorer.core.images import ImageSet
from explorer.core.project import Section
from explorer.core.runner import Lane
from explorer.generalization.data.source import Source
from explorer.generalization.document import (
    CodesFile,
    GeneralizationDocument,
    about,
    from_section,
    to_section,
)
from explorer.generalization.runs import AutoencoderRun
from explorer.generalization.study import shipped
from explorer.generalization.views import codes_on_grid
from explorer.ui.generalization.inputs import AutoencoderPanel, DataPanel, ResultPanel
from explorer.ui.generalization.runs import Runs
from explorer.ui.widgets.controls import button
from explorer.ui.widgets.report import Chapter
from explorer.ui.workspace.host import Host
from explorer.ui.workspace.paged import PagedWorkspace

_MOST_PROBES = 8  # in a project
_LARGE_HEARTS = {"split": "region", "withhold": "shape=heart, scale=0.9..1"}


class GeneralizationWorkspace(PagedWorkspace[GeneralizationDocument]):
    pages: ClassVar = {
        "data": ("Data", ".pages.data:DataPage"),
        "training": ("Training", ".pages.training:TrainingPage"),
        "explore": ("Explore", ".pages.explore:ExplorePage"),
        "readouts": ("Read-outs", ".pages.readouts:ReadoutsPage"),
        "metrics": ("Metrics", ".pages.metrics:MetricsPage"),
        "sweep": ("Sweep", ".pages.sweep:SweepPage"),
        "probe": ("Probe", ".pages.probe:ProbePage"),
    }
    saved_results = ("probe",)

    def __init__(self, host: Host) -> None:
        super().__init__(host, GeneralizationDocument())
        context = self.context
        context.page = "readouts"
        self.runs = runs = Runs(context)
        runs.added.connect(self.edited)
        self.shared = (runs,)
        self.result_panel, self.data_panel = ResultPanel(context, runs), DataPanel(context, runs)
        self.model_panel = AutoencoderPanel(context, runs, self.data_panel)
        self.groups_button = button("Test in Groups", self.test_in_groups, icon="groups")
        self.groups_button.setFlat(True)
        self.groups_button.setToolTip("Test whether the codes are equivariant")
        self.result_panel.add(self.groups_button)
        self.furnish(
            inputs={"result": self.result_panel, "data": self.data_panel, "model": self.model_panel}
        )
        add = self.add_action
        add("&Open Data or Codes…", self.data_panel.open_file, icon="open")
        add("&Train or Stop", self.model_panel.train_button.start_or_stop, "Ctrl+T", icon="play")
        add("Start or Stop the S&weep", self._toggle_sweep, "Ctrl+Shift+T")
        self.menu.addSeparator()
        self._of_result = (
            add("&Evaluate Again", runs.evaluate_again),
            add("&Remove the Result", runs.remove, icon="delete"),
            add("Test the Codes in &Groups", self.test_in_groups, icon="groups"),
        )

    def draw(self) -> None:
        for action in self._of_result:
            action.setEnabled(self.runs.result is not None)
        probing = self.context.page == "probe"
        self.result_panel.setHidden(probing and not isinstance(self.runs.result, CodesFile))
        of_file = self.context.page == "data" and self.runs.file is not None
        for panel in (self.data_panel, self.model_panel):
            panel.setHidden(probing or of_file)
        self.groups_button.setText("Encoding…" if self.running("groups") else "Test in Groups")
        self.groups_button.setVisible(self.runs.result is not None)

    def open_default(self) -> None:
        example = shipped()
        self.runs.log, self.runs.chosen = example.runs, 0
        self.history.reset(GeneralizationDocument(example.source, sweep=example.sweep))

    def open_example(self, name: str) -> None:
        runs = self.runs
        runs.log = runs.log or shipped().runs
        if name == "withheld":
            runs.showing_file = False
            runs.chosen = min(runs.results, default=0)
            split = self.document.recipe.split.but(_LARGE_HEARTS)
            with self.drawing_once():
                self.context.change("Open Example", source=Source(), **{"recipe.split": split})
                self.show_page("data")
        else:
            run = next(it for it in shipped().runs if it.model.has_messages == (name == "message"))
            places = [at for at, it in runs.results.items() if it.evaluation == run.evaluation]
            runs.chosen = places[0] if places else runs.keep(run)
            self.show_page("explore")

    def open_content(self, content: Source | ImageSet | CodesFile | Codes) -> None:
        with self.drawing_once():
            if isinstance(content, Source | ImageSet):
                self.context.results.forget("grid")  # a file that is opened again may have changed
                self.context.results.forget("probed")
                source = content if isinstance(content, Source) else Source.holding(content)
                probing = self.context.page == "probe"
                (self.page("probe").panel if probing else self.data_panel).choose(source)
            else:
                file = content if isinstance(content, CodesFile) else CodesFile("Codes", content)
                old, probe = self.runs.result, self.document.file_probe
                names = old.codes.factor_names if isinstance(old, CodesFile) else ()
                if names != file.codes.factor_names:  # the region names the last file's factors
                    probe = probe.but({"withhold": ""})
                place = self.runs.chosen = self.runs.keep(file)
                opened = self.document.opened | {place}
                self.context.change(f"Open {file.title}", opened=opened, file_probe=probe)
                self.runs.showing_file, page = True, self.context.page
                page = page if page in ("metrics", "probe") else "readouts"
                self.show_page("probe" if file.codes.layers else page)
                if self.context.page == "probe":
                    self.page("probe").panel.run()
                self.runs.evaluate()
                if dropped := file.codes.about_zeros():
                    kept = CodesFile(f"{file.title}, with zeros", file.codes.keeping_zeros())
                    self.notice.inform(dropped, {"0 is a symbol": partial(self.open_content, kept)})

    parse = staticmethod(from_section)

    def restore(self, section: Section) -> None:
        document, self.runs.log, self.runs.chosen, probes = section.parsed(self.parse)
        if not document.results(self.runs.log):
            self.context.page = "sweep" if self.runs.log else "data"
        with self.drawing_once():
            for inputs, probe in probes:
                self.context.results.put("probe", inputs, probe)
            self.history.reset(document)

    def save(self) -> Section:
        return self.save_later()()

    def save_later(self) -> Callable[[], Section]:
        finished = self.context.results.finished()
        probes: Any = [(it.inputs, it.value) for key, it in finished if key == "probe"]
        kept = probes[-_MOST_PROBES:]
        return partial(to_section, self.document, self.runs.log, self.runs.result, kept)

    def chapters(self) -> Iterator[Chapter]:
        if result := self.runs.result:
            recipe = result.recipe
            own = [recipe.split, recipe.model] if isinstance(result, AutoencoderRun) else []
            yield Chapter(
                result.title,
                [
                    about(result),
                    *filter(None, [self.result_panel.doubt.text()]),
                    *own,
                    recipe.readouts,
                    recipe.metrics,
                ],
            )
        yield from super().chapters()

    def _toggle_sweep(self) -> None:
        if self.model_panel.accept():
            self.show_page("sweep").start_button.start_or_stop()

    def test_in_groups(self) -> None:
        hand_over = partial(self.host.open_in, "groups")
        if isinstance(result := self.runs.result, AutoencoderRun):
            self.start(
                Lane.QUICK,
                codes_on_grid,
                result,
                key="groups",
                title="Encoding every image for Groups",
                done=hand_over,
                ended=self.redraw,
            )
            self.redraw()
        elif result:
            hand_over(result.codes)
