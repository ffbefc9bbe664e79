// The table as a page of its own, which talks to `golfsim play`.
import { mount } from "./table.js";

const GONE = "The table has closed. Run `golfsim play` again: every move is saved.";

async function ask(request) {
  const gone = () => Promise.reject(new Error(GONE));
  const response = await fetch(`table${location.search}`, { method: "POST", body: JSON.stringify(request) }).catch(gone);
  if (!response.ok) throw new Error(await response.text().catch(gone));
  return response.json().catch(gone);
}

mount(document.body, ask, document, "Waiting for `golfsim play`, which is busy. Further clicks do nothing until it answers.");
