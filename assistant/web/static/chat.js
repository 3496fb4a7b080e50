// The steps of the chat that need no server. Gradio calls them by name.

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

  // Shows the question at once, while its answer is on the way.
  send(question, messages) {
    if (!question.trim()) return ["", "", messages];
    const asText = Object.assign(document.createElement("span"), { textContent: question }).innerHTML;
    const message = (role, text) => ({ role, content: [{ type: "text", text }], metadata: null, options: null });
    chat.showLatest();
    return ["", question, [...(messages ?? []), message("user", asText), message("assistant", '<p class="waiting">Working on it…</p>')]];
  },

  // From the question down, so that a long table does not push the answer's first words out of sight.
  showLatest() {
    setTimeout(() => [...document.querySelectorAll("#messages .user-row")].at(-1)?.scrollIntoView({ block: "start" }), 100);
  },
};
