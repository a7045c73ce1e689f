// Puts the page into an element, and shows each frame that Python sends.

function mount(host) {
  const root = host.attachShadow({ mode: "open" });
  const style = Object.assign(document.createElement("style"), { textContent: STYLE });
  const app = Object.assign(document.createElement("div"), { className: "app", tabIndex: -1 });
  root.append(style, app);
  let editor;

  const channel = new Channel(({ shell, look, parts = {}, source, download }) => {
    if (shell && !editor) build(shell);
    for (const [name, value] of Object.entries(look ?? {})) app.setAttribute(name, value);
    if (source) editor.take(source);
    for (const [id, html] of Object.entries(parts)) show(root.getElementById(id), html);
    if (source || "colours" in parts) editor.mirror();
    if (download) save(download.name, Uint8Array.from(atob(download.content), (byte) => byte.charCodeAt(0)));
  });

  function build(shell) {
    app.innerHTML = shell;
    editor = new Editor(root, channel);
    const observer = new ResizeObserver(() => channel.send(sizes(), "resize"));
    app.querySelectorAll("[data-measured]").forEach((part) => observer.observe(part));
    const onButton = (id, act) => (root.getElementById(id).onclick = (event) => event.target.matches("button") && act());
    onButton("lost", () => save(app.dataset.file, editor.area.value));
    onButton("displaced", () => page.reclaim());
  }

  function sizes() {
    const parts = [...app.querySelectorAll("[data-measured]")];
    return { do: "resize", sizes: Object.fromEntries(parts.map((p) => [p.id, [p.clientWidth, p.clientHeight]])) };
  }

  function save(name, content) {
    const link = Object.assign(document.createElement("a"), { download: name });
    link.href = URL.createObjectURL(new Blob([content]));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  listen(app, channel);
  const page = {
    app,
    receive: (frame) => channel.receive(frame),
    look: () => channel.tick(),
    connect(transmit, dark) {
      delete app.dataset.line;
      if (editor) editor.area.readOnly = false;
      const typed = editor?.isAhead ? [editor.edit()] : [];
      channel.open(transmit, [...typed, { do: "hello", dark }, ...(editor ? [sizes()] : [])]);
    },
    // `why` is "lost" or "displaced"; the shell holds the words for both.
    disconnect(why) {
      channel.close();
      app.dataset.line = why;
      if (editor) editor.area.readOnly = why === "displaced";
    },
    holdsOnlyCopy: () => editor?.isAhead || (app.dataset.line === "lost" && app.dataset.edited === "true"),
  };
  return page;
}
