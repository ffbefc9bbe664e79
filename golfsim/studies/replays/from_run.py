"""What a stored run gives a replay: its deck, its rules and its players."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Self

from golfsim.common.errors import InputError
from golfsim.common.notices import Notify
from golfsim.game.deals.choice import parse_deal
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import Variant
from golfsim.game.variants import Draws, Rules, rules_named
from golfsim.players.loading import load_player
from golfsim.players.player import Player
from golfsim.players.spec import stored_name
from golfsim.results.store.folder_reader import open_folder
from golfsim.results.store.reloading import stored_deck, stored_player
from golfsim.results.store.series import Series
from golfsim.results.store.store import Store

if TYPE_CHECKING:
    from golfsim.results.analysis.results import Results


@dataclass(frozen=True)
class RunChoice:
    """A run, the series that are on offer, and the end and draw rules asked for, if any."""

    store: Store
    held: Sequence[Series]
    ends: Sequence[str]
    draws: Sequence[str]

    @classmethod
    def open(cls, source: "str | PathLike[str] | Results", rules: Rules, draw: Draws) -> Self:
        ends, draws = rules_named(rules, draw)
        if isinstance(source, str | PathLike):
            store = open_folder(source)
            return cls(store, store.series, ends, draws)
        first, *others = (source.source(series) for series in source.series)
        if any(other is not first for other in others):
            raise InputError(
                "These results come from several runs. Give one, or `select` from one."
            )
        return cls(first, source.series, ends, draws)

    def deal(self, typed: object, notify: Notify) -> tuple[Deck, int]:
        """The run's deck, and the number of one of its deals."""
        deck = stored_deck(self.store)
        name, number = parse_deal(typed, deck.name)
        if name != deck.name:
            raise InputError(f"{typed} is not a deal of the run's deck. Leave out --run.")
        ordinal = number
        deck.check_numbers(range(number, number + 1))
        if deck.own_numbers:
            ordinal = deck.numbers(1, deck.last_deal).tolist().index(number) + 1
        if not any(ordinal in deals for each in self.held for deals in self.store.completed(each)):
            notify(f"The run did not play deal {number}; this is that deal of its deck and seed.")
        return deck, number

    @property
    def matching(self) -> list[Series]:
        return [
            series
            for series in self.held
            if (not self.ends or series.rules in self.ends)
            and (not self.draws or series.draw in self.draws)
        ]

    def variants(self, own: Sequence[Series] = ()) -> list[Variant]:
        """Those asked for, completed from a player's `own` series, or else from the run's."""
        variants = (
            Variant(end, rule, self.store.game)
            for series in own or self.matching or self.held
            for end in self.ends or [series.rules]
            for rule in self.draws or [series.draw]
        )
        return list(dict.fromkeys(variants))

    def players(
        self, players: Sequence[str | Player], notify: Notify, run_plugins: bool
    ) -> Iterator[tuple[Player, Variant]]:
        """A name means the run's own player. Any other is loaded, to try it on the run's deal."""
        specs = self._rejoined(players) or list(
            dict.fromkeys(each.player for each in self.matching or self.held)
        )
        chosen = [self._series_named(spec) for spec in specs]
        for spec, stored in zip(specs, chosen, strict=True):
            player = (
                stored_player(self.store, stored, run_plugins) if stored else self._outsider(spec)
            )
            own = [series for series in self.matching if series.player == player.name]
            identities = {series.identity for series in own}
            if own and not stored and player.identity_in(self.store.game) not in identities:
                notify(f"This {player.name!r} differs from the run's. For that one, give its name.")
            yield from ((player, variant) for variant in self.variants(own))

    def _rejoined(self, players: Sequence[str | Player]) -> list[str | Player]:
        """A label may have commas, at which the command line has split it."""
        for end in range(len(players), 1, -1):
            if series := self._series_named(", ".join(map(str, players[:end]))):
                return [series.player, *self._rejoined(players[end:])]
        return [players[0], *self._rejoined(players[1:])] if players else []

    def _series_named(self, spec: str | Player) -> Series | None:
        by_name = {series.player: series for series in self.held}
        # A plug-in's place means the file as it is now, and not the run's copy.
        if not isinstance(spec, str) or (spec not in by_name and ":" in spec):
            return None
        name = stored_name(spec, {name: series.identity for name, series in by_name.items()})
        return by_name[name] if name else None

    def _outsider(self, spec: str | Player) -> Player:
        try:
            return load_player(spec)
        except InputError as error:
            names = ", ".join(dict.fromkeys(series.player for series in self.held))
            raise type(error)(f"{error} The run's own players are: {names}.") from None
