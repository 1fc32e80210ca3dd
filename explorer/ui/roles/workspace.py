"""The Roles workspace: pages for a model's encodings, and others for a language model."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, ClassVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu

from explorer.core.plugins import registry
from explorer.core.project import Section
from explorer.core.settings import Record
from explorer.core.trees import Tree
from explorer.roles.document import RolesDocument, shipped_pair
from explorer.roles.examples import EXAMPLES, LANGUAGE_EXAMPLE
from explorer.roles.language.document import RESULTS, pack, unpack
from explorer.roles.language.template import shipped
from explorer.roles.models import ModelAndRoles, Network
from explorer.roles.own.model import OwnModel
from explorer.roles.own.sentences import Sentences
from explorer.roles.tasks.pairs import TaskChoice
from explorer.ui.roles.inputs import (
    ModelPanel,
    NetworkPanel,
    RolesPanel,
    SchemePanel,
    SentencesPanel,
)
from explorer.ui.roles.language.inputs import LanguagePanel
from explorer.ui.roles.language.session import NEED, Session
from explorer.ui.roles.scores import CurvesPane, about_models
from explorer.ui.roles.training import Training
from explorer.ui.widgets.controls import Segmented, literal
from explorer.ui.widgets.report import Chapter
from explorer.ui.workspace.host import Host
from explorer.ui.workspace.models import OpenModel
from explorer.ui.workspace.paged import PagedWorkspace

_LANGUAGE_PAGES = ("template", "prompt", "scores", "where", "layers")


class RolesWorkspace(PagedWorkspace[RolesDocument]):
    pages: ClassVar = {
        "surgery": ("Surgery", ".pages.surgery:SurgeryPage"),
        "sweep": ("Sweep", ".pages.sweep:SweepPage"),
        "compare": ("Compare", ".pages.compare:ComparePage"),
        "role": ("ROLE", ".pages.role:RolePage"),
        "rules": ("Rules", ".pages.rules:RulesPage"),
        "construction": ("TPR steps", ".pages.construction:ConstructionPage"),
        "search": ("Search", ".pages.search:SearchPage"),
        "template": ("Template", ".language.template:TemplatePage"),
        "prompt": ("Surgery", ".language.surgery:PromptPage"),
        "scores": ("Scores", ".language.scores:ScoresPage"),
        "where": ("Where", ".language.where:WherePage"),
        "layers": ("Layers", ".language.layers:LayersPage"),
    }

    saved_results: ClassVar = tuple(RESULTS)
    panels_above = 4

    def __init__(self, host: Host) -> None:
        super().__init__(host, RolesDocument())
        context = self.context
        self.training = training = Training(context)
        self.session = Session(context)
        self.curves = CurvesPane()
        self.curves.hide()
        self.model_panel = ModelPanel(context, training, self.toggle_curves)
        self.roles_panel = RolesPanel(context, training)
        self.network_panel = NetworkPanel(context, training, self.roles_panel)
        self.sentences_panel = SentencesPanel(context, training)
        self.scheme_panel, self.language_panel = SchemePanel(context), LanguagePanel(context)
        self.subject = Segmented({"surgery": "Encodings", "prompt": "Language model"})
        self.subject.chosen.connect(self._turn_to_subject)
        self._last_pages: dict[str, str] = {}
        self._selected = self._selection()
        host.models.changed.connect(self._follow_models)
        inputs = {
            "subject": self.subject,
            "language": self.language_panel,
            "model": self.model_panel,
            "scheme": self.scheme_panel,
            "network": self.network_panel,
            "sentences": self.sentences_panel,
            "roles": self.roles_panel,
        }
        self.furnish(inputs=inputs, timeline=self.curves)
        self._fill_menu()

    # The page in view says which of the two subjects is studied, and only its pages are offered.

    @property
    def in_language(self) -> bool:
        return self.context.page in _LANGUAGE_PAGES

    def offered_pages(self) -> list[str]:
        return [name for name in self.pages if (name in _LANGUAGE_PAGES) == self.in_language]

    def page(self, name: str) -> Any:
        self.shared = (self.session if name in _LANGUAGE_PAGES else self.training,)
        return super().page(name)

    def _turn_to_subject(self, first_page: str) -> None:
        self.show_page(self._last_pages.get(first_page, first_page))

    def _selection(self) -> tuple[OpenModel | None, str]:
        model = self.host.models.selected
        return model, model.layer if model else ""

    def _follow_models(self) -> None:
        """A layer that the user selects in any workspace becomes the one that is patched."""
        (before, old), (model, new) = self._selected, self._selection()
        self._selected = model, new
        if self.in_language:
            with self.drawing_once():
                if model is before and old not in ("", new) and self.document.language.every_layer:
                    self.language_panel.patch_every_layer(False)
                if self.isVisible():  # or its jobs would hold up those of the workspace in view
                    self.redraw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.in_language:
            self.redraw()

    def _fill_menu(self) -> None:
        add, surgery = self.add_action, partial(self.show_page, "surgery")
        add("Type a Se&quence", lambda: surgery().focus_sequence(), "Ctrl+L")
        add("&Clear the Edits", self._clear_edits, icon="reset")
        add("&Start from the Edited Sequence", lambda: surgery().adopt_edit())
        add("Open the &Parse in Graphs", lambda: surgery().open_parse(), icon="graphs")
        self.menu.addSeparator()
        self.examples_menu = QMenu("Train an &Example", self)
        for name in registry().tasks.entries:
            train = partial(
                self.training.choose_task, TaskChoice(name=name), self.network_panel.start
            )
            self.examples_menu.addAction(literal(name), train)
        self._training_actions = (
            self.menu.addMenu(self.examples_menu),
            add("&Train Network and Roles", self.network_panel.start, "Ctrl+T", icon="play"),
            add("&Learn Roles Only", self.roles_panel.start, "Ctrl+Shift+T"),
        )
        self._shipped_action = add(
            "&Use the Shipped Models", lambda: self.training.use("Use Model", shipped_pair())
        )
        add("Show or Hide Training Cur&ves", self.toggle_curves)

    def _clear_edits(self) -> None:
        self.show_page("prompt" if self.in_language else "surgery").clear_edits()

    def draw(self) -> None:
        self.subject.set_value("prompt" if self.in_language else "surgery")
        self._last_pages[self.subject.value()] = self.context.page
        for number, name in enumerate(self.offered_pages(), 1):
            self._tab_actions[name].setShortcut(f"Alt+{number}")
        self.language_panel.setVisible(self.in_language)
        self.scheme_panel.setVisible(self.context.page in ("surgery", "sweep"))
        for panel in (self.model_panel, self.network_panel, self.sentences_panel, self.roles_panel):
            panel.setHidden(self.in_language)
        for action in self._training_actions:
            action.setEnabled(not self.training.running)
        self._shipped_action.setEnabled(not self.document.pair.is_same(shipped_pair()))
        self.curves.show_models(self.document.pair)

    def toggle_curves(self) -> None:
        self.curves.setVisible(shown := self.curves.isHidden())
        self.model_panel.curves_button.setText(f"{'Hide' if shown else 'Show'} training curves")
        self.draw()

    def open_example(self, name: str) -> None:
        """Open it on the user's own models if they can do it, and otherwise on the shipped ones."""
        if name == LANGUAGE_EXAMPLE:
            with self.drawing_once():
                NEED.open_example(self.host.models)
                fields = {"language.template": shipped("translation"), "language.every_layer": True}
                self.context.change("Open Example", **fields)
                self.show_page("prompt")
            return
        studied, example = self.document.pair, EXAMPLES[name]
        network = studied.network
        able = studied.roles and isinstance(network, Network) and network.choice == TaskChoice()
        document = self.document if able else self.document.with_pair(shipped_pair())
        with self.drawing_once():
            self.context.commit("Open Example", document.with_chain(example.chain))
            self.show_page(example.view)
        if not able:
            self.notice.inform("This example uses the shipped models. Undo brings yours back.")

    def open_content(
        self, content: OwnModel | TaskChoice | Sentences | ModelAndRoles | Tree
    ) -> None:
        if isinstance(content, OwnModel | ModelAndRoles):
            studied = content if isinstance(content, ModelAndRoles) else ModelAndRoles(content)
            with self.drawing_once():
                self.show_page("surgery" if studied.roles else "compare")
                self.training.use("Open Model", studied)
            return
        self.show_page(self._last_pages.get("surgery", "surgery"))
        if isinstance(content, Tree):
            self.attempt(partial(self._add_tree, content))
        elif isinstance(content, Sentences):
            self.sentences_panel.offer(content)
            count = len(content.sequences)
            self.notice.inform(
                f"{content.name} has {count:,} sentences. Choose a model to encode them."
            )
        else:
            self.context.commit("Open Pairs", self.document.with_task(content))
            self.network_panel.set_folded(False)
            self.notice.inform(
                f"{content.name} has {len(set(content.pairs)):,} different pairs.",
                {"Train on them": self.network_panel.start},
            )

    def _add_tree(self, tree: Tree) -> None:
        document, name = self.document.with_tree(tree)
        with self.drawing_once():
            self.context.commit("Add Tree Scheme", document)
            page = self.show_page("compare")
        page.select(name)

    def chapters(self) -> Iterator[Chapter]:
        yield from super().chapters()
        if not self.in_language:
            yield Chapter("Models", list(about_models(self.document.pair)))

    @staticmethod
    def parse(section: Section) -> tuple[RolesDocument, list[tuple[str, str, Record]]]:
        return RolesDocument.from_section(section), unpack(section.data)

    def restore(self, section: Section) -> None:
        document, results = section.parsed(self.parse)
        self.context.page = "surgery" if document.pair.roles else "compare"
        self.history.reset(document)
        for result in results:
            self.context.results.put(*result)

    def save(self) -> Section:
        return self.save_later()()

    def save_later(self) -> Callable[[], Section]:
        finished = self.context.results.finished()
        return partial(
            _section, self.document, [(key, it.inputs, it.value) for key, it in finished]
        )


def _section(document: RolesDocument, results: list[tuple[str, object, Any]]) -> Section:
    section = document.to_section()
    return Section({**section.data, "results": pack(results)}, section.tensors)
