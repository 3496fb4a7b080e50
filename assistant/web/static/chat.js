// The chat's messages are kept here, and Gradio draws them. Questions go out one at a time, and none is dropped.

const STEPS_EVERY_MS = 700;
const PATIENCE_MS = 45_000;
const LONGEST_PAUSE_MS = 15_000;
const WAITING = '<p class="waiting">Working on it…</p>';
const TROUBLES = {
  connection: "The connection is lost, so your question is kept and tried again.",
  session: `Your session has ended. <a href="/sign-in">Sign in</a>, and your question is asked again.`,
  server: "The app could not take this question.",
};
const BUTTONS = '<p class="row"><button data-chat="resume">Ask again</button><button data-chat="takeBack">Edit the question</button></p>';
const message = (role, text) => ({ role, content: [{ type: "text", text }], metadata: null });
const asText = (text) => Object.assign(document.createElement("span"), { textContent: text }).innerHTML;
const questionBox = () => document.querySelector("#question textarea");
// What was typed or asked in a page that never filled, and was then reloaded.
const early = JSON.parse(sessionStorage.getItem("early")) ?? {};

window.chat = {
  answered: [],
  queue: early.queue ?? [], // of { question, after }, where `after` is the last answer that the page held when it was first sent
  trouble: "",
  pause: 0,

  // The address names the conversation, so that a refresh or a bookmark returns to it.
  open() {
    const address = new URL(location);
    chat.id = address.searchParams.get("c") ?? localStorage.getItem("conversation") ?? "new";
    if (chat.id === "new") chat.id = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
    localStorage.setItem("conversation", chat.id);
    address.searchParams.set("c", chat.id);
    history.replaceState(null, "", address);
    return chat.id;
  },

  // Takes up whatever this user had typed or asked here, and had no answer to, before the page was last left.
  async start(route, messages) {
    while (!document.querySelector("[data-user]")) await new Promise(requestAnimationFrame);
    Object.assign(chat, { route, answered: messages ?? [], key: `${drafts.prefix()}chat ${chat.id}` });
    const { typed = early.typed, queue = [] } = drafts.read(chat.key);
    sessionStorage.removeItem("early");
    const lastAsked = chat.answered.at(-2)?.content[0].text ?? "";
    const wasAnswered = queue[0]?.after !== undefined && queue[0].after !== lastAnswer() && textOf(lastAsked) === queue[0].question;
    chat.queue.unshift(...queue.slice(wasAnswered ? 1 : 0));
    if (typed && !questionBox().value) fillBox(typed);
    if (chat.queue.length) chat.resume();
    else if (!new URL(location).searchParams.has("turns")) chat.show(-1);
  },

  // Gradio empties the box with what this returns.
  send(question) {
    chat.ask(question);
    chat.keep("");
    return "";
  },

  ask(question) {
    if (!question.trim()) return;
    const unnamed = document.querySelector("#earlier [hidden]");
    if (unnamed) Object.assign(unnamed, { textContent: question, title: question, hidden: false });
    chat.queue.push({ question: question.trim() });
    chat.resume();
    chat.show(-1);
  },

  async resume() {
    clearTimeout(chat.retry);
    chat.trouble = "";
    chat.changed();
    if (chat.isSending || !chat.key) return;
    chat.isSending = true;
    chat.watching ??= setTimeout(showSteps, STEPS_EVERY_MS);
    while (chat.queue.length && !chat.trouble) await sendFirst();
    chat.isSending = false;
    chat.pause = chat.trouble ? Math.min(2 * chat.pause || 1000, LONGEST_PAUSE_MS) : 0;
    if (chat.trouble === "connection") chat.retry = setTimeout(chat.resume, chat.pause);
  },

  takeBack() {
    fillBox([chat.queue.shift().question, questionBox().value].filter(Boolean).join(" "));
    questionBox().focus();
    chat.resume();
  },

  keep(typed = questionBox().value) {
    const [storage, key] = chat.key ? [localStorage, chat.key] : [sessionStorage, "early"];
    if (typed || chat.queue.length) storage.setItem(key, JSON.stringify({ typed, queue: chat.queue }));
    else storage.removeItem(key);
  },

  changed() {
    chat.keep();
    document.querySelector("#redraw").click();
  },

  messages() {
    const trouble = `<div class="ours stack"><p class="notice bad" role="alert">No answer came. ${TROUBLES[chat.trouble]}</p>${BUTTONS}</div>`;
    const awaited = ({ question }, at) => [message("user", asText(question)), message("assistant", chat.trouble && !at ? trouble : WAITING)];
    return [[...chat.answered, ...chat.queue.flatMap(awaited)]];
  },

  // From the question down, so that a long table does not push the answer's first words out of sight.
  show(fromEnd) {
    setTimeout(() => [...document.querySelectorAll("#messages .user-row")].at(fromEnd)?.scrollIntoView({ block: "start" }), 150);
  },
};

function textOf(markup) {
  return new DOMParser().parseFromString(markup, "text/html").body.textContent;
}

function lastAnswer() {
  return chat.answered.flatMap(({ content }) => content[0].text.match(/href="\/log\/(\w+)"/)?.[1] ?? []).at(-1) ?? "none";
}

function fillBox(text) {
  questionBox().value = text;
  questionBox().dispatchEvent(new Event("input", { bubbles: true }));
}

// A repeat says where the page had got to. If the first try did arrive, the server then gives that answer again.
async function sendFirst() {
  const [first] = chat.queue;
  const headers = { "Content-Type": "application/json", ...(first.after && { "X-Repeated-After": first.after }) };
  first.after ??= lastAnswer();
  chat.keep();
  try {
    const body = JSON.stringify({ data: [first.question, chat.id], fn_index: chat.route });
    const reply = await fetch("/gradio_api/run/predict", { method: "POST", headers, body, signal: AbortSignal.timeout(PATIENCE_MS) });
    if (reply.ok) receive(...(await reply.json()).data);
    else chat.trouble = reply.status === 401 ? "session" : reply.status > 500 ? "connection" : "server";
  } catch (error) {
    if (error.name !== "TimeoutError") chat.trouble = "connection";
  }
  chat.changed();
}

function receive(header, exchange) {
  chat.answered = [...chat.answered, ...JSON.parse(exchange)];
  chat.show(-chat.queue.length);
  chat.queue.shift();
  if (typeof header === "string") document.querySelector("#header header").outerHTML = header;
}

addEventListener("online", () => chat.trouble && chat.resume());
addEventListener("input", ({ target }) => target === questionBox() && chat.keep());

// An example, a suggestion and a part of a reading each ask their question, and leave the box as it is.
addEventListener("click", ({ target }) => {
  const offered = target.closest?.("#messages :is(.example, .option)");
  if (offered) chat.ask(offered.textContent);
  if (target.matches(".reading button")) chat.ask(target.value);
  if (target.matches("[data-chat]")) chat[target.dataset.chat]();
});
addEventListener("change", ({ target }) => {
  if (!target.matches(".reading select")) return;
  chat.ask(target.value);
  target.value = "";
});

// Lists a language model's steps under the question, for as long as its answer is awaited.
async function showSteps() {
  const waiting = document.querySelector("#messages .waiting");
  if (!waiting) return (chat.watching = null);
  const query = new URLSearchParams({ conversation: chat.id });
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

// Gradio calls its example buttons a list, though they are no list items, which misleads a screen reader.
new MutationObserver(() => {
  document.querySelector("#messages .examples[role=list]")?.setAttribute("role", "group");
}).observe(document.documentElement, { childList: true, subtree: true });
