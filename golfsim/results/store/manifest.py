"""The files that describe a folder: manifest, experiment, chunk records and distribution."""

import json
import re
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import tomli_w
from pyarrow.json import ParseOptions, read_json

from golfsim.common.errors import InputError
from golfsim.game.deals.numbers import difference, union
from golfsim.game.definitions import definition_of
from golfsim.game.games import GAMES, GOLF, Game
from golfsim.game.scoring import Kind
from golfsim.results.store.chunks import Checksum, Chunk, joined
from golfsim.results.store.migrations import stored_game
from golfsim.results.store.rows import FORMAT, METADATA_KEY, is_listed, provenance
from golfsim.results.store.series import LABELS, Series, ends
from golfsim.results.store.store import Entry, Goal, Store

EXPERIMENT = "experiment.toml"
LISTED_DEALS = "deals.txt"
MANIFEST = "manifest.json"
RECORDS = "chunks.jsonl"
DISTRIBUTION = "distribution.parquet"
TABLES = tuple(dict.fromkeys(kind.folder for kind in Kind))

_COUNTED = ("strokes", "stock_left", "count")
_DISTRIBUTION_FIELDS = [
    *((name, pa.string()) for name in LABELS),
    *((name, pa.int64()) for name in _COUNTED),
    ("clairvoyant", pa.bool_()),
]


def format_manifest(store: Store) -> bytes:
    listed = [
        {"key": store.key(series)}
        | series.record()
        | {"path": entry.path, "recipe": entry.spec, "sources": entry.sources}
        | {"release": entry.release}
        | ({"probe": " ".join(entry.probe)} if entry.probe else {})
        | {"requested": [ends(deals) for deals in entry.requested]}
        | {"rows_requested": [ends(deals) for deals in entry.rows_requested]}
        for series, entry in store.entries.items()
    ]
    about = provenance(store.deck, store.seed, store.game)
    about |= {"goal": store.goal._asdict()} if store.goal else {}
    text = json.dumps(about | {"series": listed}, indent=2)
    return re.sub(r"\[\s+(\d+),\s+(\d+)\s+\]", r"[\1, \2]", text).encode() + b"\n"


def read_manifest(folder: Path) -> Store:
    """What was asked of a folder, as a store with no results."""
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] <= FORMAT:
            game = stored_game(manifest)
            store = Store(str(manifest["deck"]), int(manifest["seed"]), folder, game=game)
            listed = ({"release": manifest["golfsim"]} | each for each in manifest["series"])
            store.request([_entry(each, game) for each in listed], {})
            store.goal = _goal(**manifest["goal"]) if "goal" in manifest else None
            return store
    except (FileNotFoundError, NotADirectoryError):
        found = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
        within = min(folder.glob(f"*/{MANIFEST}"), default=None)
        example = f", such as {within.parent}" if within else ""
        raise InputError(
            f"{folder} {found if folder.exists() else 'does not exist'}. "
            f"Give a folder that `golfsim run` wrote{example}."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path} is damaged, or is not golfsim's. Restore it, or use another folder."
        ) from None
    raise InputError(
        f"{folder} is in format {manifest['format']}, from a newer golfsim; this one reads up to "
        f"format {FORMAT}. Upgrade golfsim."
    )


def _entry(stored: dict[str, Any], game: Game) -> Entry:
    series = Series.from_record(stored, game)
    if not re.fullmatch(r"(players/\w+)?", stored["sources"]):
        raise ValueError("a path that leaves the folder")
    requested, rows = (union(map(_span, stored[key])) for key in ("requested", "rows_requested"))
    path, spec, sources = (stored[key] for key in ("path", "recipe", "sources"))
    probe = tuple(stored.get("probe", "").split())
    return Entry(series, requested, rows, path, spec, sources, probe, str(stored["release"]))


def _goal(precision: float, caps: list[list[Any]], **names: Any) -> Goal:
    spans = [(str(key), int(first), int(last), bool(rows)) for key, first, last, rows in caps]
    return Goal(float(precision), names["baseline"], names["objective"], names["scoring"], spans)


def _span(pair: list[int]) -> range:
    first, last = pair
    return range(first, last + 1)


def format_experiment(store: Store) -> str:
    """An experiment that asks for everything that was ever asked of a store."""
    rules = defaultdict(list)
    for series, entry in store.entries.items():
        counted_only = difference(entry.requested, entry.rows_requested)
        for rows, ranges in ((True, entry.rows_requested), (False, counted_only)):
            for deals in ranges:
                rules[entry.spec, entry.sources, series.draw, deals, rows].append(series.rules)
    tables: list[dict[str, Any]] = [
        {"player": spec}
        | ({"sources": sources} if sources else {})
        | {"rules": ", ".join(names), "draw": draw}
        | {"start": deals.start, "deals": len(deals), "rows": rows}
        for (spec, sources, draw, deals, rows), names in rules.items()
    ]
    # What all agree on goes at the top, where a player that is added later takes it up too.
    keys = ("deals", "start", "rules", "draw", "rows")
    shared = {key: tables[0][key] for key in keys if len({t[key] for t in tables}) == 1}
    deck = {"deals_file": LISTED_DEALS} if is_listed(store.deck) else {"deck": store.deck}
    if store.game != GOLF:
        shared["game"] = store.game.name if store.game.name in GAMES else definition_of(store.game)
    own = ({key: table[key] for key in table if key not in shared} for table in tables)
    parts = [tomli_w.dumps(deck | {"seed": store.seed} | shared), *map(tomli_w.dumps, own)]
    return "\n[[players]]\n".join(parts)


def _record(key: str, chunk: Chunk) -> dict[str, Any]:
    record: dict[str, Any] = {"key": key, "deals": ends(chunk.deals), "counts": chunk.counts}
    if chunk.rows:
        record["rows"] = chunk.rows._asdict()
    return record | {"check": _check(record)}


def _check(record: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(record, separators=(",", ":")).encode())


def _chunk(record: dict[str, Any]) -> tuple[str, Chunk]:
    if record.pop("check") != _check(record):
        raise ValueError("wrong checksum")
    rows = Checksum(**record["rows"]) if "rows" in record else None
    return record["key"], Chunk(_span(record["deals"]), tuple(record["counts"]), rows)


def format_record(key: str, chunk: Chunk) -> bytes:
    return json.dumps(_record(key, chunk), separators=(",", ":")).encode() + b"\n"


def parse_record(line: bytes) -> tuple[str, Chunk] | None:
    """The series key and chunk on a line, or None if the line is damaged."""
    try:
        return _chunk(json.loads(line))
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def format_distribution(store: Store) -> bytes:
    """The counts of every series. Its metadata says which deals they cover."""
    lines, spans = [], []
    for series in store.series:
        if series.kind.is_counted:
            # A plug-in's first chunk stays apart, to check the player by without playing it all.
            chunks, apart = store.cover(series), int(store.entries[series].is_plugin)
            whole = joined(chunks[:apart]) + joined(chunks[apart:])
            spans += [_record(store.key(series), span) for span in whole]
        if series.kind.has_scores:
            outcomes = (dict(zip(_COUNTED, each, strict=True)) for each in store.outcomes(series))
            lines += [json.dumps(series.columns() | outcome) for outcome in outcomes]
    about = json.loads(format_manifest(store)) | {"chunks": spans}
    schema = pa.schema(_DISTRIBUTION_FIELDS, {METADATA_KEY: json.dumps(about)})
    sink = pa.BufferOutputStream()
    # By way of JSON, because Arrow imports pandas to look at any Python object.
    text, columns = pa.BufferReader("\n".join(lines).encode() + b"\n"), ParseOptions(schema)
    table = read_json(text, parse_options=columns).replace_schema_metadata(schema.metadata)
    pq.write_table(table, sink, compression="zstd", write_page_checksum=True)
    return sink.getvalue().to_pybytes()


def parse_distribution(data: bytes) -> dict[str, list[Chunk]] | None:
    """By series key, the counts of each unbroken range; or None if the file is damaged."""
    spans = defaultdict(list)
    try:
        file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
        table = file.read(use_threads=False)  # Arrow's threads may outlive Python, and abort.
        for key, chunk in map(_chunk, json.loads(table.schema.metadata[METADATA_KEY])["chunks"]):
            spans[key].append(chunk)
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError):
        return None
    return spans
