// The page as the output of a notebook's cell, talking to the kernel through anywidget.

function render({ model, el }) {
  const host = Object.assign(document.createElement("div"), { style: "height: min(680px, 85vh)" });
  host.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the keys for its own
  host.addEventListener("keydown", (event) => event.stopPropagation());
  el.append(host);

  const page = mount(host);
  const view = Math.random();
  const dark = document.body.dataset.jpThemeLight === "false";
  const receive = (answer) => (answer.view === view ? page.receive(answer.frame) : other(answer.frame));
  const other = (frame) => frame.shell && page.disconnect("displaced");
  page.reclaim = () => page.connect((message) => model.send({ view, message }), dark);
  host.addEventListener("pointerenter", page.look); // a notebook is not polled, so that its kernel can rest
  model.on("msg:custom", receive);
  page.reclaim();
  return () => (page.disconnect("lost"), model.off("msg:custom", receive));
}

export default { render };
