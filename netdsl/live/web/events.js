// Turns clicks, keys and drags into the messages that the elements' `data-…` attributes hold.

const SLACK = 3; // pixels that a click may wander without becoming a drag

function listen(app, channel) {
  const on = (type, attribute, act) =>
    app.addEventListener(type, (event) => {
      const element = event.target.closest(`[data-${attribute}]`);
      if (element) act(JSON.parse(element.dataset[attribute]), element, event);
    });
  const closeMenus = (but) =>
    app.querySelectorAll("details[open]").forEach((menu) => menu.contains(but) || (menu.open = false));

  on("click", "click", (message) => (channel.send(message), closeMenus()));
  on("input", "slide", (message, slider) => channel.send({ ...message, value: slider.value }, slider));
  on("change", "change", (message, field) => {
    field.inUse = false;
    channel.send({ ...message, value: field.value });
  });
  on("submit", "submit", (message, form, event) => {
    event.preventDefault();
    channel.send({ ...message, value: form.elements.value.value });
    closeMenus();
  });
  on("pointerdown", "drag", (message, element, event) => drag(app, channel, message, element, event));
  on("keydown", "drag", (message, _, event) => {
    const by = { ArrowUp: 1, ArrowDown: -1, Enter: 0 }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    channel.send({ ...message, phase: by ? "nudge" : "click", by });
  });

  app.addEventListener("input", ({ target }) => (target.inUse = target.matches("input")));
  app.addEventListener("change", ({ target }) => (target.inUse = target.matches("form input")));
  app.addEventListener("focusout", ({ target }) => (target.inUse = false));
  app.addEventListener("pointerdown", ({ target }) => closeMenus(target));
  // After a choice with the mouse, the space bar is to play, and not to repeat that choice.
  app.addEventListener("click", ({ target, detail }) => detail && target.closest("button") && app.focus());
  app.addEventListener("keydown", (event) => {
    if (event.key === "Escape") closeMenus(), app.focus();
    else shortcut(app, event);
  });
}

function shortcut(app, event) {
  const command = event.ctrlKey || event.metaKey;
  const busy = event.key === " " ? "button, summary" : event.key.startsWith("Arrow") ? "input" : null;
  const typing = event.target.matches("textarea, select, input:not([type=range])");
  if (event.altKey || (!command && (typing || (busy && event.target.matches(busy))))) return;
  const key = (command ? "Control+" : "") + event.key;
  const element = [...app.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  if (!element) return;
  event.preventDefault();
  element.click();
  element.closest("details")?.querySelector("input")?.focus();
}

// Places are in the coordinates of the picture; `rise` is in pixels.
function drag(app, channel, message, element, down) {
  if (down.button) return;
  const toPicture = element.closest("svg").getScreenCTM().inverse();
  const tell = (phase, event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPicture);
    channel.send({ ...message, phase, x, y, rise: down.clientY - event.clientY }, phase === "move" && phase);
  };
  const end = new AbortController();
  const until = { signal: end.signal };
  let moved = false;
  const move = (event) => {
    moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLACK;
    if (moved) tell("move", event);
  };
  app.setPointerCapture(down.pointerId);
  app.addEventListener("pointermove", move, until);
  app.addEventListener("pointerup", (event) => tell(moved ? "release" : "click", event), until);
  app.addEventListener("lostpointercapture", () => end.abort(), until);
  tell("press", down);
}
