"""An experiment: who plays which deals under which rules, from a file, flags or both."""

import math
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, product
from pathlib import Path
from typing import Any, Self

from golfsim.common.errors import InputError, located, unknown_name
from golfsim.common.files import PathName, read_toml, user_path
from golfsim.common.notices import Notify, warn
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import load_game
from golfsim.game.rules import END_RULES, Variant
from golfsim.game.scoring import STROKES, WIN, Objective, as_objective
from golfsim.players.loading import load_player
from golfsim.players.player import Player
from golfsim.players.spec import PlayerSpec
from golfsim.results.store.manifest import EXPERIMENT, MANIFEST, format_experiment, read_manifest
from golfsim.results.store.migrations import current_experiment
from golfsim.results.store.reloading import identity_in, load_kept
from golfsim.results.store.series import Series, ends, game_mark, scoring_name, short_hash
from golfsim.results.store.store import Goal, Store
from golfsim.runner.request import (
    DECK_KEYS,
    MAX_DEALS,
    PLAY_KEYS,
    Checks,
    Request,
    Settings,
    as_list,
    as_path,
    as_text,
    as_workers,
    checked,
    checked_request,
    deck_of,
    wrong_type,
)

MAX_SERIES = 2_000
FINEST_PRECISION = 1e-6  # No win rate needs more than MAX_DEALS for this.


def _rows(value: Any) -> bool:
    if not isinstance(value, bool):
        raise wrong_type(value, "true or false, without quotes")
    return value


def _player(value: Any) -> str | Player:
    if callable(value) and not isinstance(value, Player):
        raise InputError(f"{value!r} is not a player. Decorate it with @golfsim.heuristic.")
    return value if isinstance(value, Player) else as_text(value)


def _players(value: Any) -> list[Settings]:
    tables = [item if isinstance(item, Mapping) else {"player": item} for item in as_list(value)]
    for key in (key for table in tables for key in table):
        if key.replace("-", "_") in RUN_KEYS.keys() - PLAYER_KEYS.keys() - {"players"}:
            raise InputError(f"{key!r} is for all the players: put it above [[players]].")
    entries = [checked(table, PLAYER_KEYS) for table in tables]
    if any("player" not in entry for entry in entries):
        raise InputError('Each table needs a line that names its player, like player = "tallest".')
    return entries


def _plain(value: Any) -> Any:
    """Python's own numbers in place of numpy's, and tuples in place of lists and arrays."""
    value = value.tolist() if hasattr(value, "tolist") else value
    is_many = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return tuple(map(_plain, value)) if is_many else value


def _sweep(value: Any) -> dict[str, tuple[Any, ...]]:
    if not isinstance(value, Mapping):
        raise wrong_type(value, "a table of lists, like { miss = [0.01, 0.1] }")
    listed = {name: _plain(each) for name, each in value.items()}
    sweep = {name: each if isinstance(each, tuple) else (each,) for name, each in listed.items()}
    size = math.prod(map(len, sweep.values()))
    if not 1 <= size <= MAX_SERIES:
        raise InputError(f"It has {size:,} combinations; the limit is from 1 to {MAX_SERIES:,}.")
    return sweep


def _precision(value: Any, measure: Objective) -> float:
    text = str(value).strip()
    example, most = ("0.001 or 0.1%", 0.5) if measure.is_chance else ("0.05", 10)
    try:
        is_percent = measure.is_chance and text.endswith("%")
        precision = float(text[:-1]) / 100 if is_percent else float(text)
    except ValueError:
        precision = math.nan
    if not FINEST_PRECISION <= precision < most:
        wanted = f"an interval's reach, like {example}, from {FINEST_PRECISION:f} to {most}"
        raise wrong_type(value, wanted)
    return precision


SHARED_KEYS: Checks = {**PLAY_KEYS, "rows": _rows}
"""What a player's table may say for itself, and otherwise takes from the experiment."""

PLAYER_KEYS: Checks = {**SHARED_KEYS, "player": _player, "sweep": _sweep, "sources": as_path}
RUN_KEYS: Checks = {
    **SHARED_KEYS,
    **DECK_KEYS,
    "players": _players,
    "objective": as_objective,
    "scoring": scoring_name,
    "precision": lambda value: value,  # What it may be depends on the objective.
    "baseline": _player,
    "out": as_path,
    "workers": as_workers,
    "scheduler": lambda value: value if hasattr(value, "get_executor") else as_text(value),
}


def _settings_in(path: Path, text: str | None = None) -> Settings:
    """The settings of a file, or of the `text` that it would have. Its paths are relative to it."""
    keys = tomllib.loads(text) if text else read_toml(path, "experiment file", MAX_FILE_BYTES)
    if keys.keys() & {"columns", "covered_by"}:
        raise InputError(f"{path} defines a game, not an experiment. Write --game {path}.")
    try:
        settings = checked(current_experiment(keys), RUN_KEYS)
        if isinstance(settings.get("game"), str):
            settings["game"] = load_game(settings["game"].replace("\\", "/"), path.parent)
    except (RecursionError, ValueError) as error:
        raise InputError(f"In {path}, {error}") from None
    if not settings:
        raise InputError(f'{path} sets nothing. Add a line like players = ["tallest"].')
    for key in settings.keys() & {"out", "deals_file"}:
        settings[key] = _beside(path, settings[key])
    for entry in settings.get("players", []):
        entry["sources"] = _beside(path, entry.get("sources", Path()))
        entry["player"] = re.sub(r"\\(?=[^=]*\.py:)", "/", entry["player"])
    return settings


def _beside(file: Path, path: Path) -> Path:
    return file.parent / str(path).replace("\\", "/")


RESULTS = Path("results")
MAX_FILE_BYTES = 2_000_000
_DEFAULT_DEALS, _DEFAULT_SECONDS = 10**6, 30
_NOT_THE_WORK = {"workers", "scheduler", "objective", "scoring"}  # On a folder, as flags.
_AS_GIVEN = {"precision", "out", *_NOT_THE_WORK}


@dataclass(frozen=True)
class Assignment:
    """One player, under one variant, on one range of deals."""

    player: Player
    variant: Variant
    deals: range
    rows: bool
    identity: str = ""  # If a folder knows the player by another than its own.

    @cached_property
    def series(self) -> Series:
        player = self.player
        identity = self.identity or player.identity
        return Series(self.variant, player.name, identity, player.clairvoyant, player.kind)

    @property
    def keeps_rows(self) -> bool:
        return self.rows or not self.player.kind.is_counted

    @cached_property
    def spec(self) -> tuple[str, dict[str, str]]:
        return self.player.spec()

    @property
    def is_plugin(self) -> bool:
        return PlayerSpec.parse(self.spec[0]).has_plugin


@dataclass(frozen=True)
class Experiment:
    """With a `precision`, the deals of each assignment are the most that it may take."""

    deck: Deck
    assignments: list[Assignment]
    precision: float | None = None
    baseline: str | None = None
    out: Path | None = None
    workers: int | None = None
    scheduler: Any = None
    objective: Objective = WIN
    scoring: str = STROKES.scoring
    resumes: bool = False  # It is a folder's own, so it also goes on to any precision left unmet.

    @property
    def measure(self) -> Objective:
        """What `precision` is of."""
        return self.objective.scored(self.scoring)

    def continuing(self, store: Store) -> Self:
        """This experiment, with each player known as a store already knows it."""
        players = {each.player.name: each.player for each in self.assignments}
        return self._knowing({name: identity_in(store, each) for name, each in players.items()})

    def towards(self, goal: Goal, store: Store) -> Self:
        """The run to a precision that a store's goal describes, with this one's players."""
        known = {store.key(each.series): each for each in self.assignments}
        if not all(key in known for key, *_ in goal.caps):
            raise InputError(
                f"{store} was run to a precision with players that its {EXPERIMENT} lacks. "
                "Run the command that began it."
            )
        capped = [
            replace(known[key], deals=range(first, last + 1), rows=rows)
            for key, first, last, rows in goal.caps
        ]
        asked = replace(self, assignments=capped, precision=goal.precision, baseline=goal.baseline)
        return replace(asked, objective=as_objective(goal.objective), scoring=goal.scoring)

    def final(self) -> Self:
        """What it will end with: itself, or the run to a precision that it resumes."""
        if self.resumes and self.out and (self.out / MANIFEST).exists():
            store = read_manifest(self.out)
            return self.continuing(store).towards(store.goal, store) if store.goal else self
        return self

    def default_folders(self) -> list[Path]:
        """The folders that this experiment has had before, and last a new one.

        They are named from all that is known to decide the results. A player can change in ways
        that only playing shows, so there may be several, with a number after the name.
        """
        first = self._default_folder()
        later = sorted(RESULTS.glob(f"{first.name}-*"))
        used = [first] if first.exists() else [*filter(self._was_kept_in, RESULTS.glob("run-*"))]
        used += [each for each in later if each.name.removeprefix(f"{first.name}-").isdecimal()]
        names = (Path(f"{first}-{number}") if number > 1 else first for number in count(1))
        return [*used, next(name for name in names if name not in used)]

    def _default_folder(self) -> Path:
        asked = sorted(
            short_hash(*each.series.record().values(), ends(each.deals), each.keeps_rows)
            for each in self.assignments
        )
        parts = (self.deck.identity, self.deck.seed, asked, self.precision, self.baseline)
        measure = [self.measure.name] if self.precision and self.measure is not WIN else []
        return RESULTS / f"run-{short_hash(*parts, *game_mark(self.deck.game), *measure)[:12]}"

    def _was_kept_in(self, folder: Path) -> bool:
        """Whether an earlier release, with its own identities, named a folder for this."""
        try:
            store = read_manifest(folder)
        except InputError:
            return False
        as_stored = self._knowing({series.player: series.identity for series in store.series})
        return as_stored._default_folder() == folder == self.continuing(store)._default_folder()

    def _knowing(self, identities: Mapping[str, str]) -> Self:
        known = [replace(x, identity=identities.get(x.player.name, "")) for x in self.assignments]
        return replace(self, assignments=known)


def load_experiment(
    file: PathName | None,
    given: Mapping[str, Any],
    notify: Notify = warn,
    usual_rules: Sequence[str] = tuple(END_RULES),
    run_plugins: bool = False,
) -> Experiment:
    """An experiment file, or a folder's, overridden by the given settings that are not None.

    `usual_rules` are played if neither they nor the game name any.
    """
    path = None if file is None else user_path(file)
    flags = checked_request(given, RUN_KEYS, notify)
    in_file = _file_settings(path, flags) if path else {}
    if path and ((path if path.is_dir() else path.parent) / MANIFEST).exists():
        for table in in_file.get("players", []):  # A folder may have come from anyone.
            table["load"] = partial(load_kept, sources=table["sources"], run_plugins=run_plugins)
            if "players" not in flags:  # Its players are who they were, unless named afresh.
                table["objective"] = WIN
        if in_file.pop("scheduler", None) or "baseline" in in_file:
            raise InputError(f"Give a scheduler or a baseline as a flag, and not in {path}.")
    settings = _overridden(in_file, flags)
    measure = settings["objective"].scored(settings["scoring"])
    if "precision" in settings:
        with located("precision"):
            settings["precision"] = _precision(settings["precision"], measure)
    deck = deck_of(settings, notify)
    if isinstance(settings.get("deals"), list):  # Players count their own deals within these.
        picked = Request.on(deck, settings, MAX_DEALS).deals
        deck = picked.deck
        settings |= {"start": picked.ordinals.start, "deals": len(picked)}
    assignments = _assignments(settings, deck, usual_rules)
    for each in assignments if "precision" in settings else []:
        if not each.series.is_measured(measure):
            raise each.series.why_unscored()
    as_given = {key: settings[key] for key in _AS_GIVEN & settings.keys()}
    as_given["resumes"] = bool(path and path.is_dir()) and flags.keys() <= _NOT_THE_WORK
    return Experiment(deck, assignments, baseline=_baseline(settings, assignments), **as_given)


def _file_settings(path: Path, flags: Settings) -> Settings:
    if not path.is_dir():
        _refuse_a_flags_value(path)
        return _settings_in(path)
    asked, file = read_manifest(path), path / EXPERIMENT
    settings = _settings_in(file, None if file.exists() else format_experiment(asked))
    if "precision" in flags:  # A folder's deals are how far it has got, not a cap.
        for table in (settings, *settings.get("players", [])):
            table.pop("deals", None)
    return settings | {"out": path}


def _refuse_a_flags_value(path: Path) -> None:
    """`golfsim run 10M` and `golfsim run mine.py` are likelier slips than experiment files."""
    game = None
    with suppress(InputError):
        game = (path.suffix or not path.exists()) and load_game(str(path))
    if game:
        raise InputError(f"To play that game, write --game {path}.")
    if path.suffix == ".py" or (not path.suffix and not path.exists()) or ".py:" in path.name:
        raise InputError(
            f"{path} is not an experiment file or the folder of a run. Give a player with "
            "--player, a count with --deals, and a new folder with --out."
        )


def _overridden(file: Settings, flags: Settings) -> Settings:
    """Flags beat everything in the file. A player named in both keeps its table."""
    replaced = flags.keys() - {"players", "objective"}
    if replaced & {"deck", "deals_file"}:
        replaced |= {"deck", "deals_file"}
    if isinstance(flags.get("deals"), list):
        replaced.add("start")
    if any(isinstance(each, Variant) for each in flags.get("rules", [])):
        replaced.add("draw")
    file, *tables = (
        {key: value for key, value in table.items() if key not in replaced}
        for table in (file, *file.get("players", []))
    )
    if "players" in flags:
        tables = [chosen for entry in flags["players"] for chosen in _chosen(entry, tables)]
    settings = {"rows": True, "objective": WIN, "scoring": STROKES.scoring} | file | flags
    tables = tables or [{"player": "tallest"}]
    return settings | {"players": [{"objective": settings["objective"]} | each for each in tables]}


def _chosen(entry: Settings, tables: list[Settings]) -> list[Settings]:
    """The tables for a player that a flag names by its text or label, or else the flag's own."""
    return [
        table | entry | {"player": table["player"]}
        for table in tables
        if entry["player"] in (table["player"], PlayerSpec.parse(table["player"]).label)
    ] or [entry]


def _assignments(settings: Settings, deck: Deck, usual_rules: Sequence[str]) -> list[Assignment]:
    asked = [_own_request(table, settings, deck, usual_rules) for table in settings["players"]]
    combinations = sum(
        len(request.variants) * math.prod(map(len, table.get("sweep", {}).values()))
        for table, request in asked
    )
    if combinations > MAX_SERIES:
        raise InputError(
            f"That is {combinations:,} combinations of player, rules and draw rule; the limit is "
            f"{MAX_SERIES:,}. Split it into several experiments."
        )
    entries = [
        (table, Assignment(player, variant, request.deals.ordinals, table["rows"]))
        for table, request in asked
        for player in _sweep_members(table)
        for variant in request.variants
    ]
    _check_players([each for _, each in entries])
    if deck.listed or "precision" in settings:
        return [each for _, each in entries]
    speeds = [each.player.speed_in(each.variant) for table, each in entries if "deals" not in table]
    # A million, or the power of ten that the slowest player can manage in a short while.
    manageable = min(speeds, default=_DEFAULT_DEALS) * _DEFAULT_SECONDS
    usual = min(_DEFAULT_DEALS, 10 ** max(math.floor(math.log10(manageable)), 1))
    return [
        each if "deals" in table else replace(each, deals=each.deals[:usual])
        for table, each in entries
    ]


def _own_request(
    table: Settings, settings: Settings, deck: Deck, usual_rules: Sequence[str]
) -> tuple[Settings, Request]:
    """A player's table, completed from the experiment's settings, and the request that it makes."""
    has_numbers = isinstance(table.get("deals"), list)
    shared = SHARED_KEYS.keys() - ({"start"} if has_numbers else set())
    table = {key: settings[key] for key in shared & settings.keys()} | table
    request = Request.on(deck, table, MAX_DEALS, usual_rules)
    if request.deals.deck is not deck:
        raise InputError("Scattered deals are for all the players: put them above [[players]].")
    return table, request


def _loaded(spec: str | Player, table: Settings) -> Player:
    load: Callable[..., Player] = table.get("load", partial(load_player, base=table.get("sources")))
    return load(spec, objective=table["objective"])


def _sweep_members(table: Settings) -> Iterator[Player]:
    spec, sweep = table["player"], table.get("sweep", {})
    player = _loaded(spec, table).pin()
    for term in PlayerSpec.parse(spec).terms if isinstance(spec, str) else []:
        for name in term.parameters.keys() & sweep.keys():
            raise InputError(f"{name!r} is set in {spec!r}, and swept too. Keep one.")
    for values in product(*sweep.values()):
        yield player(**dict(zip(sweep, values, strict=True))) if sweep else player


def _check_players(assignments: list[Assignment]) -> None:
    identities: dict[str, str] = {}
    for player in {id(each.player): each.player for each in assignments}.values():
        if identities.setdefault(player.name, player.identity) != player.identity:
            raise InputError(f"Two different players are named {player.name!r}. Rename one.")
        player.refresh()
    for each in assignments:
        each.player.check(each.variant)


def _baseline(settings: Settings, assignments: list[Assignment]) -> str | None:
    """The name in the results of the baseline, which must have games to pair with every other."""
    if "baseline" not in settings:
        return None
    if "precision" not in settings:
        raise InputError("A baseline is only for --precision. Give that too, or leave it out.")
    names = list(dict.fromkeys(assignment.player.name for assignment in assignments))
    name = settings["baseline"]
    table: Settings = next((each for each in settings["players"] if each["player"] == name), {})
    if table or not isinstance(name, str) or ("(" in name and name not in names):
        name = _loaded(name, {"objective": settings["objective"]} | table).name
    if name not in names:
        raise unknown_name("baseline", name, names)
    if len(names) < 2:
        raise InputError("A baseline needs another player to be compared with. Add one.")
    own = {(each.variant, each.deals.start) for each in assignments if each.player.name == name}
    for assignment in assignments:
        if not assignment.keeps_rows or not assignment.player.kind.is_played:
            raise InputError(
                f"A baseline pairs per-game rows, and {assignment.player.name!r} would have none. "
                "Leave out --no-rows and fair-optimum for wins."
            )
        if (assignment.variant, assignment.deals.start) not in own:
            raise InputError(
                f"The baseline {name!r} must also play {assignment.variant} from deal "
                f"{assignment.deals.start:,}, to be compared with {assignment.player.name!r}."
            )
    return str(name)
