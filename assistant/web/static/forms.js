// What every form that posts gets: its typed text is kept until the server has taken it, and the page keeps its place.

const TYPED = "textarea[name], input[name]:is(:not([type]), [type=text], [type=date], [type=number])";
const UNSTEADY = ["once", "seen", "back"]; // hidden fields that do not say what a form is about
const posting = () => [...document.querySelectorAll("form[method=post]")];
const typedIn = (form) => [...form.elements].filter((field) => field.matches(TYPED));
const tokenOf = (form) => form.querySelector("[name=once]").value;
const asShown = (field) => field.defaultValue.replaceAll("\r\n", "\n");

// A draft is { sent: a token, fields: { place: { typed, over } } }, where `over` is the text that was typed over.
const drafts = {
  prefix: () => `draft ${JSON.stringify(document.querySelector("[data-user]")?.dataset.user)} `,
  keys: () => Object.keys(localStorage).filter((key) => key.startsWith(drafts.prefix())),
  read: (key) => JSON.parse(localStorage.getItem(key)) ?? { fields: {} },
  keyOf(form) {
    const about = [...form.querySelectorAll("[type=hidden]")].filter(({ name }) => !UNSTEADY.includes(name));
    return drafts.prefix() + [form.getAttribute("action") ?? location.pathname, ...about.map(({ value }) => value)].join(" ");
  },
};

function placeOf(field) {
  return `${field.name} ${typedIn(field.form).filter(({ name }) => name === field.name).indexOf(field)}`;
}

function keep(form, fields, sent) {
  const key = drafts.keyOf(form);
  const draft = { fields: drafts.read(key).fields, sent };
  for (const field of fields) {
    if (field.value === asShown(field)) delete draft.fields[placeOf(field)];
    else draft.fields[placeOf(field)] = { typed: field.value, over: asShown(field) };
  }
  if (Object.keys(draft.fields).length) localStorage.setItem(key, JSON.stringify(draft));
  else localStorage.removeItem(key);
}

function notice(text, tone) {
  return Object.assign(document.createElement("p"), { className: `notice words ${tone}`, role: "status", textContent: text });
}

// Where someone else has changed the text since, both are shown.
function restore(form) {
  const { fields } = drafts.read(drafts.keyOf(form));
  const unsaved = typedIn(form).filter((field) => (fields[placeOf(field)]?.typed ?? asShown(field)) !== asShown(field));
  for (const field of unsaved) {
    const { typed, over } = fields[placeOf(field)];
    if (over !== asShown(field)) field.before(notice(`Saved since you began. Your own text is below.\n${asShown(field)}`, "warn"));
    field.value = typed;
  }
  if (!unsaved.length) return;
  form.id ||= `form-${tokenOf(form)}`;
  const discard = Object.assign(document.createElement("a"), { href: location.href.split("#")[0], textContent: "Discard it" });
  discard.dataset.discard = form.id;
  form.prepend(notice("What you typed is back. It is not saved yet. ", "restored"));
  form.firstChild.append(discard);
}

function dropWhatWasTaken() {
  const done = document.cookie.match(/form_done=(\w+)/)?.[1];
  for (const key of drafts.keys()) if (done && drafts.read(key).sent === done) localStorage.removeItem(key);
}

const scrolling = () => [document.scrollingElement, ...document.querySelectorAll(".scroll")];

function keepPlace(form) {
  const offsets = scrolling().map((box) => [box.scrollLeft, box.scrollTop]);
  sessionStorage.setItem("place", JSON.stringify({ path: location.pathname, offsets, form: posting().indexOf(form) }));
}

function returnToPlace() {
  const place = JSON.parse(sessionStorage.getItem("place"));
  sessionStorage.removeItem("place");
  if (place?.path !== location.pathname || document.querySelector("main > [role=alert]")) return;
  scrolling().forEach((box, at) => box.scrollTo(...(place.offsets[at] ?? [0, 0])));
  const form = posting()[place.form];
  if (form) Object.assign(form, { tabIndex: -1 }).focus({ preventScroll: true });
}

addEventListener("input", ({ target }) => {
  if (target.matches(TYPED) && target.form?.method === "post" && document.querySelector("[data-user]")) keep(target.form, [target]);
});

addEventListener("submit", ({ target: form }) => {
  if (form.method !== "post" || !document.querySelector("[data-user]")) return;
  if (form.matches("[action='/sign-out']")) return drafts.keys().forEach((key) => localStorage.removeItem(key));
  keep(form, typedIn(form).filter((field) => field.value !== asShown(field)), tokenOf(form));
  keepPlace(form);
});

addEventListener("click", ({ target }) => {
  if (target.dataset?.discard) localStorage.removeItem(drafts.keyOf(document.getElementById(target.dataset.discard)));
});

// A quick server can draw the next page between the two halves of a double click.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.form?.method === "post") event.preventDefault();
});

// A page from the browser's memory holds tokens that are spent, and figures that may be old.
addEventListener("pageshow", ({ persisted }) => persisted && posting().length && location.reload());

addEventListener("DOMContentLoaded", () => {
  dropWhatWasTaken();
  for (const form of posting()) if (document.querySelector("[data-user]")) restore(form);
  returnToPlace();
});
