"""The Roles workspace: its document, and the gestures and jobs that change it."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from explorer.core.errors import explain
from explorer.core.jobs import Job, Progress
from explorer.core.project import Section
from explorer.core.runner import Lane
from explorer.roles import jobs
from explorer.roles.document import Document, shipped_pair
from explorer.roles.examples import EXAMPLES
from explorer.roles.models import Pair
from explorer.roles.task import Edit, Tokens
from explorer.ui.roles.operation import Operation
from explorer.ui.roles.training import ScoresPanel, TrainingPanel
from explorer.ui.widgets.controls import box, button, column, label
from explorer.ui.widgets.history import History
from explorer.ui.widgets.panels import Panel
from explorer.ui.widgets.workspace import Host, Workspace

if TYPE_CHECKING:
    from explorer.ui.widgets.plots import CurvePlot


class RolesWorkspace(Workspace):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        document = Document()
        self.history = History(self.undo_stack, document, self._redraw)
        self.curves: CurvePlot | None = None
        self._examined: tuple[Pair, Edit] | None = None

        self.operation = operation = Operation(self)
        operation.original.typed.connect(self._start_from)
        operation.edited.typed.connect(lambda words: self._edit("Edit command", words))
        for command in (operation.original, operation.edited):
            command.swapped.connect(lambda words: self._edit("Swap filler", words))

        self.network_panel = TrainingPanel(
            "Network",
            "A GRU encoder and decoder that turn commands into actions through a single vector. "
            "Once it is trained, its roles are learned with the settings below.",
            document.network_settings,
            ("epochs", "noise", "seed", "device"),
            "Train network and roles",
            self.train_network,
        )
        self.roles_panel = TrainingPanel(
            "Roles",
            "ROLE learns which role each word takes, so that the sum of the bindings matches the "
            "network's encoding. The network itself does not change.",
            document.role_settings,
            ("epochs", "roles", "seed", "device"),
            "Learn roles only",
            self.learn_roles,
        )
        self.network_panel.changed.connect(
            lambda new: self._commit("Change settings", network_settings=new)
        )
        self.roles_panel.changed.connect(
            lambda new: self._commit("Change settings", role_settings=new)
        )
        self.scores = ScoresPanel()
        self.provenance = label()
        self.shipped_button = button("Use the shipped models", self.use_shipped, icon="reset")
        self.curves_button = button("Show training curves", self.toggle_curves)
        self.curves_button.setFlat(True)
        self.scores.body.addWidget(self.curves_button)
        models = Panel(
            "Models",
            "The models in use are saved with the project, with their settings and seeds.",
            self.provenance,
            self.shipped_button,
        )
        self._timeline_layout = column(margin=8)
        self._timeline = box(self._timeline_layout)
        self._timeline.setMinimumHeight(110)
        self.arrange(
            operation.picture,
            inputs=[models, self.network_panel, self.roles_panel],
            findings=[operation.verdict, operation.bindings, self.scores],
            timeline=self._timeline,
        )
        self._timeline.hide()

        self.add_action("Type a &Command", self._focus_command, "Ctrl+L")
        self.add_action("&Clear the Edit", self._clear_edit, icon="reset")
        self.add_action("&Start from the Edited Command", self._adopt_edit)
        self.menu.addSeparator()
        self._training_actions = (
            self.add_action("&Train Network and Roles", self.train_network, "Ctrl+T", icon="play"),
            self.add_action("&Learn Roles Only", self.learn_roles, "Ctrl+Shift+T"),
        )
        self._shipped_action = self.add_action("&Use the Shipped Models", self.use_shipped)
        self.add_action("Show or Hide Training Cur&ves", self.toggle_curves)

    @property
    def document(self) -> Document:
        return self.history.value

    # The shell's hooks

    def open_default(self) -> None:
        self.history.reset(Document())

    def open_example(self, name: str) -> None:
        """On the user's own models if they can do it, and otherwise on the shipped ones."""
        pair, edit = self.document.pair, EXAMPLES[name].edit
        able = pair.roles and pair.network.record.task == shipped_pair().network.record.task
        self._commit("Open example", pair=pair if able else shipped_pair(), edit=edit)
        self._redraw()
        if not able:
            self.notice.inform("This example uses the shipped models. Undo brings yours back.")

    def restore(self, section: Section) -> None:
        self.history.reset(Document.from_section(section))

    def save(self) -> Section:
        return self.document.to_section()

    # Gestures

    def _commit(self, text: str, **changes: object) -> None:
        document = replace(self.document, **changes)  # type: ignore[arg-type]
        if document != self.document:
            self.history.commit(text, document)

    def _start_from(self, words: Tokens) -> None:
        self._commit("Type command", edit=Edit(words, words))

    def _edit(self, text: str, words: Tokens) -> None:
        self._commit(text, edit=Edit(self.document.edit.original, words))

    def _clear_edit(self) -> None:
        self._edit("Clear edit", self.document.edit.original)

    def _adopt_edit(self) -> None:
        self._start_from(self.document.edit.edited)

    def _focus_command(self) -> None:
        self.operation.original.line.setFocus()
        self.operation.original.line.selectAll()

    def use_shipped(self) -> None:
        self._use("Use shipped models", shipped_pair())

    def _use(self, text: str, pair: Pair) -> None:
        self.history.commit(text, self.document.with_pair(pair))

    def toggle_curves(self) -> None:
        if self.curves is None:
            from explorer.ui.widgets.plots import CurvePlot  # pyqtgraph is slow to import

            self.curves = CurvePlot()
            self._timeline_layout.addWidget(self.curves)
        shown = self._timeline.isHidden()
        self._timeline.setVisible(shown)
        self.curves_button.setText(f"{'Hide' if shown else 'Show'} training curves")
        self._redraw()

    # Training

    def train_network(self) -> None:
        if self.network_panel.accept() and self.roles_panel.accept():
            task, settings = self.document.pair.network.record.task, self.document.network_settings
            self._train("Network", self._network_trained, jobs.train_network, task, settings)

    def _network_trained(self, pair: Pair) -> None:
        self._use("Train network", pair)
        self._learn()

    def learn_roles(self) -> None:
        if self.roles_panel.accept():
            self._learn()

    def _learn(self) -> None:
        network, settings = self.document.pair.network, self.document.role_settings
        self._train(
            "ROLE", lambda pair: self._use("Learn roles", pair), jobs.learn_roles, network, settings
        )

    def _train(
        self,
        title: str,
        done: Callable[[Pair], object],
        function: Callable[..., Job[Pair]],
        *arguments: object,
    ) -> None:
        self.notice.hide()
        self.start(
            Lane.TRAINING,
            function,
            *arguments,
            key="training",
            title=title,
            done=done,
            ended=self._redraw,
        )
        self._redraw()

    # Drawing

    def _redraw(self) -> None:
        document, training = self.document, self.running("training")
        pair, edit = document.pair, document.edit
        self.operation.original.show_command(pair.network.task, edit.original)
        self.operation.edited.show_command(pair.network.task, edit.edited)
        self.network_panel.show_settings(document.network_settings)
        self.roles_panel.show_settings(document.role_settings)
        starters = self.network_panel.start_button, self.roles_panel.start_button
        for control in (*starters, *self._training_actions):
            control.setEnabled(not training)
        shipped = pair.is_same(shipped_pair())
        self.provenance.setText(_provenance(pair, shipped))
        self.shipped_button.setVisible(not shipped)
        self._shipped_action.setEnabled(not shipped)
        self.scores.show_pair(pair)
        if self.curves is not None:
            self.curves.set_curves(pair.curves())

        if pair.roles is None:
            self.cancel("surgery")
            self._examined = None
            self.operation.show_waiting(
                edit,
                "ROLE is learning this network's roles. The operation appears when it is done."
                if training
                else "This network has no roles yet. Press “Learn roles only”.",
            )
        elif (pair, edit) != self._examined:
            self._examined = pair, edit
            self._examine(pair, edit)

    def _examine(self, pair: Pair, edit: Edit) -> None:
        def wait(progress: Progress) -> None:
            self.operation.show_waiting(edit, f"{progress.message}…")

        self.start(
            Lane.QUICK,
            jobs.examine,
            pair,
            edit,
            key="surgery",
            done=self.operation.show_findings,
            progressed=wait,
            failed=lambda error: self._failed(edit, error),
        )

    def _failed(self, edit: Edit, error: BaseException) -> None:
        self.operation.show_waiting(edit, f"These models cannot be run: {explain(error)}")
        self.notice.report(error)


def _provenance(pair: Pair, shipped: bool) -> str:
    if shipped:
        return "The shipped SCAN network and its roles."
    ours = pair.network.record == shipped_pair().network.record
    network = (
        "The shipped network"
        if ours
        else f"Your network (seed {pair.network.record.settings.seed})"
    )
    roles = f"your roles (seed {pair.roles.record.settings.seed})" if pair.roles else "no roles yet"
    return f"{network}, with {roles}."
