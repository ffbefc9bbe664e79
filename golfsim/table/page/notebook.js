// The table as an anywidget. A notebook has no addresses for modules, so each gets one here.
const SILENCE = "Waiting for the kernel, which is busy while a cell runs. Further clicks do nothing until it answers. If it was restarted or stopped, run this cell again. Every move is saved.";
const GONE = "The kernel was restarted or stopped, so run this cell again. Every move is saved.";

function addressOf(name, sources) {
  const linked = sources[name].replace(/from "\.\/(\w+\.js)"/g, (_, other) => `from "${addressOf(other, sources)}"`);
  return URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
}

async function render({ model, el }) {
  const { mount } = await import(addressOf("table.js", model.get("modules")));
  const waiting = new Map();
  model.on("msg:custom", ({ id, answer }) => {
    waiting.get(id)?.(answer);
    waiting.delete(id);
  });
  const ask = (request) =>
    new Promise((resolve) => {
      const id = Math.random();
      waiting.set(id, resolve);
      model.send({ id, request }); // Throws once Jupyter knows that the kernel has gone.
    }).catch(() => Promise.reject(new Error(GONE)));
  el.dataset.lmSuppressShortcuts = "true"; // Or D, for a draw, would delete the cell.
  return mount(el, ask, el, SILENCE);
}

export default { render };
