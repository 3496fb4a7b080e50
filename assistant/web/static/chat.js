// The steps of the chat that need no server. Gradio calls them by name, and reads a list as one value per output.

const WAITING = '<p class="waiting">Working on it…</p>';
const NO_ANSWER = '<div class="ours"><p class="notice bad" role="alert">No answer came. The app may have stopped, or your session ended. Reload the page.</p></div>';
const STEPS_EVERY_MS = 700;
const message = (role, text) => ({ role, content: [{ type: "text", text }], metadata: null });
const isWaiting = ({ content }) => content[0].text === WAITING;

window.chat = {
  // The address names the conversation, so that a refresh or a bookmark returns to it.
  open() {
    const address = new URL(location);
    let id = address.searchParams.get("c") ?? localStorage.getItem("conversation") ?? "new";
    if (id === "new") id = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
    localStorage.setItem("conversation", id);
    address.searchParams.set("c", id);
    history.replaceState(null, "", address);
    return id;
  },

  // Shows the question at once, while its answer is on the way, and names a new conversation after it.
  send(question, messages) {
    if (!question.trim()) return ["", "", messages];
    const unnamed = document.querySelector("#earlier [hidden]");
    if (unnamed) Object.assign(unnamed, { textContent: question, title: question, hidden: false });
    const asText = Object.assign(document.createElement("span"), { textContent: question }).innerHTML;
    chat.showLatest();
    chat.watching ??= setTimeout(showSteps, STEPS_EVERY_MS);
    const draft = chat.draft ?? "";
    chat.draft = "";
    return [draft, question, [...(messages ?? []), message("user", asText), message("assistant", WAITING)]];
  },

  // The server sends the question back with its answer, since answers need not come in the order of asking.
  receive(reply, messages) {
    const exchange = JSON.parse(reply);
    if (!exchange.length) return [messages];
    chat.showLatest();
    return [messages.toSpliced(messages.findIndex(isWaiting) - 1, 2, ...exchange)];
  },

  fail(messages) {
    const first = messages.find(isWaiting);
    return [messages.map((each) => (each === first ? message("assistant", NO_ANSWER) : each))];
  },

  // From the question down, so that a long table does not push the answer's first words out of sight.
  showLatest() {
    setTimeout(() => [...document.querySelectorAll("#messages .user-row")].at(-1)?.scrollIntoView({ block: "start" }), 100);
  },
};

// Lists a language model's steps under the question, for as long as its answer is awaited.
async function showSteps() {
  const waiting = document.querySelector("#messages .waiting");
  if (!waiting) return (chat.watching = null);
  const query = new URLSearchParams({ conversation: new URL(location).searchParams.get("c") });
  const steps = await fetch(`/steps?${query}`).then((reply) => reply.json()).catch(() => []);
  const lines = steps.map((textContent) => Object.assign(document.createElement("span"), { textContent, className: "step" }));
  if (lines.length) waiting.replaceChildren(...lines, "Working on it…");
  chat.watching = setTimeout(showSteps, STEPS_EVERY_MS);
}

// A figure in a language model's words leads to its cell. A single wide row runs down the page, with no headings.
addEventListener("click", (event) => {
  const figure = event.target.closest?.("a.cited");
  if (!figure) return;
  event.preventDefault();
  const table = figure.closest("article").querySelector(`[data-evidence="${figure.dataset.cites}"] table`);
  if (!table) return;
  const [row, column] = figure.dataset.cell.split(",");
  const { rows } = table.tBodies[0];
  const cell = row && (table.tHead ? rows[row].cells[column] : rows[column].cells[1]);
  document.querySelector("#messages .pointed")?.classList.remove("pointed");
  if (cell) cell.classList.add("pointed");
  table.closest("details")?.setAttribute("open", "");
  (cell || table).scrollIntoView({ block: "nearest", inline: "nearest" });
});

// A part of a reading asks its question through the box, and hands back whatever was being typed there.
async function askFromReading({ target, type }) {
  if (!target.matches(type === "click" ? ".reading button" : ".reading select") || !target.value) return;
  const box = document.querySelector("#question textarea");
  const fill = (text) => {
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  chat.draft = box.value;
  fill(target.value);
  if (type === "change") target.value = "";
  await new Promise(requestAnimationFrame);
  document.querySelector("#question button").click();
}
addEventListener("click", askFromReading);
addEventListener("change", askFromReading);
