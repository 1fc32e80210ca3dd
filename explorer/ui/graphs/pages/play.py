"""The pebble game by hand."""

from contextlib import suppress
from dataclasses import replace

from explorer.core.runner import Lane
from explorer.graphs.document import GraphsDocument
from explorer.graphs.pebbling.game import Game, IllegalMoveError, PebbleMove, describe
from explorer.graphs.pebbling.hint import hint
from explorer.graphs.pebbling.schedule import Schedule
from explorer.graphs.pebbling.solve import Solution, fewest_pebbles
from explorer.graphs.statements import about_game
from explorer.ui.graphs.canvas import GraphCanvas
from explorer.ui.graphs.model_inputs import Tracer
from explorer.ui.graphs.pages.shared import GraphPage, SameWiring
from explorer.ui.graphs.player import Player
from explorer.ui.widgets.controls import button, label, row
from explorer.ui.widgets.panels import Panel
from explorer.ui.workspace.context import Context, NoResult


class PlayPage(GraphPage):
    """The game is at the player's step, so a move made after scrubbing back branches from there."""

    reads = (*GraphPage.reads, "graph.moves")
    needs = ()

    def __init__(
        self, context: Context[GraphsDocument], canvas: GraphCanvas, player: Player, tracer: Tracer
    ) -> None:
        super().__init__(context, canvas, player, tracer)
        self.best: Solution | None = None
        self._played: tuple[PebbleMove, ...] = ()
        self.game = Game(self.dag, self.rules)
        self.form = self.rules_form("rule", "goal", "one_shot")
        self.hint_button = button("Hint", self.hint)
        self.undo_button = button("Undo", lambda: self._commit("Take Back", self._moves()[:-1]))
        self.restart_button = button("Restart", lambda: self._commit("Restart Game", ()))
        self.instructions = label(look="muted")
        panel = Panel(
            "Your turn",
            "Reach the double-ringed outputs with as few pebbles on the graph at once as you can. "
            "From the keyboard: the arrows choose a node, Enter places or removes, and C then "
            "Enter on another node slides.",
            self.verdict,
            row(self.hint_button, self.undo_button, self.restart_button),
            self.instructions,
        )
        about = "Changing a rule starts the game again."
        self.arrange(None, inputs=[Panel("Rules", about, self.form)], findings=[panel])
        canvas.touched.connect(self._touch)
        canvas.slid.connect(lambda source, target: self.attempt(("slide", source, target)))
        player.stepped.connect(self._catch_up)

    def draw(self) -> None:
        if not self.canvas.playing:
            self.canvas.playing = True
            self.canvas.select([])
        slide = " Drag a pebble along an edge to slide it." if self.rules.sliding else ""
        self.instructions.setText(
            f"Click a node with a dotted ring to place a pebble, and a pebble to remove it.{slide}"
        )
        problem, moves = (SameWiring(self.dag), self.rules), self.document.graph.moves
        self.best, is_new = None, self.take_up(problem)
        self.require_nodes()
        with suppress(NoResult):
            job = fewest_pebbles, self.dag, self.rules
            self.best = self.context.ask(
                "optimum", *job, inputs=problem, lane=Lane.PROCESS, partial_results=True
            )
        if is_new or moves != self._played:
            self._played = moves
            self.player.set_schedule(Schedule.of_moves(moves), at_end=True)
        self.verdict.state(about_game(self.game, self.best))

    def leave(self) -> None:
        self.canvas.playing = False
        self.canvas.marks.legal = ()
        self.canvas.marks.blame([])
        self.context.jobs.cancel("hint")
        super().leave()

    def attempt(self, move: PebbleMove) -> None:
        try:
            self.game.play(move)
        except IllegalMoveError as error:
            self.canvas.marks.blame(error.culprits)
            self.context.notice.report(error)
        else:
            self._commit(describe(self.dag, move), (*self._moves(), move))

    def hint(self) -> None:
        self.canvas.setFocus()
        pebbles = self.best.schedule.pebbles if self.best else 1
        arguments = self.dag, self.rules, self._moves(), pebbles
        self.context.jobs.start(Lane.PROCESS, hint, *arguments, key="hint", done=self._advise)

    def _advise(self, move: PebbleMove) -> None:
        self.canvas.select(move[1:])
        self.canvas.reveal(move[-1])
        text = f"Hint: {describe(self.dag, move)}."
        self.context.notice.inform(text, {"Do it": lambda: self.attempt(move)})

    def _touch(self, node: str) -> None:
        self.attempt(("remove" if node in self.game.held else "place", node))

    def _moves(self) -> tuple[PebbleMove, ...]:
        return self.document.graph.moves[: self.player.step]

    def _commit(self, text: str, moves: tuple[PebbleMove, ...]) -> None:
        self.canvas.marks.blame([])
        graph = replace(self.document.graph, moves=moves)
        self.context.commit(text, self.document.with_graph(graph))
        self.canvas.setFocus()

    def _catch_up(self) -> None:
        if not self.canvas.playing:
            return
        self.context.jobs.cancel("hint")
        self.game = game = Game(self.dag, self.rules, self._moves())
        self.canvas.marks.legal = [] if game.won else [*filter(game.can_pebble, self.dag.nodes)]
        self.hint_button.setEnabled(not game.won)
        self.undo_button.setEnabled(self.player.step > 0)
        self.restart_button.setEnabled(bool(self.document.graph.moves))
        self.verdict.state(about_game(game, self.best))
