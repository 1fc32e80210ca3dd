"""The Groups workspace: a scene or a group file, its subgroup product, orbits and verdicts."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from explorer.core.text import counted
from explorer.groups import group_file
from explorer.groups.analysis import GroupSettings
from explorer.groups.examples import EXAMPLES
from explorer.groups.exhibit import Exhibit, exhibit
from explorer.groups.group_file import GroupFile
from explorer.groups.letters import LETTERS
from explorer.groups.scene import Scene
from explorer.groups.tiles import Tile
from explorer.ui.groups.board import Attention
from explorer.ui.groups.inputs import SceneEditor, leave_undo_to_window
from explorer.ui.groups.orbit_view import OrbitRows
from explorer.ui.groups.picture import Picture
from explorer.ui.groups.verdicts import ConditionCard
from explorer.ui.kit import History, Host, Lane, Panel, Section, Workspace
from explorer.ui.widgets.controls import button, column, label
from explorer.ui.widgets.panels import scrolling

Document = Scene | GroupFile
_DEFAULT = next(iter(EXAMPLES))
_OWN_SCENE = "Can you find subgroups, and a letter, for which all five conditions hold?"


class GroupsWorkspace(Workspace):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.history = History[Document](self.undo_stack, EXAMPLES[_DEFAULT].scene, self._changed)
        self.exhibit: Exhibit | None = None
        self.shown_witness: str | None = None
        self.attention = Attention(self)
        self.picture = Picture(self.attention, self._analyse)
        self.orbits = OrbitRows(self.attention)
        self.cards = {
            name: ConditionCard(name, self.attention) for name in ("A1", "A2", "A3", "B1", "B2")
        }
        for name, card in self.cards.items():
            card.clicked.connect(partial(self._toggle_witness, name))
        for board in (self.picture.grid, self.orbits):
            board.chosen.connect(self._choose)
        self.arrange(
            self.picture,
            inputs=self._inputs(),
            findings=self._findings(),
            toolbar=self.picture.heading,
            timeline=self._orbit_area(),
        )
        self.add_action("&Open Group File…", self._choose_file, icon="open")
        for number, name in enumerate(self.cards, 1):
            show = partial(self._toggle_witness, name)
            self.add_action(f"Show the Witness of {name}", show, f"Alt+{number}")
        self.add_action("&Hide the Witness", partial(self._show_witness, None), "Esc")

    def _inputs(self) -> list[QWidget]:
        self.scenes = QComboBox()
        self.scenes.setAccessibleName("Scene")
        self.scenes.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        for name, example in EXAMPLES.items():
            self.scenes.addItem(example.title, name)
        self.scenes.activated.connect(lambda index: self.open_example(self.scenes.itemData(index)))
        self.about = label(look="muted")
        self.point = QSpinBox()
        self.point.setPrefix("Orbits of point ")
        self.point.setAccessibleName("Point whose orbits are shown")
        self.point.valueChanged.connect(lambda number: self._show_orbits(number - 1))
        leave_undo_to_window(self.point)
        self.editor = SceneEditor()
        self.editor.letter_typed.connect(self._set_letter)
        self.editor.toggled.connect(self._toggle_generator)
        return [
            Panel(
                "Scene",
                "A group G of moves, and the subgroups that are meant to be its independent parts.",
                self.scenes,
                self.about,
                self.point,
            ),
            self.editor,
            Panel(
                "Your own group",
                'A JSON file such as {"degree": 4, "subgroups": [["(1,2)"], ["(3,4)"]]}. Cycles '
                "count points from 1, and lists of images from 0. Add generators for a larger G, "
                "and phi for each point's coordinates.",
                button("Open Group File…", self._choose_file, icon="open"),
                label("Or drop a .json here.", "muted"),
            ),
        ]

    def _findings(self) -> list[QWidget]:
        self.headline, self.summary = label(look="title"), label(look="muted")
        return [
            Panel(
                "Verdict",
                "A1 to A3 together say that each element of G is exactly one product of the "
                "subgroups' moves, and that moves of different subgroups commute. B1 and B2 are "
                "about the objects, which can stay entangled although G splits. "
                "Click a condition to see its witness in the picture.",
                self.headline,
                self.summary,
                *self.cards.values(),
            )
        ]

    def _orbit_area(self) -> QWidget:
        self.orbit_panel = Panel(
            "Orbits",
            "Everything that each subgroup can make of the selected object. Click a tile, or use "
            "the arrow keys, to select another. ∩ marks what two subgroups both reach.",
            self.orbits,
        )
        area = scrolling(column(self.orbit_panel, None, margin=10))
        area.setMinimumHeight(192)
        return area

    # The document

    def open_default(self) -> None:
        self.history.reset(EXAMPLES[_DEFAULT].scene)

    def open_example(self, name: str) -> None:
        if self.history.value == EXAMPLES[name].scene:
            self._changed()
        else:
            self.history.commit(f"Open {EXAMPLES[name].title}", EXAMPLES[name].scene)

    def open_content(self, content: Any) -> None:
        self.history.commit(f"Open {content.name}", content)

    def restore(self, section: Section) -> None:
        data = section.data
        if "group" in data:
            self.history.reset(group_file.parse(data["group"], str(data.get("name", "Group"))))
        else:
            self.history.reset(Scene.checked(data.get("scene")))

    def save(self) -> Section:
        document = self.history.value
        if isinstance(document, Scene):
            return Section({"scene": document.model_dump(mode="json")})
        return Section({"name": document.name, "group": document.data()})

    def _choose_file(self) -> None:
        self.host.choose_file("groups")

    def _set_letter(self, letter: str) -> None:
        if not isinstance(scene := self.history.value, Scene):
            return
        if letter.upper() not in set(LETTERS):
            self.notice.refuse(f"“{letter}” cannot be drawn. Type a letter from A to Z.")
        elif letter.upper() != scene.letter:
            self.history.commit("Change Letter", scene.with_letter(letter))
            return
        self.editor.set_scene(scene)

    def _toggle_generator(self, word: str, component: int | None) -> None:
        if isinstance(scene := self.history.value, Scene):
            verb = "Remove" if word in scene.words(component) else "Add"
            self.history.commit(f"{verb} {word}", scene.toggled(word, component))

    def _changed(self) -> None:
        document = self.history.value
        self.notice.hide()
        self.editor.setVisible(isinstance(document, Scene))
        example = next((name for name, each in EXAMPLES.items() if each.scene == document), None)
        self.scenes.setCurrentIndex(self.scenes.findData(example) if example else -1)
        if isinstance(document, Scene):
            self.editor.set_scene(document)
            self.scenes.setPlaceholderText("Your own scene")
            self.about.setText(EXAMPLES[example].question if example else _OWN_SCENE)
            # The ticks below stay under the pointer when the text changes.
            self.about.setMinimumHeight(4 * self.about.fontMetrics().lineSpacing())
        else:
            given = document.decomposition
            self.scenes.setPlaceholderText(document.name)
            subgroups, points = counted(len(given.subgroups), "subgroup"), given.degree
            self.about.setText(f"{subgroups}, permuting {counted(points, 'point')}.")
            self.about.setMinimumHeight(0)
        self._analyse()

    # Results

    def _analyse(self) -> None:
        document = self.history.value
        is_file = isinstance(document, GroupFile)
        self.cancel("analysis")
        # A scene's next result comes within a blink, and blanking the window would flicker.
        if is_file or not (self.exhibit and self.exhibit.letter):
            self._show(None)
        self.picture.say("Working it out…")
        self.start(
            Lane.PROCESS if is_file else Lane.QUICK,
            exhibit,
            document,
            GroupSettings(),
            key="analysis",
            title=f"Analysing {document.name}" if isinstance(document, GroupFile) else "",
            done=self._show,
            failed=self._refuse,
            ended=lambda: self.picture.say("The analysis did not finish.", offer_retry=True),
        )

    def _refuse(self, error: BaseException) -> None:
        self._show(None)
        self.notice.report(error)

    def _show(self, result: Exhibit | None) -> None:
        self.exhibit = result
        self.attention.letter = result.letter if result else ""
        self.attention.pointed = None
        self.headline.setText(result.overall.headline if result else "")
        self.summary.setText(result.overall.sentence if result else "There is no verdict yet.")
        for name, card in self.cards.items():
            card.set_finding(result.findings.get(name) if result else None)
        self.picture.set_exhibit(result)
        self.point.setVisible(bool(result and not result.letter))
        self.point.setRange(1, len(result.seen) if result else 1)
        self._show_witness(None)
        self._show_orbits(0)

    def _choose(self, tile: Tile) -> None:
        self._show_witness(None)
        self._show_orbits(tile.point, tile)

    def _show_orbits(self, point: int, chosen: Tile | None = None) -> None:
        if not self.exhibit:
            self.orbit_panel.title.setText("Orbits")
            self.orbits.set_orbits([])
            return
        tiles = self.exhibit.tiles
        self.attention.selected = frozenset(t.twin for t in (tiles.point(point), chosen) if t)
        self.point.blockSignals(True)
        self.point.setValue(point + 1)
        self.point.blockSignals(False)
        self.orbit_panel.title.setText(f"Orbits of {tiles.naming.point(point)}")
        self.orbits.set_orbits(self.exhibit.orbits(point))
        self.attention.changed.emit()

    def _toggle_witness(self, name: str) -> None:
        self._show_witness(None if name == self.shown_witness else name)

    def _show_witness(self, name: str | None) -> None:
        finding = self.exhibit.findings.get(name) if self.exhibit and name else None
        self.shown_witness = name if finding else None
        for condition, card in self.cards.items():
            card.set_selected(condition == self.shown_witness)
        self.picture.set_finding(finding)
        if finding and finding.witness.point is not None:
            self._show_orbits(finding.witness.point)
