// Brings a part of the page up to date in place, so that focus, scrolling and drags survive a frame.

function show(part, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(part, template.content);
}

function morphChildren(old, fresh) {
  const wanted = [...fresh.childNodes];
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
  wanted.forEach((node, n) => {
    const there = old.childNodes[n];
    if (!there) old.append(node);
    else if (there.nodeName !== node.nodeName) there.replaceWith(node);
    else if (there.nodeType === Node.TEXT_NODE) there.data === node.data || (there.data = node.data);
    else morph(there, node);
  });
}

function morph(old, fresh) {
  if (old.isEqualNode(fresh) && !old.matches("input, select")) return;
  for (const { name } of [...old.attributes]) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const value = fresh.value;
  morphChildren(old, fresh);
  // `inUse` is set while the user types in a field or holds a slider.
  if (old.matches("input, select") && !old.inUse && old.value !== value) old.value = value;
}
