// The cards on the cloth. It knows no rule: the table says where each lies, and lists the options.
// An option is a whole move, with the slots of its cards. The first card of a pair is lifted here.
import { html, redraw } from "./dom.js";
import { faceOf } from "./faces.js";

const DRAW = -1;
const LEAVING_MS = 220;

const same = (one, other) => String(one) === String(other);

export function createBoard({ onMove, onSay, onMend }) {
  const cards = new Map();
  let [scene, hint, mending, isLive] = []; // As last shown.
  let lifted = null;
  const waste = html("div", { class: "spot" });
  const [count, wasted] = [0, 1].map(() => html("span", { class: "count" }));
  const stock = html("button", { type: "button", class: "card stock quick", onclick: draw });
  const drawButton = html("button", { type: "button", class: "draw quick", onclick: draw });
  const element = html("div", { class: "board", role: "group", "aria-label": "The cards" }, waste, stock, count, wasted, drawButton);

  function place(target, { x, y, layer = 0, angle = 0 }) {
    for (const [name, value] of Object.entries({ x, y, layer, angle })) target.style.setProperty(`--${name}`, value);
  }

  const optionsWith = (...some) => (isLive ? scene.options : []).filter(({ slots }) => some.every((card) => slots.some((slot) => same(slot, card.slot))));
  const canDraw = () => optionsWith().some(({ moves }) => moves[0] === DRAW);
  const isLifted = (card) => lifted?.id === card.id;

  function lift(card) {
    lifted = card;
    show(scene, hint, mending, isLive);
    onSay(card ? `Lifted the ${card.label.split(",")[0]}. Now choose its partner.` : null);
  }

  function play(moves) {
    if (lifted) lift(null);
    onMove(moves);
  }

  function draw() {
    if (canDraw()) play([DRAW]);
    else if (isLive) onSay(scene.whyNoDraw);
  }

  function choose(card) {
    const options = optionsWith(card);
    const isDrawing = card.onStock && !options.length && !lifted && canDraw();
    const whole = (lifted && optionsWith(card, lifted)[0]) || options.find(({ slots }) => slots.length === 1);
    if (onMend(card, !options.length && !isDrawing) || !isLive) return;
    if (isLifted(card)) lift(null);
    else if (whole) play(whole.moves);
    else if (options.length) lift(card);
    else if (isDrawing) draw();
    else if (card.face) onSay(`The ${card.label.split(",")[0]} ${card.free ? `does not play now. ${scene.whyNoPlay}` : "is not free to play."}`);
  }

  function cardFor(card) {
    if (!cards.has(card.id)) {
      const made = html("button", { type: "button", class: "card", onclick: () => choose(made.card) });
      cards.set(card.id, made);
      element.insertBefore(made, waste);
      if (card.id.startsWith("drawn") && scene.stock) {
        place(made, scene.stock);
        made.getBoundingClientRect(); // So that it is seen to come from there.
      }
    }
    return cards.get(card.id);
  }

  const badge = (chance) => chance && html("span", { class: chance.best ? "chance best" : "chance" }, chance.text);
  const chanceOf = (move) => hint?.figures.find((each) => each.move === move);

  // A card's figure is that of its best pair. Once one is lifted, only its own pair has a figure.
  function chanceOn({ slot: [place] }) {
    const first = lifted?.slot[0] ?? place;
    return [first, hint?.partners[first]].includes(place) && chanceOf(first);
  }

  function showCard(card) {
    const shown = Object.assign(cardFor(card), { card });
    const playable = optionsWith(card).length > 0;
    const chance = playable && card.free && chanceOn(card);
    const asked = mending ? same(mending, card.slot) : card.asked;
    place(shown, card);
    const states = { back: !card.face, covered: card.covered && !playable, playable, lifted: isLifted(card), asked, quick: card.onStock && !playable };
    for (const [name, on] of Object.entries(states)) shown.classList.toggle(name, on);
    const notes = [card.label, playable && "playable", states.lifted && "lifted", chance && `${hint.noun} ${chance.text}`];
    shown.setAttribute("aria-label", notes.filter(Boolean).join(", "));
    shown.tabIndex = playable ? 0 : -1;
    redraw(shown, [card.face, chance], () => [card.face && faceOf(card.face), badge(chance)]);
  }

  function showStock(chance) {
    for (const each of [stock, count]) each.hidden = !scene.stock;
    for (const each of [drawButton, wasted]) each.hidden = !scene.pairs;
    if (!scene.stock) return;
    const left = scene.stock.count;
    const words = `${left || !scene.pairs ? "Draw" : "Refill"}: ${left} in the stock${chance ? `, ${hint.noun} ${chance.text}` : ""}`;
    for (const each of [stock, count, drawButton]) place(each, { ...scene.stock, layer: each === stock ? 190 : 300 });
    for (const each of [stock, drawButton]) {
      each.setAttribute("aria-label", words);
      each.setAttribute("aria-disabled", !canDraw());
    }
    stock.tabIndex = scene.pairs ? -1 : 0;
    stock.classList.toggle("back", left > 0);
    count.textContent = `${left} left`;
    wasted.textContent = `waste ${scene.waste.count}`;
    redraw(stock, [!scene.pairs && chance], ([own]) => badge(own));
    redraw(drawButton, scene.pairs && [left > 0, chance], () => [left ? "Draw" : "Refill", badge(chance)]);
  }

  function show(...shown) {
    const hadFocus = element.contains(document.activeElement);
    if (JSON.stringify(shown[0]) !== JSON.stringify(scene)) lifted = null;
    [scene, hint, mending, isLive] = shown;
    for (const name of ["width", "height", "cardHeight"]) element.style.setProperty(`--${name}`, scene[name]);
    element.classList.toggle("provisional", hint?.final === false);
    for (const each of [waste, wasted]) place(each, { ...scene.waste, layer: 0 });
    scene.cards.forEach(showCard);
    showStock(chanceOf(DRAW));
    for (const [id, gone] of cards) {
      if (scene.cards.some((card) => card.id === id)) continue;
      cards.delete(id);
      gone.inert = true;
      gone.classList.remove("playable");
      gone.classList.add("leaving");
      setTimeout(() => gone.remove(), LEAVING_MS);
    }
    if (hadFocus && !choices().includes(document.activeElement)) choices()[0]?.focus({ preventScroll: true });
  }

  function choices() {
    const across = (a, b) => a.card.x - b.card.x;
    const playable = [...cards.values()].filter((each) => each.tabIndex === 0).sort(across);
    return [...playable, ...[stock, drawButton].filter((each) => !each.hidden && each.tabIndex === 0)];
  }

  function step(by) {
    const all = choices();
    all.at((Math.max(all.indexOf(document.activeElement), by < 0 ? 0 : -1) + by) % all.length)?.focus();
  }

  // One card of a rank is played. Of several, the focus goes to each in turn.
  function press(rank) {
    const fitting = choices().filter((each) => each.card?.face[0] === rank);
    if (fitting.length === 1) choose(fitting[0].card);
    else fitting[(fitting.indexOf(document.activeElement) + 1) % fitting.length]?.focus();
  }

  const putDown = () => Boolean(lifted) && (lift(null), true);

  return { element, show, step, press, draw, putDown };
}
