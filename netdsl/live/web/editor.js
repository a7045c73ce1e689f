// A text area with unseen letters, over the same text in colour.

class Editor {
  constructor(root, channel) {
    this.area = root.querySelector("textarea");
    this.colours = root.getElementById("colours");
    this.area.addEventListener("input", () => {
      this.mirror();
      channel.send(this.edit(), "edit");
    });
  }

  edit() {
    return { do: "edit", text: this.area.value, document: this.document, revision: this.revision };
  }

  // Whether something was typed that Python has not yet confirmed.
  get isAhead() {
    return this.document !== undefined && this.area.value !== this.confirmed;
  }

  // Typing that is still on its way is never replaced: Python settles that when it arrives.
  take({ text, document, revision }) {
    const isOther = document !== this.document;
    if (isOther || (revision !== this.revision && !this.isAhead)) {
      if (this.area.value !== text) this.area.value = text;
      if (isOther) this.area.closest(".sheet").scrollTop = 0;
    }
    this.confirmed = text;
    if (this.area.value === text) Object.assign(this, { document, revision });
  }

  // Lines that differ from the text area are shown plain, until their colours come.
  mirror() {
    const lines = this.area.value.split("\n");
    const rows = [...this.colours.children];
    while (rows.length && rows[0].textContent === lines[0]) rows.shift(), lines.shift();
    let next = null;
    while (rows.length && rows.at(-1).textContent === lines.at(-1)) (next = rows.pop()), lines.pop();
    rows.forEach((row) => row.remove());
    for (const line of lines) {
      this.colours.insertBefore(Object.assign(document.createElement("div"), { textContent: line }), next);
    }
  }
}
