"""The open model under the scene's group: by layer, by subgroup, by image and by sample size."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QStackedWidget, QWidget

from explorer.core.errors import InputError
from explorer.core.jobs import Job
from explorer.core.text import as_sentence
from explorer.examine.findings import Finding
from explorer.examine.questions import SCENE
from explorer.groups.document import GroupsDocument
from explorer.groups.scenes.examples import EXAMPLES
from explorer.groups.scenes.scene import Scene
from explorer.groups.vision import pixel_moves, statements
from explorer.groups.vision.document import Setup
from explorer.groups.vision.pictures import digest_of
from explorer.groups.vision.study import Study
from explorer.models.examples import VISION
from explorer.ui.groups.code_orbit import CodeOrbit
from explorer.ui.groups.findings import GroupFindings
from explorer.ui.groups.model_inputs import KEY, ModelInputs
from explorer.ui.groups.variance_bars import VarianceBars
from explorer.ui.widgets.charts import Chart
from explorer.ui.widgets.controls import (
    Segmented,
    box,
    column,
    label,
    narrow_choice,
    row,
    set_items,
)
from explorer.ui.widgets.panels import Panel, Verdicts, scrolling
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.model_pages import ModelNeed, best_so_far, refuse_stale
from explorer.ui.workspace.page import Page

_NEED = ModelNeed(
    ("images",),
    "Is a network invariant or equivariant to these moves, and at which layer?",
    "Open one that reads images in the Model workspace, or start with an example.",
    VISION,
)
_VIEWS = {"profile": "Layers", "variance": "Variance", "orbit": "Orbit", "curve": "Images"}
_BAND = "A band is the spread over images."


def _digest(folder: str, count: int, seed: int) -> Job[str]:
    """Return the digest of a folder's images, or nothing if they cannot be read."""
    with suppress(InputError):
        return (yield from digest_of(folder, count, seed))
    return ""


class ModelPage(Page[GroupsDocument]):
    def __init__(self, context: Context[GroupsDocument], findings: GroupFindings) -> None:
        super().__init__(context)
        self.inputs = ModelInputs(context, findings.model_setup)
        self.study: Study | None = None
        self._layer = ""
        """The layer that was chosen here. Until one is, it is the last."""
        self._setup = findings.model_setup
        self._visit = 0
        """It counts the user's returns to this page, at each of which the folder is read again."""
        self._outdated: Study | None = None
        """The study whose folder was last found to hold other images."""
        self.views, self.verdicts, self.remarks = Segmented(_VIEWS), Verdicts(), label(look="muted")
        self.measures, self.layers = narrow_choice("Measure"), narrow_choice("Layer")
        self.profile, self.curve = Chart("Profile by layer", 0), Chart("By number of images", 0)
        self.variance, self.orbit = VarianceBars(), CodeOrbit()
        self.captions = {name: label(look="muted") for name in ("profile", "variance", "curve")}
        self._stack = QStackedWidget()
        self._add_view(self.captions["profile"], self.profile)
        self._add_view(self.captions["variance"], scrolling(self.variance))
        self._stack.addWidget(self.orbit)
        self._add_view(self.captions["curve"], self.curve)
        about = (
            "A layer is invariant if averaging each orbit leaves 95% of its variance. It is "
            "equivariant if a linear map for each move reaches 0.95 in both equivariance and hits, "
            "on images that it was not fitted on. Read the measures together: each alone misleads."
        )
        self.arrange(
            column(row(self.views, None, self.measures), self._stack, margin=10),
            inputs=[self.inputs],
            findings=[Panel("Verdict", about, self.layers, self.verdicts, self.remarks)],
        )
        self.measures.setMinimumWidth(130)
        for changed in (self.views.chosen, self.measures.activated, context.models.changed):
            changed.connect(self._redraw_in_view)
        self.layers.textActivated.connect(self.choose_layer)
        self.variance.picked.connect(self.choose_layer)
        self.profile.picked.connect(lambda x, _: self.choose_layer(self.layers.itemText(round(x))))
        self.verdicts.chosen.connect(self._show_witness)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.applicationStateChanged.connect(self._check_folder)

    def _add_view(self, caption: QWidget, picture: QWidget) -> None:
        layout = column(caption, picture)
        layout.setStretchFactor(picture, 1)
        self._stack.addWidget(box(layout))

    def _check_folder(self) -> None:
        """Read the folder again, as the user may have changed it in another program."""
        if self._setup.value.folder:
            self._visit += 1
            self._redraw_in_view()

    def leave(self) -> None:
        self._visit += 1

    def choose_layer(self, layer: str) -> None:
        if self.layers.findText(layer) >= 0:
            self._layer = layer
            self.context.models.select_block(layer)
            self.redraw()

    def _show_witness(self, witness: str) -> None:
        has_orbits = self.study and witness in self.study.planes
        self.views.set_value("orbit" if has_orbits else "variance")
        self.choose_layer(witness)
        self.redraw()

    def draw(self) -> None:
        self.inputs.show_setup()
        self.study, status = self._study()
        found, view = self.study.findings, self.views.value()
        names = [each.layer for each in found.layers]
        layer = self._layer if self._layer in names else names[-1]
        offered = [name for name in statements.MEASURES if getattr(found.pixels, name)]
        set_items(self.layers, names)
        set_items(self.measures, offered)
        self.layers.setCurrentText(layer)
        self.verdicts.state(statements.statements(found, layer))
        self.remarks.setText(" ".join([*filter(None, [status]), *statements.remarks(found)]))
        self.measures.setVisible(view == "profile")
        self._stack.setCurrentIndex(list(_VIEWS).index(view))
        measure = self.measures.currentText()
        self.profile.show_data(statements.profile(found, measure))
        self.profile.point_out(names.index(layer))
        self.curve.show_data(statements.curve(found, layer))
        self.variance.show_findings(found, layer)
        self.orbit.show_layer(self.study, layer)
        self.captions["profile"].setText(f"{statements.MEASURES[measure]}. {_BAND}")
        self.captions["variance"].setText(statements.about_variance(found))
        self.captions["curve"].setText(
            f"While a fitted measure still rises, it is a lower bound. {_BAND}"
        )

    def _study(self) -> tuple[Study, str]:
        """Return the study of the present inputs, and a word on it if it is not finished."""
        scene, models = self.document, self.context.models
        assert isinstance(scene, Scene)
        try:
            pixel_moves.pixel_moves(pixel_moves.of_scene(scene))
        except InputError as error:
            example = EXAMPLES[SCENE]
            use = partial(self.context.commit, f"Open {example.title}", example.scene)
            raise NoResult(as_sentence(str(error)), f"Use {example.title}", use) from error
        refuse_stale(models, model := _NEED.selected(models))
        untested = f"{model.source.name} has not been tested with these moves and settings."
        offer = NoResult(untested, "Test the model", self.inputs.run)
        result = self.context.results.find(KEY, self.inputs.question())
        return best_so_far(result, offer, self._refuse_changed)

    def _refuse_changed(self, study: Study) -> None:
        """Refuse a study whose folder is known to hold other images. A missing one is not."""
        setup, digest = self._setup.value, study.findings.digest
        with suppress(NoResult):
            if digest:
                asked = setup.folder, setup.settings.samples, setup.settings.seed
                now = self.context.ask("folder", _digest, *asked, inputs=(study, self._visit))
                self._outdated = study if now not in ("", digest) else None
        if self._outdated is study:
            changed = "The images in the folder have changed since this test."
            raise NoResult(changed, "Test again", self.inputs.run)

    def open_finding(self, finding: Finding) -> None:
        self.context.commit("Open Finding", EXAMPLES[SCENE].scene)
        if (setup := Setup.checked({"settings": finding.settings})) != self._setup.value:
            self._setup.commit("Open Finding", setup)
        self.inputs.show_setup()
        self._layer = ""
        self.context.results.supply(KEY, self.inputs.question(), finding.result, self.inputs.run)

    def parts(self) -> Sequence[Part]:
        parts: list[Part] = [self.findings]
        for name, caption in self.captions.items():
            parts += [caption.text(), getattr(self, name)]
        return [*parts, self.orbit.about.text(), self.orbit.plane, self.inputs]
