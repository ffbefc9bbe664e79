// What lies around the cards: the review, figures, lists, the keys for entering, and the menu.
import { button, html, redraw, setValue, svg } from "./dom.js";

const HEADINGS = ["game", "rules", "draw", "sight"];

// A title, rows and notes, as golfsim prints them in a terminal.
export function figures({ title, rows, notes }) {
  const columns = Object.keys(rows[0] ?? {}).filter((name) => !HEADINGS.includes(name));
  const heading = (row) => row?.game && [row.game, row.rules && `${row.rules} rules`, `draw ${row.draw}`].filter(Boolean).join(", ");
  const lines = rows.flatMap((row, index) => [
    heading(row) !== heading(rows[index - 1]) && heading(row) && html("tr", { class: "group" }, html("th", { colspan: columns.length }, heading(row))),
    html("tr", {}, columns.map((name) => html("td", {}, row[name]))),
  ]);
  const head = html("tr", {}, columns.map((name) => html("th", { scope: "col" }, name)));
  return [html("h2", {}, title), rows.length && html("table", {}, head, lines), notes.map((note) => html("p", { class: "note" }, note))];
}

function graph({ title, values, isChance, worst }) {
  const top = isChance ? 1 : 2 * Math.ceil(Math.max(1, ...values) / 2);
  const words = (value) => (isChance ? `${Math.round(100 * value)}%` : String(Number(value.toFixed(1))));
  const x = (index) => 34 + (356 * index) / (values.length - 1);
  const y = (value) => 108 - (100 * value) / top;
  const line = values.map((value, index) => `${x(index)},${y(value)}`).join(" ");
  const told = `${title}: ${values.map(words).join(", ")}`;
  return svg(
    "svg",
    { class: "graph", viewBox: "0 0 400 126", role: "img", "aria-label": told },
    [0, top / 2, top].flatMap((level) => [
      svg("path", { class: "grid", d: `M34 ${y(level)}H390` }),
      svg("text", { x: 30, y: y(level) + 3, "text-anchor": "end" }, words(level)),
    ]),
    svg("polygon", { points: `${x(0)},${y(0)} ${line} 390,${y(0)}` }),
    svg("polyline", { points: line }),
    worst.map(({ step }) => svg("circle", { cx: x(step), cy: y(values[step]), r: 3.5 })),
    svg("text", { x: 34, y: 122 }, "start"),
    svg("text", { x: 390, y: 122, "text-anchor": "end" }, `move ${values.length - 1}`),
  );
}

export function review(found, onRetry) {
  const mistake = ({ step, text }) => html("li", {}, text, button("Try it again", () => onRetry(step), { "aria-label": `Try move ${step} again` }));
  const notes = [...found.notes, found.caveat].filter(Boolean).map((note) => html("p", { class: "caveat" }, note));
  if (!found.values) return [html("h2", {}, "The coach is going through your game."), notes];
  const verdict = found.worst.length ? `Your worst moves${found.final ? "" : " so far"}` : found.final && !found.caveat && "No move was surely a mistake.";
  return [
    html("h2", {}, found.title),
    notes,
    graph(found),
    html("table", {}, found.account.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell))))),
    verdict && html("h2", {}, verdict),
    html("ul", {}, found.worst.map(mistake)),
  ];
}

export function unfinished(games, onTakeUp) {
  const item = ({ number, title, note, isHere }) =>
    html("li", {}, html("div", {}, title, html("p", { class: "note" }, note)), isHere ? html("em", {}, "on the table") : button("Take up", () => onTakeUp(number), { "aria-label": `Take up game ${number}` }));
  return [
    html("h2", {}, games.length ? "Unfinished games and rounds" : "No game is unfinished."),
    html("ul", {}, games.map(item)),
    html("p", { class: "note" }, "A game that counts for your record stands as lost, by the cards left, while it waits."),
  ];
}

const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];

function orderOfEntry({ inRows, settingUp }) {
  const order = inRows ? "row by row, left to right" : "column by column from the left, each from its buried card to its free one";
  const gaps = settingUp ? " For a card that has gone, press Gone or type a dot." : "";
  return `Enter the face-up cards ${order}, then the one by the stock. Suits are optional.${gaps}`;
}

// A line of text that is emptied only once the table has taken it.
function line(label, placeholder, name, onSubmit) {
  const input = html("input", { "aria-label": label, placeholder, autocomplete: "off", autocapitalize: "characters" });
  async function onsubmit(event) {
    event.preventDefault();
    const sent = input.value;
    if (await onSubmit(sent)) input.value = input.value.replace(sent, "").trimStart();
  }
  return { input, form: html("form", { onsubmit }, input, html("button", {}, name)) };
}

// Beside a real table: it names the card that is lit, which is a blank one or one being mended.
export function createPad({ onEnter, onChange, onDone }) {
  let [beside, version] = [];
  let mending = null; // A slot, or "any" until one is clicked.
  const slot = () => (Array.isArray(mending) ? mending : null);
  const isAsking = () => Boolean(beside && (beside.asks || slot()));
  const setMending = (value) => ((mending = value), onChange());
  const isTaken = ({ refusal, dropped, error }) => !(refusal || dropped || error);

  async function name(cards) {
    const isDone = isTaken(await onEnter(slot() ? { cards, place: mending[0], level: mending[1] } : { cards }));
    if (!isAsking()) onDone();
    return isDone;
  }

  const [ranks, sizes, help, known] = ["ranks", "sizes", "how", "how"].map((each) => html("div", { class: each }));
  const typed = line("Type cards", "Or type several: K 4 9H", "Enter", name);
  const played = line("Cards already played", "Cards already played", "Add", async (cards) => isTaken(await onEnter({ cards, played: true })));
  const mendButton = button("", () => setMending(mending ? null : "any"));
  const naming = html("div", {}, ranks, typed.form);
  const past = html("div", {}, sizes, played.form, known);
  const element = html("div", { class: "pad", hidden: "" }, naming, help, html("div", { class: "buttons" }, mendButton), past);

  function show(latest, latestVersion) {
    if (latestVersion !== version) mending = null;
    [beside, version] = [latest, latestVersion];
    element.hidden = !beside;
    if (!beside) return;
    naming.hidden = !isAsking();
    past.hidden = !beside.settingUp;
    mendButton.textContent = mending ? "Leave it as it is" : "Correct a card";
    const keys = [...RANKS, beside.jokers && "JK", beside.settingUp && "Gone"].filter(Boolean);
    redraw(ranks, keys, () => keys.map((key) => button(key, () => name(key === "Gone" ? "." : key), { class: "quick" })));
    redraw(help, mending ? (slot() ? "Which card should the lit one be?" : "Click the card that is wrong.") : beside.asks && orderOfEntry(beside), (words) => words);
    redraw(known, `Joining midway? Set the stock, and name the cards played before the one on top.${beside.gone ? ` Of those ${beside.gone}, you have named: ${beside.played || "none"}.` : ""}`, (words) => words);
    redraw(sizes, [beside.mostStock], ([most]) => {
      const options = Array.from({ length: most + 1 }, (_, size) => html("option", {}, String(size)));
      return html("label", {}, "In the stock ", html("select", { onchange: (event) => onEnter({ stock: Number(event.target.value) }) }, options));
    });
    setValue(sizes.querySelector("select"), beside.stock);
  }

  // Whether a click on a card means "that one is wrong". It does if it can mean nothing else.
  function mend(card, isIdle) {
    if (!card.face || card.face === "?" || !(mending || isIdle)) return card.face === "?";
    setMending(String(mending) === String(card.slot) ? null : card.slot);
    return true;
  }

  // While a card is asked for, typing goes into the line. So the D of 9D is a suit, not a draw.
  function takes(key) {
    if (isAsking() && /^[\dATJQK.]$/.test(key)) typed.input.focus();
    return isAsking() && /^[\dATJQK.CDHS]$/.test(key);
  }

  return { element, show, mend, takes, mending: slot };
}

const WORDS = {
  rules: { "dead-ends": "dead-ends: nothing on a King or an Ace", strict: "strict: nothing on a King", "no-wrap": "no-wrap: a Queen on a King", wrap: "wrap: King and Ace are neighbours" },
  draw: { any: "whenever you like", stuck: "only when nothing plays" },
  mode: { single: "One game", round: "A round against a player", beside: "Beside a real table or another app" },
  want: { any: "random, for my record", practice: "random, for practice", number: "by its number" },
  deck: { pysol: "PySolFC's" },
};

const optionsOf = (name, values, chosen) => values.map((value) => html("option", { value, selected: value === chosen && "" }, WORDS[name]?.[value] ?? String(value)));

const choice = (label, name, values, chosen) => html("label", {}, label, html("select", { name }, optionsOf(name, values, chosen)));

export function menu({ menu: { games, rules, draw, want, deck }, chosen, scene, over, roundGoesOn, isAtStake }, { onChoose, onStart, onClose }) {
  const gameNamed = (name) => games.find((each) => each.name === name);
  const refusal = html("p", { class: "messages refusal", role: "alert", hidden: "" });
  const submit = html("button", { class: "main" });
  const form = html(
    "form",
    { onchange: update, onsubmit: start },
    html("h2", {}, "New game"),
    choice("Game", "game", games.map((game) => game.name), chosen?.game),
    choice("Rules", "rules", ["", ...rules], chosen?.rules === gameNamed(chosen?.game)?.rules ? "" : chosen.rules),
    choice("Draw", "draw", draw, chosen?.draw),
    choice("Play", "mode", Object.keys(WORDS.mode)),
    choice("Deal", "want", want),
    html("label", {}, "Number", html("input", { name: "deal", autocomplete: "off", required: "" })),
    choice("Deck", "deck", deck, chosen?.deck),
    choice("Holes", "holes", [9, 18]),
    choice("Against", "opponent", ["tallest"]),
    scene && (!over || roundGoesOn) && html("p", { class: "note" }, "What you are playing now will wait under Unfinished." + (isAtStake ? ` Until you finish it, your record counts it as lost, with ${scene.cardsLeft} cards left.` : "")),
    refusal,
    html("div", { class: "buttons" }, submit, button("Cancel", onClose)),
  );
  const fields = form.elements;

  function update() {
    const own = gameNamed(fields.game.value).rules;
    const [single, round] = ["single", "round"].map((mode) => fields.mode.value === mode);
    fields.rules.options[0].textContent = `as usual (${WORDS.rules[own] ?? own})`;
    for (const option of [...fields.want.options].slice(2)) option.disabled = round; // Holes are random.
    if (fields.want.selectedOptions[0].disabled) fields.want.value = "any";
    submit.textContent = single || round ? "Deal" : "Start";
    const shown = { rules: rules.includes(own), want: single || round, deal: single && fields.want.value === "number", deck: single || round, holes: round, opponent: round };
    for (const [name, on] of Object.entries(shown)) fields[name].disabled = fields[name].parentElement.hidden = !on;
    onChoose({ game: fields.game.value, rules: fields.rules.value, draw: fields.draw.value });
  }

  async function start(event) {
    event.preventDefault();
    const answer = await onStart({ ...Object.fromEntries(new FormData(form)), holes: Number(fields.holes.value) });
    redraw(refusal, answer.refusal ?? answer.error?.message ?? (answer.dropped && "The table was busy, and nothing was dealt. Try again."), (words) => words);
    if (refusal.hidden) onClose();
  }

  function offer(opponents) {
    const kept = opponents?.includes(fields.opponent.value) ? fields.opponent.value : "tallest";
    if (opponents) redraw(fields.opponent, opponents, () => optionsOf("opponent", opponents, kept));
  }

  update();
  return { element: form, offer };
}
