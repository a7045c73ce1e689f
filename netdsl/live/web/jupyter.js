// The page as the output of a notebook's cell, talking to the kernel through anywidget.

const PATIENCE = 8000; // milliseconds without an answer, after which the kernel is taken to be gone

function render({ model, el }) {
  const host = Object.assign(document.createElement("div"), { style: "height: min(680px, 85vh)" });
  host.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the keys for its own
  host.addEventListener("keydown", (event) => event.stopPropagation());
  el.append(host);

  const page = mount(host);
  const view = Math.random();
  const dark = document.body.dataset.jpThemeLight === "false";
  let watchdog;
  const transmit = (message) => {
    watchdog = setTimeout(() => page.disconnect("lost"), PATIENCE);
    model.send({ view, message });
  };
  const receive = (answer) => {
    if (answer.view !== view) return answer.frame.shell && page.disconnect("displaced");
    clearTimeout(watchdog);
    page.receive(answer.frame);
    if (page.app.dataset.line === "lost") page.reclaim(); // the kernel was only busy
  };
  page.reclaim = () => page.connect(transmit, dark);
  host.addEventListener("pointerenter", page.look); // a notebook is not polled, so that its kernel can rest
  model.on("msg:custom", receive);
  page.reclaim();
  return () => (page.disconnect("lost"), model.off("msg:custom", receive));
}

export default { render };
