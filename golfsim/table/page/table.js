// The whole table. `ask` sends a request to Python, and gives all that is to be shown.
import { createBoard } from "./board.js";
import { button, html, ignoreRepeats, redraw, setValue } from "./dom.js";
import { createPad, figures, menu, review, unfinished } from "./panels.js";

const BUSY_MS = 200;
const IDLE_MS = 2000; // To follow another tab.
const PATIENCE_MS = 1500;
const HELP = [
  "A random deal counts for your record as far as you get with no hint, undo or tutor. To have help freely, choose a practice deal under New.",
  "Play to win, or for score: the fewest strokes, which are the cards left. The coach goes by strokes in a round, and whenever no move can win.",
  "The tutor stops you when a move gives up more than so many points of your chance to win, or a tenth as many strokes. Deals made while it is on are practice.",
  "Only Give up ends a game early. Any other that you leave waits under Unfinished.",
  "Keys: a rank plays that card; arrows and Enter; D draws, H hints, U undoes, N deals.",
];

// `silence` is what to say while Python does not answer.
export function mount(parent, ask, keyboard, silence) {
  let state = {};
  let retry = {}; // The move of the review that is being tried again, and the try.
  let panel = {}; // The dialog that is open: what it needs from Python, and how it shows that.
  let queue = Promise.resolve();
  let timer;
  let isClosed = false;

  const board = createBoard({
    onMove: (moves) => (retry.step ? tryAgain(retry.step, moves) : state.over || act({ do: "move", moves })),
    onSay: (words) => (said.textContent = words ?? state.said),
    onMend: (card, isIdle) => state.beside && pad.mend(card, isIdle),
  });
  const pad = createPad({ onEnter: (what) => act({ do: "enter", ...what }), onChange: () => show(), onDone: () => root.focus({ preventScroll: true }) });
  const [title, stakes, left, said, hint] = ["title", "stakes", "left", "said", "hint"].map((name) => html("p", { class: name }));
  const [messages, silent, late, actions, scorecard, lookBack, rules] = ["messages", "silent", "late", "buttons", "round", "review", "note"].map((name) => html("div", { class: name, hidden: "" }));
  const dialog = html("dialog", { onclose: () => dialog.open || ((panel = {}), show(), keepFocus()) });
  const limits = [2, 5, 10, 20].map((value) => html("option", { value }));
  const setTutor = () => (Number(tutor.value) ? askForHelp("Turn the tutor on", { do: "tutor", limit: Number(tutor.value) }) : act({ do: "tutor", limit: 0 }));
  const tutor = html("select", { "aria-label": "Tutor: stops you if a move gives up more than this", onchange: setTutor }, html("option", { value: 0 }, "Tutor off"), limits);
  const aims = Object.entries({ win: "To win", strokes: "For score" }).map(([value, words]) => html("option", { value }, words));
  const aim = html("select", { "aria-label": "Aim: what the coach plays for", onchange: () => act({ do: "aim", aim: aim.value }) }, aims);
  const hintButton = button("Hint", () => askForHelp("Show the hint", { do: "hint" }));
  const undoButton = button("Undo", undo);
  const giveUpButton = button("Give up", confirmGivingUp);
  const lists = [button("Unfinished", openUnfinished), button("My record", openRecord)];
  const root = html(
    "main",
    { class: "golfsim", tabindex: -1 },
    html("header", {}, title, html("nav", { class: "buttons" }, button("New", openMenu, { "aria-label": "New game" }), hintButton, undoButton, giveUpButton, tutor, aim, lists)),
    html("section", { class: "cloth" }, html("div", { class: "status" }, stakes, html("div", { "aria-live": "polite" }, said), left), board.element, html("div", { class: "side" }, html("div", { "aria-live": "polite" }, hint), actions, pad.element)),
    html("section", { class: "below" }, scorecard, lookBack),
    html("details", {}, html("summary", {}, "How to play"), rules),
    html("div", { class: "notices", role: "alert" }, silent, late, messages),
    dialog,
  );
  parent.append(root);
  ignoreRepeats(root);

  // An action belongs to the table as it is on screen now. Python drops it if that has passed.
  function act(request, version = state.version) {
    return silent.hidden ? send({ ...request, version }) : Promise.resolve({ error: new Error(silent.textContent) });
  }

  // Requests go one at a time, so that answers come in order.
  function send(request = { do: "look" }) {
    clearTimeout(timer);
    queue = queue.then(async () => {
      const patience = setTimeout(() => setSilent(silence), PATIENCE_MS);
      const answer = await ask({ ...panel.asks, ...retry, ...request }).catch((error) => ({ error }));
      clearTimeout(patience);
      clearTimeout(timer);
      if (!isClosed) timer = setTimeout(() => document.hidden || send(), answer.busy ? BUSY_MS : IDLE_MS);
      setSilent(answer.error?.message);
      if (answer.error) dialog.close(); // It would cover the notice.
      else take(answer, request);
      return answer;
    });
    return queue;
  }

  function setSilent(words) {
    redraw(silent, words, () => words);
    root.classList.toggle("waiting", Boolean(words));
  }

  function take(answer, request) {
    const isAction = request.do !== "look";
    const lines = [...answer.messages, !dialog.open && answer.refusal].filter(Boolean);
    if (isAction || lines.length) redraw(messages, lines.length && lines, () => [html("div", {}, lines.map((line) => html("p", {}, line))), button("OK", () => (redraw(messages), keepFocus()))]);
    if (lines.length) messages.classList.toggle("refusal", Boolean(answer.refusal));
    if (answer.version !== state.version) {
      retry = {};
      if (panel.isAboutTheGame) dialog.close();
    }
    if (panel.asks?.panel && !answer.menu) dialog.close(); // The games cannot be read.
    if (answer.said !== state.said || isAction) said.textContent = answer.said ?? "";
    state = { chosen: state.chosen, ...answer }; // The menu keeps them, though the game is lost.
    show();
    if (state.warning) warn(state.warning, request.moves);
  }

  function show() {
    const hadFocus = root.contains(document.activeElement);
    panel.show?.();
    setValue(tutor, state.tutor ?? 0);
    for (const each of limits) redraw(each, state.aim === "strokes" ? `Tutor ${each.value / 10}` : `Tutor ${each.value}%`, (words) => words);
    if (!state.scene) return;
    setValue(aim, state.aim);
    aim.disabled = Boolean(state.round);
    root.classList.toggle("beside", Boolean(state.beside));
    pad.show(state.beside, state.version);
    board.show(state.scene, state.hint, pad.mending(), !state.over || retry.step);
    title.textContent = title.title = state.title;
    stakes.textContent = state.stakes;
    left.textContent = [`${state.scene.cardsLeft} to clear`, state.scene.pass].filter(Boolean).join(" · ");
    redraw(hint, [coachWords()], ([words]) => words);
    hintButton.disabled = state.over || Boolean(state.beside);
    undoButton.disabled = retry.step ? !retry.tried : !state.canUndo;
    giveUpButton.disabled = state.over && !state.roundGoesOn;
    redraw(rules, state.rules, (words) => [words, ...HELP].map((each) => html("p", {}, each)));
    redraw(actions, (state.over || state.finding) && [state.over, state.finding, state.roundGoesOn, retry.step], () => [
      retry.step && button("Back to the end", () => tryAgain()),
      state.finding && button("Stop looking", () => act({ do: "stop looking" })),
      state.over && button(state.roundGoesOn ? "Next hole" : "New deal", () => act({ do: "next" }), { class: "main" }),
    ]);
    redraw(late, state.late, ({ index, text }) => [
      html("p", {}, `The tutor, late: ${text}`),
      button("Take it back", () => act({ do: "heard", index, undo: true })),
      button("Play on", () => act({ do: "heard", index })),
    ]);
    redraw(scorecard, state.round, figures);
    redraw(lookBack, state.review, (found) => review(found, tryAgain));
    if (hadFocus) keepFocus();
  }

  function coachWords() {
    const lines = [
      state.finding && "Looking for such a deal…",
      state.hint?.text ?? (state.hinted && (state.busy ? "The coach is thinking. You may play on." : "The coach has no answer here.")),
      state.checking && `The tutor is still checking ${state.checking} of your moves.`,
    ];
    return lines.filter(Boolean).join(" ");
  }

  // Keys reach the table only while the focus is in it, and a button that goes takes the focus.
  function keepFocus() {
    const focus = document.activeElement;
    if (!dialog.open && (focus === document.body || focus.disabled || (root.contains(focus) && !focus.offsetParent))) root.focus({ preventScroll: true });
  }

  function undo() {
    if (retry.step) tryAgain(retry.step);
    else if (!board.putDown()) askForHelp("Undo the move", { do: "undo" });
  }

  function tryAgain(step, tried) {
    retry = step ? { step, tried } : {};
    send();
    board.element.scrollIntoView({ block: "nearest" });
  }

  function open(label, contents, about = {}) {
    panel = about;
    dialog.setAttribute("aria-label", label);
    dialog.replaceChildren(...contents);
    dialog.showModal();
    if (about.asks) send();
  }

  // The first answer is the safe one, and each is a label with its request.
  function question(words, note, answers) {
    const version = state.version;
    const answer = ([label, request], index) => button(label, () => (dialog.close(), request && act(request, version)), { class: !index && "main" });
    open("Choose", [html("h2", {}, words), html("p", {}, note), html("div", { class: "buttons" }, answers.filter(Boolean).map(answer))], { isAboutTheGame: true });
  }

  function askForHelp(label, request) {
    if (!state.isAtStake) return act(request);
    question("This game counts for your record.", `With help it counts as lost here, with ${state.scene.cardsLeft} cards left. To have help freely, choose a practice deal under New.`, [["Play on alone"], [label, request]]);
  }

  function warn(words, moves) {
    question("The tutor", words, [["Think again"], ["Show the hint", { do: "hint" }], ["Play it anyway", { do: "move", moves, anyway: true }]]);
  }

  function confirmGivingUp() {
    const what = state.round ? "hole" : "game";
    const note = state.over ? "The holes that you played stay in your record." : `It ends here${state.beside ? "" : " as lost"}, with ${state.scene.cardsLeft} cards left. To leave it for later instead, choose New.`;
    question("Give up?", note, [["Keep playing"], !state.over && [`Give up this ${what}`, { do: "give up" }], state.roundGoesOn && ["Give up the round", { do: "give up", round: true }]]);
  }

  async function openMenu() {
    if (!state.menu) await queue; // The page has only just opened.
    if (!state.menu || dialog.open) return;
    const asks = {};
    const form = menu(state, {
      onChoose: (choosing) => ((asks.choosing = choosing), dialog.open && send()),
      onStart: (chosen) => act({ do: "new", ...chosen }),
      onClose: () => dialog.close(),
    });
    open("Choose", [form.element], { asks, show: () => form.offer(state.opponents) });
  }

  function openList(label, name, draw) {
    const list = html("div", {}, "Reading your games…");
    const close = button("Close", () => dialog.close(), { class: "close" });
    open(label, [close, list], { asks: { panel: name }, show: () => state[name] && redraw(list, state[name], draw) });
  }

  function openUnfinished() {
    openList("Unfinished games", "unfinished", (games) => unfinished(games, (number) => (dialog.close(), act({ do: "take up", number }))));
  }

  function openRecord() {
    openList("Your record", "record", figures);
  }

  function onKey(event) {
    if (dialog.open || event.target.closest?.("input") || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toUpperCase();
    if (pad.takes(key)) return; // The key goes on, into its line.
    const rank = key === "1" ? "T" : /^[2-9ATJQK]$/.test(key) && key;
    const action = {
      D: () => board.draw(),
      H: () => hintButton.click(),
      U: () => board.putDown() || undoButton.click(),
      N: () => (state.over ? act({ do: "next" }) : openMenu()),
      ARROWLEFT: () => board.step(-1),
      ARROWRIGHT: () => board.step(1),
    }[key];
    const isHeld = event.repeat && (action || rank || key === "ENTER");
    if (!action && !rank && !isHeld) return;
    event.preventDefault();
    event.stopPropagation();
    if (!isHeld) action ? action() : board.press(rank);
  }

  keyboard.addEventListener("keydown", onKey);
  document.addEventListener("visibilitychange", () => document.hidden || isClosed || send());
  send();
  return () => ((isClosed = true), root.remove());
}
